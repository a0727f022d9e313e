package snapshot

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/source"
)

// ErrNotRegular is the reason for not reading a folder, a pipe or a device.
var ErrNotRegular = errors.New("it is not a regular file")

// Version is equal for two files, of any Snapshots, only if their names and their contents are.
type Version struct {
	path, name, id string
	size, modified int64
}

// Version returns that of a file.
func (s *Snapshot) Version(file Entry) Version {
	return Version{path: file.Path, name: s.Name(file.Path), id: file.info.id, size: file.info.size, modified: file.info.modified}
}

// VersionOf returns that of a file that is in no Snapshot.
func VersionOf(name string, content []byte) Version { return Version{name: name, id: digest(content)} }

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Name returns what messages call the file.
func (v Version) Name() string { return v.name }

// Read returns the content of a file, once payer has paid for it. at is what asks for the file.
// The error does not name the file.
func (s *Snapshot) Read(file Entry, payer *budget.Budget, at source.Pos) ([]byte, error) {
	switch {
	case file.Err != nil:
		return nil, file.Err
	case !file.IsFile():
		return nil, ErrNotRegular
	case !payer.Spend(at, file.info.size*budget.PerByteRead):
		return nil, payer.Err()
	}
	data, err := s.store.readFile(file.Path, file.info.size)
	return data, reason(err)
}

// ReadFile is Resolve and Read, for a file that is no part of a build.
func (s *Snapshot) ReadFile(path string) ([]byte, error) {
	return s.Read(s.Resolve(path), budget.New(budget.Aside), source.Pos{})
}

// ReadLink returns the target of a symbolic link that a Walk has met, as it is written.
func (s *Snapshot) ReadLink(path string) (string, error) {
	target, err := s.store.readLink(path)
	return target, reason(err)
}

// ReadDir lists a folder by name, without git's own files and those that a view ignores.
// It follows no link among them. The error does not name the folder.
func (s *Snapshot) ReadDir(dir Entry) ([]fs.DirEntry, error) {
	if dir.Err != nil {
		return nil, dir.Err
	}
	if !dir.IsDir() {
		return nil, syscall.ENOTDIR
	}
	entries, err := s.store.readDir(dir.Path)
	if err != nil {
		return nil, reason(err)
	}
	kept := entries[:0]
	for _, entry := range entries {
		var refusal error
		if s.view.ignores != nil {
			refusal = s.view.check(Entry{Path: Join(dir.Path, entry.Name()), info: info{mode: entry.Type()}})
		}
		switch {
		case refusal == nil && entry.Name() != gitName:
			kept = append(kept, entry)
		case refusal != nil && !IsMissing(refusal):
			return nil, refusal
		}
	}
	return kept, nil
}

// Walk is fs.WalkDir with absolute paths. It follows links on the way to root, and none below.
// The errors that visit gets do not name the path.
func (s *Snapshot) Walk(root string, visit fs.WalkDirFunc) error {
	found := s.Resolve(root)
	var err error
	if found.Err != nil {
		err = visit(root, nil, found.Err)
	} else {
		err = s.walk(root, found, dirEntry{found.Path, found.info}, visit)
	}
	if errors.Is(err, fs.SkipDir) || errors.Is(err, fs.SkipAll) {
		return nil
	}
	return err
}

// walk tells visit the path as the caller spelt it, and lists found.
func (s *Snapshot) walk(path string, found Entry, entry fs.DirEntry, visit fs.WalkDirFunc) error {
	if err := visit(path, entry, nil); err != nil || !entry.IsDir() {
		return err
	}
	children, err := s.ReadDir(found)
	if err != nil {
		return visit(path, entry, err)
	}
	for _, child := range children {
		inner := Entry{Path: Join(found.Path, child.Name()), info: info{mode: child.Type()}}
		err := s.walk(Join(path, child.Name()), inner, child, visit)
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}
