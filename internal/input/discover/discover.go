// Package discover finds the kustomizations and the YAML files of a repository.
package discover

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
)

// Found is what a search has seen, and where it could not look. Its paths are absolute, and start as the root does.
type Found struct {
	// Dirs holds, sorted, the folders with a kustomization that is not a Component.
	Dirs []string
	// Manifests holds the YAML files that may hold objects for a cluster.
	Manifests []string
	// Unreadable holds the folders that may hide more. An answer that rests on the search must name them.
	Unreadable []Unreadable
}

// Unreadable is a folder that could not be listed, and why.
type Unreadable struct {
	// Dir is absolute, and Name is what messages call it.
	Dir, Name string
	Err       error
}

func (u Unreadable) Error() string { return fmt.Sprintf("cannot search %s: %v", u.Name, u.Err) }

// Search looks at and under root, apart from hidden folders, vendored content,
// and the absolute folders in skip. It fails only if it cannot read root itself.
func Search(files *snapshot.Snapshot, root string, skip ...string) (Found, error) {
	return search(files, root, func(dir string) bool { return isHidden(dir) || slices.Contains(skip, dir) })
}

// SearchTracked is Search that also enters the hidden folders in which git tracks files.
// That tells a team's .deploy from a tool's .cache.
func SearchTracked(ctx context.Context, files *snapshot.Snapshot, root string) (Found, error) {
	top := files.Top(root)
	return search(files, root, func(dir string) bool {
		return isHidden(dir) && (top == "" || !files.Repository(top).TracksHidden(ctx, dir))
	})
}

func isHidden(dir string) bool { return strings.HasPrefix(filepath.Base(dir), ".") }

func search(files *snapshot.Snapshot, root string, isSkipped func(dir string) bool) (Found, error) {
	root = files.Abs(root)
	var found Found
	err := files.Walk(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == root:
			return Unreadable{root, files.Name(root), err}
		case err != nil:
			found.Unreadable = append(found.Unreadable, Unreadable{path, files.Name(path), err})
		case path == root && !entry.IsDir():
			return Unreadable{root, files.Name(root), errors.New("not a directory")}
		case entry.IsDir():
			if path != root && (entry.Name() == lock.VendorName || isSkipped(path)) {
				return fs.SkipDir
			}
		case slices.Contains(settings.FileNames(), entry.Name()):
			if !isComponent(files, path) {
				found.Dirs = append(found.Dirs, filepath.Dir(path))
			}
		case IsYAML(path):
			found.Manifests = append(found.Manifests, path)
		}
		return nil
	})
	slices.Sort(found.Dirs)
	found.Dirs = slices.Compact(found.Dirs)
	return found, err
}

// IsYAML reports whether the controllers take a file for YAML by its name.
func IsYAML(name string) bool {
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
}

// Kustomizations is Search on disk, for those who can use only a whole answer. The folders start as root does.
func Kustomizations(root string) ([]string, error) {
	files, err := snapshot.Disk(snapshot.Options{})
	if err != nil {
		return nil, err
	}
	found, err := Search(files, root)
	if len(found.Unreadable) > 0 {
		return nil, found.Unreadable[0]
	}
	return found.DirsFrom(files, root), err
}

// DirsFrom returns Dirs as they are written from root, as that was given to Search.
func (f Found) DirsFrom(files *snapshot.Snapshot, root string) (dirs []string) {
	for _, dir := range f.Dirs {
		below, _ := snapshot.Within(files.Abs(root), dir)
		dirs = append(dirs, filepath.Join(root, below))
	}
	return dirs
}

// Among returns, sorted, the folders of those files that are named as kustomizations,
// lie under one of the roots, and are not vendored.
func Among(paths, roots []string) []string {
	var dirs []string
	for _, path := range paths {
		dir := filepath.Dir(path)
		isSearched := func(root string) bool {
			below, inside := snapshot.Within(root, dir)
			return inside && !slices.Contains(strings.Split(filepath.ToSlash(below), "/"), lock.VendorName)
		}
		if slices.Contains(settings.FileNames(), filepath.Base(path)) && slices.ContainsFunc(roots, isSearched) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
