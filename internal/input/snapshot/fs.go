package snapshot

import (
	"bytes"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/source"
)

// FS returns a folder, whose path has no links in it, for the libraries that take an fs.FS.
// It follows links as ResolveFrom does.
func (s *Snapshot) FS(dir string) FS { return FS{files: s, dir: dir} }

// FS is a folder of a Snapshot.
type FS struct {
	files *Snapshot
	dir   string
	// OnResolve, if set, is told what each name has led to, and whether that is to be listed.
	OnResolve func(found Entry, listed bool)
}

func (f FS) resolve(name string, listed bool) Entry {
	if !fs.ValidPath(name) {
		return Entry{Err: fs.ErrInvalid}
	}
	found := f.files.ResolveFrom(f.dir, filepath.FromSlash(name))
	if f.OnResolve != nil {
		f.OnResolve(found, listed)
	}
	return found
}

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// Stat implements fs.StatFS.
func (f FS) Stat(name string) (fs.FileInfo, error) {
	found := f.resolve(name, false)
	if found.Err != nil {
		return nil, pathError("stat", name, found.Err)
	}
	return dirEntry{name, found.info}, nil
}

// ReadDir implements fs.ReadDirFS.
func (f FS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := f.files.ReadDir(f.resolve(name, true))
	return entries, pathError("readdir", name, err)
}

// ReadFile implements fs.ReadFileFS.
func (f FS) ReadFile(name string) ([]byte, error) {
	data, err := f.files.Read(f.resolve(name, false), budget.New(budget.Limit), source.Pos{})
	return data, pathError("read", name, err)
}

// Open implements fs.FS, for regular files.
func (f FS) Open(name string) (fs.File, error) {
	stat, err := f.Stat(name)
	if err != nil {
		return nil, err
	}
	data, err := f.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return openFile{io.NopCloser(bytes.NewReader(data)), stat}, nil
}

type openFile struct {
	io.ReadCloser
	stat fs.FileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.stat, nil }

// dirEntry is an info as an fs.DirEntry and an fs.FileInfo.
type dirEntry struct {
	path string
	info info
}

func (e dirEntry) Name() string               { return filepath.Base(e.path) }
func (e dirEntry) IsDir() bool                { return e.info.mode.IsDir() }
func (e dirEntry) Type() fs.FileMode          { return e.info.mode.Type() }
func (e dirEntry) Info() (fs.FileInfo, error) { return e, nil }
func (e dirEntry) Mode() fs.FileMode          { return e.info.mode }
func (e dirEntry) Size() int64                { return e.info.size }
func (dirEntry) ModTime() time.Time           { return time.Time{} }
func (dirEntry) Sys() any                     { return nil }
