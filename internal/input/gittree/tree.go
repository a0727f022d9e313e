package gittree

import (
	"context"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/memo"
)

// Tree is a working tree as it was at a revision: an fs.FS whose names start at
// the top folder. Files that git ignores are in it as they are on disk. It is
// safe for concurrent use.
type Tree struct {
	top string
	// ctx is that of Open, since the methods of an fs.FS take none.
	ctx context.Context
	// blobs holds what has changed or gone since, and added what has come.
	blobs map[string]blob
	added map[string]bool
	// tracked holds the files of the revision and of the index.
	tracked map[string]bool
	// absent holds the files that a sparse checkout leaves out, and whether each
	// has changed. Those of the revision are in blobs either way.
	absent map[string]bool
	// unseen holds the submodules that have changed and are not checked out.
	unseen []string
	// folders holds, for each folder above a blob, the names that lead to one.
	folders map[string]map[string]bool
	// texts holds the blobs that have been read, as each takes a run of git.
	texts memo.Results[blob, string]
}

func (t *Tree) read(b blob) (string, error) {
	return t.texts.Get(t.ctx, b, func() (string, error) { return b.read(t.ctx) })
}

// Open compares the working tree at top with a revision. One that ends in "..."
// stands for its merge base with HEAD.
func Open(ctx context.Context, top, revision string) (*Tree, error) {
	commit, err := repo(top).resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	t := &Tree{
		top: top, ctx: ctx, blobs: map[string]blob{}, folders: map[string]map[string]bool{},
		added: map[string]bool{}, tracked: map[string]bool{}, absent: map[string]bool{},
	}
	return t, t.scan(ctx, ".", commit)
}

// Changed returns the paths that were written, added or removed since. Like the
// other lists, it is sorted and its paths are absolute.
func (t *Tree) Changed() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(t.blobs)), maps.Keys(t.added))
	return t.paths(slices.Values(slices.DeleteFunc(names, t.isOnlyAbsent)))
}

func (t *Tree) isOnlyAbsent(name string) bool {
	changed, absent := t.absent[name]
	return absent && !changed
}

// Tracked returns the files of the revision and of the index.
func (t *Tree) Tracked() []string { return t.paths(maps.Keys(t.tracked)) }

// Absent returns the files that a sparse checkout keeps off the disk.
func (t *Tree) Absent() []string { return t.paths(maps.Keys(t.absent)) }

// Unseen returns the submodules that have changed, in ways that only a checkout of them could tell.
func (t *Tree) Unseen() []string { return t.paths(slices.Values(t.unseen)) }

func (t *Tree) paths(names iter.Seq[string]) []string {
	var paths []string
	for name := range names {
		paths = append(paths, t.onDisk(name))
	}
	slices.Sort(paths)
	return paths
}

// IsUnversioned reports whether git has no history of a file in the working tree, and sees it as no change.
func (t *Tree) IsUnversioned(path string) bool {
	name, inside := t.Name(path)
	return inside && !t.tracked[name] && !t.isBelowAdded(name)
}

// Ignores reports whether a folder is ignored and holds nothing that is tracked.
func (t *Tree) Ignores(dir string) bool {
	top, _ := Top(dir)
	// It fails for a folder that is not ignored.
	_, err := repo(top).git(t.ctx, dir+"\x00", "check-ignore", "-z", "--stdin")
	return err == nil
}

// Name returns the name in t of an absolute path, if it lies in the working tree.
func (t *Tree) Name(path string) (name string, ok bool) { return diskpath.NameIn(t.top, path) }

// OnDisk returns the path of a name in the working tree, and whether t reads that very file.
func (t *Tree) OnDisk(name string) (path string, same bool) {
	_, isBlob := t.blobs[name]
	return t.onDisk(name), !isBlob && !t.isBelowAdded(name)
}

func (t *Tree) onDisk(name string) string { return filepath.Join(t.top, filepath.FromSlash(name)) }

// isBelowAdded reports whether what the disk has at name is, or lies in, something new.
func (t *Tree) isBelowAdded(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if t.added[name] {
			return true
		}
	}
	return false
}

// Lstat implements fs.ReadLinkFS.
func (t *Tree) Lstat(name string) (fs.FileInfo, error) {
	b, isBlob := t.blobs[name]
	switch {
	case isBlob:
		return info{path.Base(name), b.mode}, nil
	case t.folders[name] != nil:
		return info{path.Base(name), fs.ModeDir | 0o755}, nil
	case !fs.ValidPath(name) || t.isBelowAdded(name):
		return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
	}
	return os.Lstat(t.onDisk(name))
}

// ReadLink implements fs.ReadLinkFS. An absolute link into the working tree
// becomes a relative one, so that it stays at the revision.
func (t *Tree) ReadLink(name string) (target string, err error) {
	if b, ok := t.blobs[name]; ok {
		target, err = t.read(b)
	} else {
		target, err = os.Readlink(t.onDisk(name))
	}
	if _, inside := t.Name(target); inside && filepath.IsAbs(target) {
		return filepath.Rel(t.onDisk(path.Dir(name)), target)
	}
	return target, err
}

// ReadDir implements fs.ReadDirFS.
func (t *Tree) ReadDir(dir string) ([]fs.DirEntry, error) {
	names := slices.Collect(maps.Keys(t.folders[dir]))
	present, err := os.ReadDir(t.onDisk(dir))
	if err != nil && len(names) == 0 {
		return nil, err
	}
	for _, entry := range present {
		names = append(names, entry.Name())
	}
	slices.Sort(names)
	var entries []fs.DirEntry
	for _, name := range slices.Compact(names) {
		if info, err := t.Lstat(path.Join(dir, name)); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
	}
	return entries, nil
}

// Open implements fs.FS, for regular files. The caller follows links, and lists
// folders with ReadDir.
func (t *Tree) Open(name string) (fs.File, error) {
	stat, err := t.Lstat(name)
	switch b, isBlob := t.blobs[name]; {
	case err != nil:
		return nil, err
	case !stat.Mode().IsRegular():
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	case isBlob:
		content, err := t.read(b)
		return file{strings.NewReader(content), stat}, err
	}
	return os.Open(t.onDisk(name))
}

type file struct {
	*strings.Reader
	info fs.FileInfo
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (file) Close() error                 { return nil }

// info describes what only git has. Its size is not known until it is read.
type info struct {
	name string
	mode fs.FileMode
}

func (i info) Name() string      { return i.name }
func (i info) Mode() fs.FileMode { return i.mode }
func (i info) IsDir() bool       { return i.mode.IsDir() }
func (info) Size() int64         { return 0 }
func (info) ModTime() time.Time  { return time.Time{} }
func (info) Sys() any            { return nil }
