// Package diskpath tells where a path on disk leads, and what it lies in.
package diskpath

import (
	"os"
	"path/filepath"
)

// Real returns the absolute path, without symbolic links, of something that exists.
func Real(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// NameIn returns the way from dir to a path, with slashes, and whether the path is dir or lies in it. No link is followed.
func NameIn(dir, path string) (name string, inside bool) {
	name, err := filepath.Rel(dir, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// IsDir reports whether a path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
