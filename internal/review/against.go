package review

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
)

// Against is a comparison of the working tree with a git revision.
type Against struct {
	Revision string
	// Dirs names the folders to compare. With none, all under Root that the change affects are.
	Dirs []string
	Root string
	// Now builds the working tree. Past returns how to build the revision from
	// an fs.FS, or if that is nil, from a copy on disk.
	Now    BuildFunc
	Past   func(fs.FS) BuildFunc
	Differ *diff.Differ
}

// Diff compares the two states of each folder.
func (w Workspace) Diff(ctx context.Context, against Against) (Result, error) {
	root := w.root(against.Root)
	if len(against.Dirs) > 0 {
		root = w.repositoryOf(against.Dirs[0])
	}
	old, err := openPast(ctx, w, root, against)
	if err != nil {
		return Result{}, err
	}
	defer old.close()
	folders, err := old.folders(ctx, root, against.Dirs)
	if err != nil {
		return Result{}, err
	}
	old.buildAll(ctx, folders, against.Now)
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	return compareFolders(folders, against.Revision, against.Differ)
}

// folder is a kustomization at two times. It need not be there at both.
type folder struct {
	// path is absolute, and name is what the result calls it.
	path, name string
	// named tells that the caller asked for it, and spare that it matters only if another has moved from it.
	named, spare  bool
	was, is       bool
	before, after Side
}

// folders returns what is to be compared.
func (p *past) folders(ctx context.Context, root string, named []string) ([]*folder, error) {
	var folders []*folder
	add := func(path string, f folder) {
		if !slices.ContainsFunc(folders, func(known *folder) bool { return known.path == path }) {
			f.path, f.name = path, p.now.name(path)
			folders = append(folders, &f)
		}
	}
	for _, dir := range named {
		// A link inside the repository is followed on each side, since it may have changed.
		path := p.now.absolute(dir)
		if !isWithin(root, path) {
			path = withoutLinks(path)
		}
		if !isWithin(root, path) {
			return nil, fmt.Errorf("%s lies outside the git repository at %s", dir, root)
		}
		was, is := p.contentOf(ctx, path) != nothing, contentOf(ctx, nil, path) != nothing
		add(path, folder{named: true, was: was, is: is || !was})
	}
	if len(named) == 0 {
		affected, err := p.now.affected(ctx, root, p.tree.Changed())
		if err != nil {
			return nil, err
		}
		for _, path := range affected {
			add(path, folder{was: p.contentOf(ctx, path) == aKustomization, is: true})
		}
	}
	if len(named) == 0 || slices.ContainsFunc(folders, func(f *folder) bool { return !f.was }) {
		for _, path := range p.deleted(ctx, root) {
			add(path, folder{spare: len(named) > 0, was: true})
		}
	}
	slices.SortFunc(folders, func(a, b *folder) int { return cmp.Compare(a.name, b.name) })
	return folders, nil
}

// buildAll builds the sides that each folder has.
func (p *past) buildAll(ctx context.Context, folders []*folder, buildNow BuildFunc) {
	parallel.Each(len(folders), func(i int) {
		if f := folders[i]; f.is {
			f.after = buildNow(ctx, f.name)
		}
	})
	changes := reads.NewChanges(p.tree.Changed())
	var changed []*folder
	for _, f := range folders {
		// The way to a named folder is in no Log, so a link on it may have changed unseen.
		if read := f.after.Read; read != nil && read.Dir == f.path && f.was && !changes.Reach(read) {
			f.before = f.after
		} else if f.was {
			changed = append(changed, f)
		}
		p.needed = append(p.needed, f.after.Read.Touched()...)
	}
	parallel.Each(len(changed), func(i int) { changed[i].before = p.side(ctx, changed[i].path) })
}

func compareFolders(folders []*folder, revision string, differ *diff.Differ) (Result, error) {
	var result Result
	var failures []error
	origins := pairMoves(folders)
	for _, f := range folders {
		build := diff.Build{Op: fielddiff.Changed, Dir: f.name}
		before, origin := f.before, origins[f]
		if origin != nil {
			before = origin.before
		}
		switch {
		case f.after.Err != nil && before.Err != nil && !f.named:
			result.Warnings = append(result.Warnings, excused(f.after.Err, f.name+" is left out, as it builds neither now nor at "+revision))
			continue
		case f.after.Err != nil:
			failures = append(failures, f.after.Err)
			continue
		case f.spare:
			continue
		case origin != nil:
			build.OldDir = origin.name
		case !f.was:
			build.Op = fielddiff.Added
		case !f.is:
			build.Op = fielddiff.Removed
		}
		if build.WasBroken = before.Err != nil; build.WasBroken {
			result.Warnings = append(result.Warnings, excused(before.Err, f.name+" did not build at "+revision))
		}
		result.Warnings = append(result.Warnings, newWarnings(before.Warnings, f.after.Warnings)...)
		build.Objects, build.Reordered = differ.Compare(before.Side, f.after.Side)
		if build.Objects != nil || build.Reordered || build.WasBroken || f.was != f.is {
			result.Builds = append(result.Builds, build)
		}
	}
	if failures != nil {
		return Result{}, joinFailures(failures...)
	}
	result.Warnings = diag.Distinct(result.Warnings)
	return result, nil
}
