package vendoring

import (
	"context"
	"slices"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/support/parallel"
)

// walkTrees walks trees for the next lock to list. One that the user has not named may fail.
func (p *plan) walkTrees(ctx context.Context, trees []string, m mode) error {
	p.trees = append(p.trees, trees...)
	each := parallel.Each
	if m.online {
		each = parallel.EachWaiting
	}
	errs := make([]error, len(trees))
	each(len(trees), func(i int) { errs[i] = p.walkTree(ctx, p.walks, trees[i], m) })
	for i, err := range errs {
		if err == nil {
			continue
		}
		// Its files at a new commit are unknown, so an update would break it.
		if m.named || p.Update || ctx.Err() != nil {
			return err
		}
		p.unwalked = append(p.unwalked, p.name(trees[i]))
	}
	return nil
}

func (r *run) walkTree(ctx context.Context, into *recorder, tree string, m mode) error {
	name := r.name(tree)
	read, err := r.Walk(ctx, name, into.takeOver(into.session.Resolver(name), m))
	into.keep(read)
	return err
}

// newTrees finds the kustomizations that build from the lock and that it does not list, such as a copied or renamed overlay.
func (p *plan) newTrees(ctx context.Context) (trees []string) {
	for _, dir := range p.FindTrees(ctx, p.store.Dir) {
		tree, _ := nameIn(p.store.Dir, dir)
		if slices.Contains(p.trees, tree) || p.walks.built[dir] || p.Files.Nearest(dir, lock.FileName) != p.store.Dir {
			continue
		}
		trial := newRecorder(p.walks.supply)
		if p.walkTree(ctx, trial, tree, mode{}) != nil || len(trial.uses) == 0 {
			continue
		}
		trees = append(trees, tree)
		if !p.Check {
			p.note("added %s to the trees of %s, since it builds from it", p.name(tree), lock.FileName)
		}
	}
	return trees
}
