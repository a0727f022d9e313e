package gittree

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Export writes the files of the revision into an empty folder, for what cannot
// work on an fs.FS, and returns where their top is. needed holds absolute paths
// that git may not know: those that it ignores are copied too, and those outside
// the working tree are linked to.
func (t *Tree) Export(dir string, needed []string) (top string, err error) {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(t.tracked)), t.isOnlyAbsent)
	top = filepath.Join(dir, t.top[len(filepath.VolumeName(t.top)):])
	if err := os.MkdirAll(top, 0o700); err != nil {
		return "", err
	}
	for _, each := range needed {
		if name, ok := t.Name(each); ok {
			names = append(names, name)
		} else {
			t.linkOutside(top, name)
		}
	}
	return top, t.exportAll(top, names)
}

// linkOutside makes a name that starts with .. lead from the exported top to
// where it leads from the real one.
func (t *Tree) linkOutside(top, name string) {
	for path.Base(path.Dir(name)) != ".." && path.Dir(name) != "." {
		name = path.Dir(name)
	}
	_ = os.Symlink(t.onDisk(name), filepath.Join(top, filepath.FromSlash(name))) // It is there already, or the build says what is missing.
}

func (t *Tree) exportAll(dir string, names []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	written := map[string]bool{}
	for len(names) > 0 && t.ctx.Err() == nil {
		name := names[0]
		if names = names[1:]; written[name] || path.Base(name) == ".git" {
			continue
		}
		written[name] = true
		inside, err := t.export(root, name)
		if err != nil {
			return err
		}
		for _, entry := range inside {
			names = append(names, path.Join(name, entry.Name()))
		}
	}
	return t.ctx.Err()
}

// export writes one entry, if the revision has it, and returns those of a folder.
func (t *Tree) export(root *os.Root, name string) ([]fs.DirEntry, error) {
	info, err := t.Lstat(name)
	if err != nil || t.isBelowBlob(name) {
		return nil, nil //nolint:nilerr // It is newer than the revision.
	}
	local := filepath.FromSlash(name)
	err = root.MkdirAll(filepath.Dir(local), 0o700)
	switch {
	case err != nil:
	case info.IsDir():
		return t.ReadDir(name)
	case info.Mode().IsRegular():
		data, readErr := fs.ReadFile(t, name)
		err = errors.Join(readErr, root.WriteFile(local, data, info.Mode().Perm()))
	case info.Mode().Type() == fs.ModeSymlink:
		target, readErr := t.ReadLink(name)
		err = errors.Join(readErr, root.Symlink(target, local))
	}
	return nil, err
}

// isBelowBlob reports whether a folder above name was a file or a link.
func (t *Tree) isBelowBlob(name string) bool {
	for name = path.Dir(name); name != "."; name = path.Dir(name) {
		if _, ok := t.blobs[name]; ok {
			return true
		}
	}
	return false
}
