package loader

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/kply/kply/internal/support/budget"
)

// fileSystem is the disk or an fs.FS. Both take absolute paths, so that
// everything above treats them alike.
type fileSystem interface {
	home() (string, error)
	lstat(path string) (fs.FileInfo, error)
	readLink(path string) (string, error)
	readDir(path string) ([]fs.DirEntry, error)
	// readFile is told the size that lstat found.
	readFile(path string, size int64) ([]byte, error)
}

type disk struct{}

func (disk) home() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func (disk) lstat(path string) (fs.FileInfo, error)     { return os.Lstat(path) }
func (disk) readLink(path string) (string, error)       { return os.Readlink(path) }
func (disk) readDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// readFile makes half the system calls of os.ReadFile, which matters where files
// are many and small: without O_NONBLOCK, Go sets that flag and clears it again.
func (disk) readFile(path string, size int64) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// A read that stops short of the buffer, at the size expected, has all there is.
	buffer := make([]byte, size+1)
	n, err := io.ReadAtLeast(file, buffer, max(int(size), 1))
	if err == nil && n == int(size) {
		return buffer[:n], nil
	}
	return budget.New(budget.Aside).ReadFile(path) // Its size was wrong.
}

// mounted is an fs.FS that appears at mountPoint, so that a path which climbs
// out of it can be told from one that stays inside.
type mounted struct{ fs.FS }

const mountPoint = string(filepath.Separator) + "(fs)"

func (mounted) home() (string, error) { return mountPoint, nil }

func (m mounted) lstat(path string) (fs.FileInfo, error)     { return inFS(m.FS, path, fs.Lstat) }
func (m mounted) readLink(path string) (string, error)       { return inFS(m.FS, path, fs.ReadLink) }
func (m mounted) readDir(path string) ([]fs.DirEntry, error) { return inFS(m.FS, path, fs.ReadDir) }

func (m mounted) readFile(path string, _ int64) ([]byte, error) { return inFS(m.FS, path, fs.ReadFile) }

func inFS[T any](fsys fs.FS, path string, call func(fs.FS, string) (T, error)) (T, error) {
	name, ok := within(mountPoint, path)
	if !ok {
		var none T
		return none, fs.ErrNotExist
	}
	return call(fsys, filepath.ToSlash(name))
}

// within returns a clean path relative to a folder that it is or lies in.
func within(dir, path string) (relative string, ok bool) {
	if path == dir {
		return ".", true
	}
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	if !ok || dir == "" {
		return "", false
	}
	return strings.CutPrefix(rest, string(filepath.Separator))
}
