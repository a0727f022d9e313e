package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/snapshot"
)

// Folders is how far a Change goes among the kustomizations under the roots.
type Folders struct {
	Reached, Unreached []string
	// Deleted holds those that only the revision has.
	Deleted []string
	// Unreadable holds the folders that may hide more.
	Unreadable []discover.Unreadable
}

// Folders loads every kustomization under the roots, and builds none.
func (c *Change) Folders(ctx context.Context) (Folders, error) {
	found, err := c.After.Search(ctx)
	if err != nil {
		return Folders{}, err
	}
	folders := Folders{Unreadable: c.unreadable(ctx, found.Unreadable), Deleted: c.Deleted(c.After.Scope.Roots)}
	folders.Deleted = slices.DeleteFunc(folders.Deleted, c.After.Scope.Excludes)
	if len(c.Changed()) == 0 {
		folders.Unreached = found.Dirs
		return folders, nil
	}

	dirs := slices.Concat(found.Dirs, c.knownOnlyToGit(found))
	changesBuilds := !c.isSupposed && (c.Before.restriction != c.After.restriction || c.Before.kustomize != c.After.kustomize)
	for i, inputs := range c.After.LoadAll(ctx, dirs) {
		isReached := inputs.MayBeReached(c.Changes) || changesBuilds
		if c.IsCutOff(dirs[i], inputs.Log) && (inputs.Log == nil || !c.Changes.Reach(inputs.Log)) {
			// At the revision no file is missing.
			isReached = c.Before.loadAnew(ctx, dirs[i]).MayBeReached(c.Changes)
		}
		if isReached {
			folders.Reached = append(folders.Reached, dirs[i])
		} else {
			folders.Unreached = append(folders.Unreached, dirs[i])
		}
	}
	return folders, ctx.Err()
}

// unreadable leaves out what git ignores, and adds the submodules that have changed unseen.
func (c *Change) unreadable(ctx context.Context, found []discover.Unreadable) []discover.Unreadable {
	if c.revision == nil {
		return found
	}
	files := c.After.Files
	found = slices.DeleteFunc(slices.Clone(found), func(u discover.Unreadable) bool {
		return len(files.Repository(files.Top(filepath.Dir(u.Dir))).Ignored(ctx, u.Dir)) > 0
	})
	for _, dir := range c.revision.Unseen() {
		if !c.isSupposed && c.After.Scope.Searches(dir) {
			why := errors.New("this submodule has changed, and is not checked out")
			found = append(found, discover.Unreadable{Dir: dir, Name: files.Name(dir), Err: why})
		}
	}
	return found
}

// knownOnlyToGit returns the tracked kustomizations that a search misses: outside a sparse checkout, or in a folder that cannot be listed.
func (c *Change) knownOnlyToGit(found discover.Found) []string {
	if c.revision == nil || len(c.revision.Absent())+len(found.Unreadable) == 0 {
		return nil
	}
	return slices.DeleteFunc(discover.Among(c.revision.Tracked(), c.After.Scope.Roots), func(dir string) bool {
		if _, isFound := slices.BinarySearch(found.Dirs, dir); isFound || c.After.Scope.Excludes(dir) {
			return true
		}
		if c.IsCutOff(dir, nil) {
			isComponent := discover.HasKustomization(c.Before.Files, dir) && !discover.IsBuildable(c.Before.Files, dir)
			return isComponent
		}
		return !discover.IsBuildable(c.After.Files, dir)
	})
}

// Deleted returns the kustomizations under some folders that are there no longer.
func (c *Change) Deleted(roots []string) []string {
	if c.Before == nil {
		return nil
	}
	return slices.DeleteFunc(discover.Among(c.Changed(), roots), func(dir string) bool {
		return c.IsCutOff(dir, nil) || discover.IsBuildable(c.After.Files, dir) || !discover.IsBuildable(c.Before.Files, dir)
	})
}

// Strays returns the changed files that define units, or did, and that no cluster has read at that time, and likewise charts.
// Ask once all clusters have been rendered.
func (c *Change) Strays(ctx context.Context) (strays []Stray) {
	scope := c.After.Scope
	var unread []string
	for _, path := range c.Changed() {
		isOutsideRoots := scope.Origin != Named && !scope.IsWhole && !scope.Searches(path)
		isAboutFoldersOnly := len(scope.Dirs) > 0 && len(scope.Clusters) == 0
		if isOutsideRoots || isAboutFoldersOnly {
			continue
		}
		if !snapshot.Holds(c.After.searchTop(), path) || c.isReadByCluster(path) {
			continue
		}
		unread = append(unread, path)
		stray, is := c.After.StrayAt(path)
		if !is && c.Before != nil {
			stray, is = c.Before.StrayAt(path)
			stray.At.Line = 0
		}
		if is {
			strays = append(strays, stray)
		}
	}
	return append(strays, c.strayCharts(ctx, unread)...)
}

func (c *Change) isReadByCluster(path string) bool {
	return c.After.IsReadByCluster(path) || c.Before != nil && c.Before.IsReadByCluster(path)
}
