//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/gofrs/flock"
)

func copyOwner(file *os.File, like fs.FileInfo) error {
	now, err := file.Stat()
	if err != nil {
		return err
	}
	is, was := now.Sys().(*syscall.Stat_t), like.Sys().(*syscall.Stat_t)
	if is.Uid == was.Uid && is.Gid == was.Gid {
		return nil
	}
	return file.Chown(int(was.Uid), int(was.Gid))
}

// hasOtherNames reports whether there are hard links to a file, which may be nil.
func hasOtherNames(file fs.FileInfo) bool {
	return file != nil && file.Sys().(*syscall.Stat_t).Nlink > 1
}

func openInPlace(path string) (*os.File, error) {
	number, err := strconv.Atoi(filepath.Base(path))
	if err != nil || !isDescriptor(path) {
		return os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
	}
	// Opening it anew would write over what a script has sent there, and fails for a socket.
	number, err = syscall.Dup(number)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(number), path), nil
}

// lockOf returns a lock on the folder itself, which leaves nothing to clean up.
func lockOf(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }
