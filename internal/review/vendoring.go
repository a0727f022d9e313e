package review

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
)

// losesRemotes reports whether a change may have taken away what was vendored for the build in dir.
// No log shows that: a lock that is gone is not read, and damage fails a build before it reads the content.
func losesRemotes(changes *reads.Changes, dir string, fails bool) bool {
	for ; ; dir = filepath.Dir(dir) {
		if fails && changes.Touch(dir, remote.VendorName) {
			return true
		}
		if changes.Touch(dir, remote.LockName) {
			_, err := os.Lstat(filepath.Join(dir, remote.LockName))
			return fails || err != nil
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}

// isVendoring is for units, which may take their lock from any folder.
func isVendoring(path string) bool {
	return filepath.Base(path) == remote.LockName || slices.Contains(strings.Split(filepath.ToSlash(path), "/"), remote.VendorName)
}
