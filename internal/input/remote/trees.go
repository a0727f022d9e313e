package remote

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/kustomize/settings"
)

// walk walks a tree, named from the folder of the lock, and tells work what it read.
func (v Vendor) walk(ctx context.Context, work *vendoring, tree string) error {
	tree = display(filepath.Join(work.store.dir, tree))
	read, err := v.Walk(ctx, tree, work.resolver(tree))
	work.keep(read)
	return err
}

func (v *vendoring) resolver(tree string) *Resolver {
	return &Resolver{session: &v.session, tree: tree, vendoring: v, store: func() (*store, error) { return v.store, nil }}
}

// walkNamed walks the trees that the user asked for.
func (v Vendor) walkNamed(ctx context.Context, work *vendoring, trees []string) error {
	work.online, work.update, work.named = !v.Check, v.Update, true
	for _, tree := range trees {
		if err := v.walk(ctx, work, tree); err != nil {
			return err
		}
	}
	return nil
}

// walkOthers walks trees that keep their pins, unless they share one that has moved.
func (v Vendor) walkOthers(ctx context.Context, work *vendoring, trees []string) (unwalked []string, err error) {
	work.online, work.update, work.named = v.Update, false, false
	for _, tree := range trees {
		if err := v.walk(ctx, work, tree); err != nil {
			// Its files at the new commit are unknown, so an update would break it.
			if v.Update || ctx.Err() != nil {
				return nil, err
			}
			unwalked = append(unwalked, display(filepath.Join(work.store.dir, tree)))
		}
	}
	return unwalked, nil
}

// folders returns the folders that take their remotes from s, named from its own.
// Those that it cannot look at, it returns as unknown.
func (s *store) folders(ctx context.Context) (names, unknown []string) {
	_ = fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error { // Run checks ctx.
		dir := filepath.Join(s.dir, name)
		switch {
		case err != nil:
			if !gitIgnores(ctx, dir) {
				unknown = append(unknown, display(dir))
			}
		case !entry.IsDir():
		case entry.Name() == ".git" || entry.Name() == VendorName || name != "." && exists(filepath.Join(dir, LockName)):
			return fs.SkipDir
		default:
			names = append(names, name)
		}
		return ctx.Err()
	})
	return names, unknown
}

// unlisted returns those of folders that are trees which work has not walked, and that
// build from the lock or its folder as they are now. A copied or renamed overlay is one.
func (v Vendor) unlisted(ctx context.Context, work *vendoring, folders, listed []string) (trees []string) {
	for _, tree := range folders {
		if dir := filepath.Join(work.store.dir, tree); ctx.Err() != nil || slices.Contains(listed, tree) || work.walked(dir) || !v.IsTree(dir) {
			continue
		}
		trial := newVendoring(work.store)
		if v.walk(ctx, trial, tree) == nil && len(trial.uses)+len(trial.entriesRead) > 0 {
			trees = append(trees, tree)
		}
	}
	return trees
}

// walked reports whether a folder was a base or component in some walk.
func (v *vendoring) walked(dir string) bool {
	return slices.ContainsFunc(settings.FileNames(), func(name string) bool { return v.read[filepath.Join(dir, name)] })
}

// readByPath returns the entries of the vendor folder that trees name by their
// path. With an empty lock, no URL leads there.
func (v Vendor) readByPath(ctx context.Context, s *store, trees []string) map[string]bool {
	trial := newVendoring(&store{files: s.files, dir: s.dir, lock: &lock{}})
	for _, tree := range trees {
		_ = v.walk(ctx, trial, tree) // It goes on past the remotes that it lacks.
	}
	return trial.entriesRead
}
