package discover

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/kply/kply/internal/kustomize/settings"
)

// IsGone reports whether dir is known to have nothing to build: it is missing,
// has no kustomization, or is a Component. A folder that cannot be read is not gone.
func IsGone(dir string) bool {
	for _, name := range settings.FileNames() {
		path := filepath.Join(dir, name)
		_, err := os.Lstat(path)
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && !isComponent(path) {
			return false
		}
	}
	return true
}

// HasKustomization reports whether dir has a kustomization file, which may be a Component's.
func HasKustomization(dir string) bool {
	return slices.ContainsFunc(settings.FileNames(), func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}
