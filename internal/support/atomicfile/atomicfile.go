// Package atomicfile is how kply writes a user's files.
//
// A file is replaced by a rename, so that no reader sees half of it. In all else
// the result is that of writing into it: it keeps its mode, its owner and the
// links to it, and one that the user may not write is refused. Where a rename
// cannot give that result, the file is written in place. There is no fsync:
// everything kply writes can be made again.
package atomicfile

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/kply/kply/internal/support/worklog"
)

// Write replaces or creates the file at a path that the user chose, wherever
// its links lead. It refuses to replace one of inputs, which may be nil.
func Write(path string, data []byte, inputs *Inputs) error {
	resolved, err := resolve(path)
	if err != nil {
		return failure(path, err)
	}
	s, err := plan(resolved, data)
	if err == nil {
		err = inputs.check(s.old)
	}
	// A rename would part the file from its other names, or from whoever holds it open.
	if err == nil && !hasOtherNames(s.old) && !isDescriptor(resolved) {
		err = s.writeAside(context.Background())
	}
	if err == nil {
		err = s.commit()
	}
	return failure(path, err)
}

// failure words an error with the path that the user knows, not a temporary or resolved one.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	return &fs.PathError{Op: "cannot write", Path: path, Err: err}
}

// staged is new content for a file that is still as it was.
type staged struct {
	path string
	// old describes the file, if there is one.
	old fs.FileInfo
	// temporary names the content beside the file. Without it, data is written in place.
	temporary string
	data      []byte
}

// plan checks that a path without symbolic links may be written.
func plan(path string, data []byte) (*staged, error) {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &staged{path: path, data: data}, nil
	case err != nil:
		return nil, err
	case old.IsDir():
		return nil, errors.New("it is a folder")
	case old.Mode().IsRegular() && !isDescriptor(path):
		// A rename asks only the folder for permission.
		file, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return nil, err
		}
		_ = file.Close() // Nothing was written.
	}
	return &staged{path: path, old: old, data: data}, nil
}

// writeAside moves the content to a temporary file, if one can take the old file's place.
func (s *staged) writeAside(ctx context.Context) error {
	if s.old != nil && !s.old.Mode().IsRegular() {
		return nil
	}
	s.temporary = filepath.Join(filepath.Dir(s.path), ".kply-"+strconv.FormatUint(rand.Uint64(), 36))
	worklog.Temporary(ctx, s.temporary)
	err := create(s.temporary, s.data, s.old)
	if err == nil {
		s.data = nil
		return nil
	}
	s.discard()
	if s.old != nil && (isReadOnly(err) || errors.Is(err, errOwner)) {
		return nil
	}
	return err
}

func isReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

var errOwner = errors.New("cannot give a new file the owner of the old one")

func create(path string, data []byte, like fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = 0o600 // Nobody may open it who could not open the old one.
	}
	// O_NONBLOCK means nothing to a regular file, but saves Go four system calls.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode)
	if err != nil {
		return err
	}
	if like != nil {
		err = file.Chmod(like.Mode().Perm())
		if err == nil && copyOwner(file, like) != nil {
			err = errOwner
		}
	}
	if err != nil {
		_ = file.Close() // It is about to be removed.
		return err
	}
	return writeAndClose(file, data)
}

func writeAndClose(file *os.File, data []byte) error {
	_, err := file.Write(data)
	return errors.Join(err, file.Close())
}

// commit puts the new content in place.
func (s *staged) commit() error {
	if s.temporary != "" {
		err := os.Rename(s.temporary, s.path)
		if err == nil {
			s.temporary = ""
			return nil
		}
		defer s.discard()
		if !errors.Is(err, syscall.EBUSY) {
			return err
		}
		// The file is a mount point, as one that is handed to a container is.
		s.data, err = os.ReadFile(s.temporary)
		if err != nil {
			return err
		}
	}
	file, err := openInPlace(s.path)
	if err != nil {
		return err
	}
	return writeAndClose(file, s.data)
}

func (s *staged) discard() {
	if s.temporary != "" {
		_ = os.Remove(s.temporary) // At worst a hidden file stays behind.
		s.temporary = ""
	}
}
