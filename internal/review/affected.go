package review

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/parallel"
)

// Affected returns, sorted, the kustomizations under root that a change to files may alter.
func (w Workspace) Affected(ctx context.Context, root string, files []string) ([]string, error) {
	var changed []string
	for _, file := range files {
		// A link may be pointed elsewhere, or written through.
		path := w.absolute(file)
		changed = append(changed, filepath.Join(withoutLinks(filepath.Dir(path)), filepath.Base(path)), withoutLinks(path))
	}
	dirs, err := w.affected(ctx, w.root(root), changed)
	return w.names(dirs), err
}

// AffectedAgainst is Affected for the files that differ from a git revision.
func (w Workspace) AffectedAgainst(ctx context.Context, root, revision string) ([]string, error) {
	_, tree, err := openRevision(ctx, w.root(root), revision)
	if err != nil {
		return nil, err
	}
	dirs, err := w.affected(ctx, w.root(root), tree.Changed())
	return w.names(dirs), err
}

// affected takes and returns absolute paths.
func (w Workspace) affected(ctx context.Context, root string, changed []string) ([]string, error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("cannot search %s: there is no such folder", w.name(root))
	}
	if len(changed) == 0 {
		return nil, nil
	}
	dirs, err := discover.Kustomizations(root)
	if err != nil {
		return nil, err
	}
	logs := make([]*reads.Log, len(dirs))
	parallel.Each(len(dirs), func(i int) { logs[i] = w.readsOf(ctx, dirs[i]) })
	changes := reads.NewChanges(changed)
	var reached []string
	for i, dir := range dirs {
		if logs[i] == nil || changes.Reach(logs[i]) {
			reached = append(reached, dir)
		}
	}
	return reached, ctx.Err()
}

// readsOf returns what a build reads, up to any failure, and spares the printing.
// It returns nil if there is no telling.
func (w Workspace) readsOf(ctx context.Context, dir string) *reads.Log {
	defer func() { _ = recover() }() // Whoever builds the folder hears of the bug.
	built, _ := w.builder.Build(ctx, dir)
	return built.Reads
}
