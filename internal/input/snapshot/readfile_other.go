//go:build !unix

package snapshot

import "os"

func (disk) readFile(path string, _ int64) ([]byte, error) { return os.ReadFile(path) }
