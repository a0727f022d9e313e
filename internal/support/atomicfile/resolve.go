package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// resolve returns the absolute path of the file that opening path would write.
// Unlike filepath.EvalSymlinks, it follows a last link to a file that is not
// there yet, and stops at the name of an open descriptor.
func resolve(path string) (string, error) {
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := realFolder(dir)
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist) || isDescriptor(path):
			return path, nil
		case err != nil || info.Mode().Type() != fs.ModeSymlink:
			return path, err
		}
		path, err = os.Readlink(path)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path // Join would cancel a link against a "..".
		}
	}
	return "", syscall.ELOOP
}

// realFolder returns the absolute path, without symbolic links, of a folder that exists.
func realFolder(dir string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || filepath.IsAbs(dir) {
		return dir, err
	}
	// Unlike os.Getwd, this does not repeat the links in $PWD.
	here, err := syscall.Getwd()
	return filepath.Join(here, dir), err
}

// isDescriptor reports whether a resolved path names a file that the process has
// open. /dev/stdout and a shell's >(command) lead to such names.
func isDescriptor(path string) bool {
	dir := filepath.Dir(path)
	return dir == "/dev/fd" || dir == "/proc/"+strconv.Itoa(os.Getpid())+"/fd"
}
