// Package sourcetree describes a folder as a GitOps controller sees it: with
// nothing outside it, and perhaps without some of its files.
package sourcetree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/support/diskpath"
)

// Tree is a folder on disk. It is not written once it is in use.
type Tree struct {
	// Root is absolute, and has no symbolic link in it.
	Root string
	// Label, if set, stands for Root in messages, before the name of a file.
	Label string
	// Originals holds, for a Tree of copies, what messages call each file.
	Originals map[string]string
	// Ignores, if set, tells which files the controller leaves out. It then leaves out all symbolic links too.
	// Its error is an Undecided.
	Ignores func(name string) (bool, error)
}

// Path returns the absolute path of a name, which cannot climb out.
func (t *Tree) Path(name string) string {
	return filepath.Join(t.Root, filepath.Clean(string(filepath.Separator)+filepath.FromSlash(name)))
}

// Name returns the name in t of a clean, absolute path, with slashes, if it lies in t.
func (t *Tree) Name(path string) (name string, ok bool) {
	if rest, ok := strings.CutPrefix(path, t.Root); ok && rest != "" && os.IsPathSeparator(rest[0]) {
		return filepath.ToSlash(rest[1:]), true // This is asked of every file, and Rel is slow.
	}
	return diskpath.NameIn(t.Root, path)
}

// Shown returns what messages call a path, unless that is the path itself.
func (t *Tree) Shown(path string) (shown string, ok bool) {
	if t == nil || t.Label == "" {
		return "", false
	}
	name, ok := t.Name(path)
	if original, copied := t.Originals[name]; copied {
		return original, true
	}
	return t.Label + name, ok
}

// Check refuses a path that the controller would not have. The path is what
// remains once any links on the way have been followed.
func (t *Tree) Check(path string, mode fs.FileMode, linked bool) error {
	switch name, inside := t.Name(path); {
	case !inside:
		return Absent("it lies outside the source")
	case t.Ignores == nil:
	case linked:
		return Absent("the source has no symbolic links")
	case !mode.IsDir():
		if ignored, err := t.Ignores(name); err != nil || !ignored {
			return err
		}
		return Absent("the ignore rules of the source leave it out")
	}
	return nil
}

// Has reports whether an entry that a walk has met at a path is a regular file of t.
func (t *Tree) Has(path string, entry fs.DirEntry) (bool, error) {
	if !entry.Type().IsRegular() {
		return false, nil
	}
	err := t.Check(path, entry.Type(), false)
	if errors.Is(err, fs.ErrPermission) {
		return false, err
	}
	return err == nil, nil
}

// Absent is why a file on disk is not in a Tree.
type Absent string

func (a Absent) Error() string { return string(a) }

// Undecided is why kply cannot tell whether a file on disk is in a Tree.
type Undecided string

func (u Undecided) Error() string { return string(u) }

// Is makes it count as fs.ErrPermission, which no caller passes over as it may a missing file.
func (Undecided) Is(target error) bool { return target == fs.ErrPermission }
