package vendoring

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/redact"
)

// roots are where walks start, named from the folder of their lock.
type roots struct {
	trees   []string
	entries []Entry
}

func (r roots) and(more roots) roots {
	return roots{slices.Concat(r.trees, more.trees), slices.Concat(r.entries, more.entries)}
}

// groupByLock maps the folder of each lock to the named trees and entries under it.
func (v Vendor) groupByLock(trees []string) (map[string]roots, error) {
	if len(trees)+len(v.Entries) == 0 {
		here := v.Files.Home()
		if dir := v.Files.Nearest(here, lock.FileName); dir != "" && !v.IsTree(here) {
			return map[string]roots{dir: {}}, nil
		}
		trees = []string{"."}
	}
	groups := map[string]roots{}
	for _, tree := range trees {
		home, name, err := v.placeTree(tree)
		if err != nil {
			return nil, err
		}
		groups[home] = groups[home].and(roots{trees: []string{name}})
	}
	for _, entry := range v.Entries {
		home, names, err := v.placeEntry(entry.Paths)
		if err != nil {
			return nil, err
		}
		entry.Paths = names
		groups[home] = groups[home].and(roots{entries: []Entry{entry}})
	}
	return groups, nil
}

// placeTree returns the folder of a tree's lock, and the tree's name from there.
func (v Vendor) placeTree(tree string) (home, name string, err error) {
	dir := v.Files.Resolve(tree)
	if errors.Is(dir.Err, snapshot.ErrOutside) {
		return "", "", fmt.Errorf("cannot vendor %s: %w", tree, dir.Err)
	}
	if !dir.IsDir() {
		return "", "", fmt.Errorf("%s is not a folder", redact.Text(tree))
	}
	home = v.homeOfLock(dir.Path)
	name, _ = nameIn(home, dir.Path)
	if lock.Holds(lock.VendorName, name) {
		return "", "", fmt.Errorf("%s is itself vendored", tree)
	}
	return home, name, nil
}

// placeEntry is placeTree for the paths of a cluster. The first of them decides the lock.
func (v Vendor) placeEntry(paths []string) (home string, names []string, err error) {
	if len(paths) == 0 {
		return "", nil, errors.New("a cluster has no entry")
	}
	for _, given := range paths {
		found := v.Files.Resolve(given)
		switch {
		case errors.Is(found.Err, snapshot.ErrOutside):
			return "", nil, fmt.Errorf("cannot vendor %s: %w", given, found.Err)
		case found.Err != nil:
			return "", nil, fmt.Errorf("%s is not a file or a folder", redact.Text(given))
		case home == "" && found.IsDir():
			home = v.homeOfLock(found.Path)
		case home == "":
			home = v.homeOfLock(filepath.Dir(found.Path))
		}
		name, inside := nameIn(home, found.Path)
		if !inside || lock.Holds(lock.VendorName, name) {
			lockFile := v.Files.Name(filepath.Join(home, lock.FileName))
			return "", nil, fmt.Errorf("%s is itself vendored, or lies outside the folder of %s", given, lockFile)
		}
		names = append(names, name)
	}
	return home, names, nil
}

// nameIn returns the way from a folder to a path in it, with slashes.
func nameIn(dir, path string) (name string, inside bool) {
	name, inside = snapshot.Within(dir, path)
	return filepath.ToSlash(name), inside
}

// homeOfLock returns the folder of the lock for a tree. A new lock goes into the
// working folder, if the tree is under it, but not above the tree's repository.
func (v Vendor) homeOfLock(tree string) string {
	if dir := v.Files.Nearest(tree, lock.FileName); dir != "" {
		return dir
	}
	here := v.Files.Home()
	if !snapshot.Holds(here, tree) || filepath.Dir(here) == here {
		return tree
	}
	if top := v.Files.Top(tree); len(top) > len(here) {
		return top
	}
	return here
}

// listedBesides returns the rest of what the lock lists, as far as it is still there.
func (r *run) listedBesides(named roots) (others roots) {
	for _, tree := range r.store.Trees {
		if !slices.Contains(named.trees, tree) && r.IsTree(filepath.Join(r.store.Dir, tree)) {
			others.trees = append(others.trees, tree)
		}
	}
	exists := func(path string) bool { return r.Files.Exists(r.store.Dir, filepath.FromSlash(path)) }
	for _, listed := range r.store.Entries {
		isNamed := slices.ContainsFunc(named.entries, func(e Entry) bool { return slices.Equal(e.Paths, listed.Paths) })
		if isNamed || !slices.ContainsFunc(listed.Paths, exists) {
			continue
		}
		entry := Entry{Entry: listed}
		if !listed.Supplied {
			entry.Walk = r.WalkEntry
		}
		others.entries = append(others.entries, entry)
	}
	return others
}
