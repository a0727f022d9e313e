package snapshot

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/snapshot/gittree"
)

// CommitView returns the files of a commit, as a View of the repository at top.
// It asks git only for what is read. ctx must last as long as the view is.
func (s *Snapshot) CommitView(ctx context.Context, top, commit, label string) *Snapshot {
	view := s.View(top, label)
	view.contents = newContents(&commitStore{ctx: ctx, files: s, top: top, commit: commit})
	view.commit = commit
	return view
}

// Commit returns the id that a view has from CommitView, or "".
func (s *Snapshot) Commit() string { return s.commit }

// commitStore reads git's trees and blobs as they are stored, with no filters, as the controllers do.
type commitStore struct {
	// ctx is that of CommitView, since the methods of a store take none.
	ctx         context.Context
	files       *Snapshot
	top, commit string
}

// object is a tree or a blob, with the repository that has it. That differs inside a submodule.
type object struct {
	gittree.TreeEntry
	// repository is nil for a submodule that is not checked out.
	repository *Repository
}

func (c *commitStore) find(path string) (object, error) {
	if path == c.top {
		return object{gittree.TreeEntry{Mode: fs.ModeDir, ID: c.commit}, c.files.Repository(c.top)}, nil
	}
	if !Holds(c.top, path) {
		return object{}, fs.ErrNotExist
	}
	parent, entries, err := c.list(filepath.Dir(path))
	if err != nil {
		return object{}, err
	}
	i, found := slices.BinarySearchFunc(entries, filepath.Base(path), func(e gittree.TreeEntry, name string) int {
		return strings.Compare(e.Name, name)
	})
	switch {
	case !found:
		return object{}, fs.ErrNotExist
	case !entries[i].IsSubmodule:
		return object{entries[i], parent.repository}, nil
	case c.files.Top(path) == path:
		return object{entries[i], c.files.Repository(path)}, nil
	}
	return object{TreeEntry: entries[i]}, nil
}

func (c *commitStore) list(dir string) (object, []gittree.TreeEntry, error) {
	tree, err := c.find(dir)
	if err != nil || tree.repository == nil {
		return tree, nil, err
	}
	if !tree.Mode.IsDir() {
		return tree, nil, fs.ErrNotExist
	}
	entries, err := tree.repository.Tree(c.ctx, tree.ID)
	return tree, entries, err
}

func (c *commitStore) lstat(path string) info {
	if Holds(path, c.top) {
		return info{mode: fs.ModeDir}
	}
	found, err := c.find(path)
	return info{mode: found.Mode, id: found.ID, err: err}
}

func (c *commitStore) readDir(dir string) ([]fs.DirEntry, error) {
	_, entries, err := c.list(dir)
	var listed []fs.DirEntry
	for _, entry := range entries {
		listed = append(listed, dirEntry{entry.Name, info{mode: entry.Mode}})
	}
	return listed, err
}

func (c *commitStore) readFile(path string, _ int64) ([]byte, error) {
	blob, err := c.find(path)
	if err != nil {
		return nil, err
	}
	return blob.repository.Blob(c.ctx, blob.ID)
}

func (c *commitStore) readLink(path string) (string, error) {
	target, err := c.readFile(path, 0)
	return string(target), err
}
