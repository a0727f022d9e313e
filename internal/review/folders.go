package review

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace"
)

// folder is a kustomization at two times.
type folder struct {
	pair
	// path is absolute.
	path string
	// was and is tell which times have it.
	was, is bool
	// spare means that it matters only if another has moved from it.
	spare bool
}

// compareFolders compares the folders that are named, or else those that the change reaches.
// It also returns the files that they read.
func (c *comparison) compareFolders(ctx context.Context) (outcomes []outcome, read map[string]bool, err error) {
	folders := c.namedFolders()
	if folders == nil {
		found, err := c.change.Folders(ctx)
		if err != nil {
			return nil, nil, err
		}
		folders = c.reachedFolders(found)
		outcomes = c.unsearchedAndUnchanged(found)
	}
	slices.SortFunc(folders, func(a, b *folder) int { return cmp.Compare(a.name, b.name) })
	parallel.Each(len(folders), func(i int) { c.build(ctx, folders[i]) })
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}

	read = map[string]bool{}
	unversioned := map[string]bool{}
	for _, p := range c.pairsOf(folders) {
		outcomes = append(outcomes, c.compare(ctx, p))
		for _, path := range slices.Concat(filesOf(p.before), filesOf(p.after)) {
			read[path] = true
			if p.before != nil && p.after != nil && c.change.IsUnversioned(path) {
				unversioned[path] = true
			}
		}
	}
	var notes []diag.Diagnostic
	for _, path := range slices.Sorted(maps.Keys(unversioned)) {
		notes = append(notes,
			diag.Coded(diag.IgnoredInput, source.Location{File: c.after.Files.Name(path)}, "it is taken to be the same on both sides"))
	}
	return slices.Insert(outcomes, 0, outcome{warnings: c.after.Sort(notes).New}), read, nil
}

func filesOf(t *workspace.Target) []string {
	if t == nil || t.Inputs == nil {
		return nil
	}
	return t.Inputs.AllFiles()
}

func (c *comparison) newFolder(path string, was, is bool) *folder {
	return &folder{pair: pair{name: c.after.Files.Name(path), validators: c.folderValidators}, path: path, was: was, is: is}
}

func (c *comparison) namedFolders() (folders []*folder) {
	files := c.after.Files
	named := map[string]bool{}
	anyNew := false
	for _, dir := range c.after.Scope.Dirs {
		// A link inside the repository is followed on each side, since it may have changed.
		path := files.Abs(dir)
		if !snapshot.Holds(c.change.Top(), path) {
			path = files.Real(path)
		}
		if named[path] {
			continue
		}
		named[path] = true
		was := discover.HasKustomization(c.before.Files, path)
		is := discover.HasKustomization(files, path) || c.change.IsCutOff(path, nil)
		// One that is at neither time is for its build to complain of.
		f := c.newFolder(path, was, is || !was)
		f.required = true
		folders = append(folders, f)
		anyNew = anyNew || !was
	}
	if !anyNew {
		return folders
	}
	for _, path := range c.change.Deleted([]string{c.change.Top()}) {
		if !named[path] {
			f := c.newFolder(path, true, false)
			f.spare = true
			folders = append(folders, f)
		}
	}
	return folders
}

func (c *comparison) reachedFolders(found workspace.Folders) (folders []*folder) {
	for _, path := range found.Reached {
		if !c.after.IsBuiltByUnit(path) {
			folders = append(folders, c.newFolder(path, discover.IsBuildable(c.before.Files, path), true))
		}
	}
	for _, path := range found.Deleted {
		if !c.before.IsBuiltByUnit(path) {
			folders = append(folders, c.newFolder(path, true, false))
		}
	}
	return folders
}

func (c *comparison) unsearchedAndUnchanged(found workspace.Folders) (outcomes []outcome) {
	for _, each := range found.Unreadable {
		outcomes = append(outcomes, leftOut(each.Name, "cannot be searched for kustomizations", each.Err, false))
	}
	for _, path := range found.Unreached {
		if !c.after.IsBuiltByUnit(path) {
			outcomes = append(outcomes, outcome{name: c.after.Files.Name(path), isUnchanged: true})
		}
	}
	return outcomes
}

// build builds the sides that a folder has.
func (c *comparison) build(ctx context.Context, f *folder) {
	if f.is {
		f.after = c.after.Folder(ctx, f.path)
		switch {
		case c.change.IsCutOff(f.path, f.after.Inputs):
			f.obstacle = cutOff(f.name)
		case errors.Is(f.after.Err(), fs.ErrPermission):
			f.obstacle = f.after.Err()
		}
	}
	if f.was && f.obstacle == nil {
		f.before = c.before.Folder(ctx, f.path)
	}
}

func cutOff(name string) error {
	return diag.Errorf(source.Pos{}, "%s needs files outside the sparse checkout", name).
		Hint("add their folders with git sparse-checkout add")
}
