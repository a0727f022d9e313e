package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
)

// store holds files by their clean, absolute paths. It follows no links.
type store interface {
	lstat(path string) info
	readLink(path string) (string, error)
	// readDir sorts by name.
	readDir(path string) ([]fs.DirEntry, error)
	// readFile is told the size that lstat found, and returns bytes that the caller owns.
	readFile(path string, size int64) ([]byte, error)
}

// info is what a store has at a path.
type info struct {
	mode fs.FileMode
	// size is 0 if it is not known before the file is read.
	size int64
	// modified or id tells apart the contents that the path has had.
	modified int64
	id       string
	err      error
}

func infoOf(found fs.FileInfo, err error) info {
	if err != nil {
		return info{err: err}
	}
	return info{mode: found.Mode(), size: found.Size(), modified: found.ModTime().UnixNano()}
}

type disk struct{}

func (disk) lstat(path string) info                     { return infoOf(os.Lstat(path)) }
func (disk) readLink(path string) (string, error)       { return os.Readlink(path) }
func (disk) readDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// mounted is an fs.FS that appears at mountPoint, so that a path which climbs
// out of it can be told from one that stays inside.
type mounted struct{ files fs.FS }

const mountPoint = string(filepath.Separator) + "(fs)"

func (m mounted) lstat(path string) info                        { return infoOf(inFS(m, path, fs.Lstat)) }
func (m mounted) readLink(path string) (string, error)          { return inFS(m, path, fs.ReadLink) }
func (m mounted) readDir(path string) ([]fs.DirEntry, error)    { return inFS(m, path, fs.ReadDir) }
func (m mounted) readFile(path string, _ int64) ([]byte, error) { return inFS(m, path, fs.ReadFile) }

func inFS[T any](m mounted, path string, call func(fs.FS, string) (T, error)) (T, error) {
	name, inside := Within(mountPoint, path)
	if !inside {
		var none T
		return none, fs.ErrNotExist
	}
	return call(m.files, filepath.ToSlash(name))
}
