package atomicfile

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// copyOwner does nothing: a new file gets its access rights from its folder.
func copyOwner(*os.File, fs.FileInfo) error { return nil }

func hasOtherNames(fs.FileInfo) bool { return false }

func openInPlace(path string) (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0) }

// lockOf returns a lock on an empty file that stands for the folder, since Windows locks no folders.
func lockOf(dir string) *flock.Flock {
	return flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("kply-%x.lock", sha256.Sum256([]byte(strings.ToLower(dir))))))
}
