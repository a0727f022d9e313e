package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/support/scratch"
)

// OnDisk returns a real folder with what s has in dir, for a plugin to run in. A plugin
// may read any file, so unless s is the disk itself, the whole repository is copied, once.
func (s *Snapshot) OnDisk(ctx context.Context, dir string) (string, error) {
	if !s.isDisk {
		return "", errors.New("other programs can take part only in a build of folders on disk")
	}
	top := cmp.Or(s.view.root, s.Boundary(dir), dir)
	if !s.differsFromDisk(top) {
		return dir, nil
	}
	copied, err := s.export.Get(ctx, top, func() (string, error) { return s.copyToDisk(ctx, top) })
	if err != nil {
		return "", fmt.Errorf("cannot write %s to a temporary folder: %w", s.Name(top), err)
	}
	rest, _ := Within(top, dir)
	return filepath.Join(copied, rest), nil
}

func (s *Snapshot) differsFromDisk(top string) bool {
	switch from := s.store.(type) {
	case disk:
		return false
	case unsavedLayer:
		return len(from.texts) > 0
	}
	isRevision := s.parent != nil
	return !isRevision || slices.ContainsFunc(s.changed, func(path string) bool { return Holds(top, path) })
}

func (s *Snapshot) copyToDisk(ctx context.Context, top string) (string, error) {
	dir, remove, err := scratch.Dir(ctx, "", "kply-export-")
	if err != nil {
		return "", err
	}
	s.onClose(remove)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()

	// The copy keeps the name of the top, which a plugin may go by.
	above := filepath.Dir(top)
	err = s.View(top, "").Walk(top, func(path string, entry fs.DirEntry, err error) error {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		name, _ := Within(above, path)
		return s.copyEntry(root, name, path, entry)
	})
	return filepath.Join(dir, filepath.Base(top)), err
}

func (s *Snapshot) copyEntry(root *os.Root, name, path string, entry fs.DirEntry) error {
	switch {
	case entry.IsDir() && s.isUntracked(path):
		// Such folders hold caches and dependencies, and can be huge.
		return cmp.Or(root.Symlink(path, name), fs.SkipDir)
	case entry.IsDir():
		return root.Mkdir(name, 0o700)
	case entry.Type() == fs.ModeSymlink:
		target, err := s.store.readLink(path)
		if err != nil {
			return err
		}
		// An absolute link into the repository must not lead back to the working tree.
		if top := s.Top(path); filepath.IsAbs(target) && Holds(top, target) {
			target, _ = filepath.Rel(filepath.Dir(path), target)
		}
		return root.Symlink(target, name)
	case entry.Type().IsRegular():
		found := s.lstat(path)
		data, err := s.store.readFile(path, found.size)
		return cmp.Or(err, root.WriteFile(name, data, found.mode.Perm()|0o600))
	}
	return nil
}

func (s *Snapshot) isUntracked(dir string) bool {
	old, isLayer := s.store.(*layer)
	return isLayer && old.isTracked != nil && !old.isTracked(dir)
}
