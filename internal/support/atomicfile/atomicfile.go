// Package atomicfile replaces files so that no reader sees half of one.
package atomicfile

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// Write replaces the file at path by a rename, or creates it. An existing file
// keeps its mode, and a symbolic link keeps pointing at it. There is no fsync:
// everything kply writes can be made again.
func Write(path string, data []byte) error {
	staged, err := Stage(path, data)
	if err != nil {
		return err
	}
	return staged.Commit()
}

// Staged is new content that waits beside the file it will replace.
type Staged struct {
	path, temporary string
	// direct is the content for a device or pipe, which a rename would destroy.
	direct []byte
}

// Stage does the part of Write that is likely to fail, and leaves path as it is.
func Stage(path string, data []byte) (*Staged, error) {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case old.IsDir():
		return nil, &fs.PathError{Op: "write", Path: path, Err: errors.New("is a folder")}
	case !old.Mode().IsRegular():
		return &Staged{path: path, direct: data}, nil
	default:
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
	}
	staged := &Staged{path: path, temporary: filepath.Join(filepath.Dir(path), ".kply-"+strconv.FormatUint(rand.Uint64(), 36))}
	if err := create(staged.temporary, data, old); err != nil {
		staged.Discard()
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = &fs.PathError{Op: "write", Path: path, Err: pathErr.Err}
		}
		return nil, err
	}
	return staged, nil
}

func create(path string, data []byte, like fs.FileInfo) error {
	// O_NONBLOCK means nothing to a regular file, but saves Go four system calls.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return err
	}
	if like != nil {
		err = file.Chmod(like.Mode().Perm())
	}
	if err == nil {
		_, err = file.Write(data)
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// Commit puts the new content in place.
func (s *Staged) Commit() error {
	if s.temporary == "" {
		return os.WriteFile(s.path, s.direct, 0o666)
	}
	err := os.Rename(s.temporary, s.path)
	if err != nil {
		s.Discard()
	}
	return err
}

// Discard drops content that was not committed.
func (s *Staged) Discard() {
	if s.temporary != "" {
		_ = os.Remove(s.temporary) // At worst a hidden file stays behind.
	}
}
