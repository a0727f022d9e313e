package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/parallel"
)

// Affected returns, sorted, the kustomizations under root that a change to files
// may alter. If it could not search some folders, it returns what it found in the
// others, and an error.
func (w Workspace) Affected(ctx context.Context, root string, files []string) ([]string, error) {
	changed := w.changedPaths(files)
	root = w.root(root)
	// Git knows of kustomizations that a search misses. Without it, the disk is all there is.
	if r, err := w.openRevision(ctx, root, "HEAD"); err == nil {
		r.changed, r.changes, r.unseen = changed, reads.NewChanges(changed), nil
		return r.affected(ctx, root)
	}
	found, err := w.search([]string{root})
	if err != nil {
		return nil, err
	}
	changes := reads.NewChanges(changed)
	var reached reach
	for i, in := range loadAll(ctx, w.builder, found.Dirs) {
		reached.add(found.Dirs[i], in.log, len(changed) > 0 && in.mayMeet(changes))
	}
	w.note(w.unitsWithoutEntry(changed, nil, reached.logs, func(path string) bool { return isWithin(root, path) }))
	if len(found.Dirs)+len(found.Unreadable) == 0 {
		return nil, w.noKustomization([]string{root})
	}
	return w.answer(ctx, reached.affected, found.Unreadable)
}

func (w Workspace) changedPaths(files []string) (changed []string) {
	for _, file := range files {
		// A link may be pointed elsewhere, or written through.
		path := w.absolute(file)
		changed = append(changed, filepath.Join(withoutLinks(filepath.Dir(path)), filepath.Base(path)), withoutLinks(path))
	}
	return changed
}

// AffectedAgainst is Affected for the files that differ from a git revision.
func (w Workspace) AffectedAgainst(ctx context.Context, root, revision string) ([]string, error) {
	root = w.root(root)
	r, err := w.openRevision(ctx, root, revision)
	if err != nil {
		return nil, err
	}
	return r.affected(ctx, root)
}

func (r *revision) affected(ctx context.Context, root string) ([]string, error) {
	found, err := r.reach(ctx, []string{root})
	if err != nil {
		return nil, err
	}
	r.now.note(r.now.unitsWithoutEntry(r.changed, r.tree, found.logs, func(path string) bool { return isWithin(root, path) }))
	if len(found.affected)+len(found.unaffected)+len(found.unreadable) == 0 && len(r.deleted(ctx, []string{root})) == 0 {
		return nil, r.now.noKustomization([]string{root})
	}
	return r.now.answer(ctx, found.affected, found.unreadable)
}

func (w Workspace) answer(ctx context.Context, dirs []string, unreadable []discover.Unreadable) ([]string, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var errs []error
	for _, each := range unreadable {
		each.Dir = w.name(each.Dir)
		errs = append(errs, each)
	}
	return w.names(dirs), errors.Join(errs...)
}

// search takes and returns absolute paths.
func (w Workspace) search(roots []string) (discover.Found, error) {
	for _, root := range roots {
		if !diskpath.IsDir(root) {
			return discover.Found{}, fmt.Errorf("cannot search %s: there is no such folder", w.name(root))
		}
	}
	return discover.SearchAll(roots)
}

// inputs is all that a kustomization names, and what is wrong with that.
type inputs struct {
	// log is nil if the folder is not there.
	log *reads.Log
	err error
}

// mayMeet is true also where there is no telling.
func (in inputs) mayMeet(changes *reads.Changes) bool {
	return in.log == nil || errors.Is(in.err, fs.ErrPermission) || changes.Reach(in.log) || losesRemotes(changes, in.log.Dir, in.err != nil)
}

func loadAll(ctx context.Context, builder *build.Builder, dirs []string) []inputs {
	all := make([]inputs, len(dirs))
	parallel.Each(len(dirs), func(i int) {
		defer func() { _ = recover() }() // It then counts as affected, and whoever builds it hears of the bug.
		all[i].log, all[i].err = builder.Load(ctx, dirs[i])
	})
	return all
}
