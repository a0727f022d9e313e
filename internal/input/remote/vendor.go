package remote

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/support/atomicfile"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/scratch"
)

// Vendor writes or checks locks and their vendor folders.
type Vendor struct {
	// Walk visits all that a build of tree would, asking r for each remote. It
	// returns the absolute paths of the files read, the links followed and the
	// folders needed whole.
	Walk func(ctx context.Context, tree string, r *Resolver) (read []string, err error)
	// IsTree reports whether a folder has a kustomization.
	IsTree func(dir string) bool
	// Update moves the pins that the named trees use.
	Update bool
	// Check fetches and writes nothing, and fails unless nothing needs to be.
	Check bool
}

// Report says what Vendor did to one lock.
type Report struct {
	// Lock is its path as messages show it, or "" if none was needed.
	Lock string
	// Remotes is how many it pins.
	Remotes int
	// Changes has a line for each pin that was added, moved, restored or removed.
	Changes []string
	// Unwalked lists other trees of the lock that could not be walked. While
	// there are any, nothing is removed.
	Unwalked []string
	// Notes tell of what was kept or set aside, and of what a clone would lack.
	Notes []string
}

// Run vendors the given trees. With none, it takes the working folder, if that
// is a tree, and all trees of the nearest lock.
func (v Vendor) Run(ctx context.Context, trees []string) ([]Report, error) {
	groups, err := v.groupByLock(trees)
	if err != nil {
		return nil, err
	}
	var reports []Report
	for _, dir := range slices.Sorted(maps.Keys(groups)) {
		report, err := v.runUnder(ctx, dir, groups[dir], len(trees) == 0)
		if err != nil {
			return reports, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// groupByLock maps the folder of each lock to the named trees under it, by
// their paths from there.
func (v Vendor) groupByLock(trees []string) (map[string][]string, error) {
	here, err := realPath(".")
	if err != nil {
		return nil, err
	}
	if len(trees) == 0 {
		if dir := findLock(here); dir != "" && !v.IsTree(here) {
			return map[string][]string{dir: nil}, nil
		}
		trees = []string{"."}
	}
	groups := map[string][]string{}
	for _, tree := range trees {
		dir, err := realPath(tree)
		if err != nil || !isDir(dir) {
			return nil, fmt.Errorf("%s is not a folder", redact.Text(tree))
		}
		home := homeOfLock(dir, here)
		inside, _ := relative(home, dir)
		if holds(VendorName, inside) {
			return nil, fmt.Errorf("%s is itself vendored", tree)
		}
		groups[home] = append(groups[home], inside)
	}
	return groups, nil
}

// homeOfLock returns the folder of the lock for a tree. A new lock goes into the
// working folder, if the tree is under it, but not above the tree's repository.
func homeOfLock(tree, here string) string {
	if dir := findLock(tree); dir != "" {
		return dir
	}
	if _, under := relative(here, tree); !under || filepath.Dir(here) == here {
		return tree
	}
	if top := findUpward(tree, ".git"); len(top) > len(here) {
		return top
	}
	return here
}

func (v Vendor) runUnder(ctx context.Context, dir string, named []string, all bool) (Report, error) {
	if !v.Check {
		release, err := atomicfile.Lock(ctx, filepath.Join(dir, LockName))
		if err != nil {
			return Report{}, err
		}
		defer release()
	}
	s, err := openStore(dir)
	if err != nil {
		return Report{}, err
	}
	others := slices.DeleteFunc(slices.Clone(s.lock.Trees), func(tree string) bool {
		return slices.Contains(named, tree) || !v.IsTree(filepath.Join(dir, tree))
	})
	if all || v.Check {
		named, others = append(named, others...), nil
	}
	work := newVendoring(s)
	if !v.Check {
		temporary, remove, err := scratch.Dir(ctx, "", "kply-vendor-")
		if err != nil {
			return Report{}, err
		}
		defer remove()
		if work.scratch, err = realPath(temporary); err != nil {
			return Report{}, err
		}
	}
	todo, err := v.plan(ctx, work, named, others)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Report{}, err
	}
	report := Report{Unwalked: todo.unwalked}
	if len(todo.next.Remotes) > 0 || findLock(dir) == dir {
		report.Lock, report.Remotes, report.Changes = display(s.lockFile()), len(todo.next.Remotes), s.changesTo(todo.next)
		if v.Check {
			err = s.checkTidy(report.Changes, todo.unused)
		} else {
			err = s.commit(ctx, todo.next, todo.contents, todo.unused)
		}
		work.notes = slices.Concat(work.notes, s.notes, s.missingFromClones(ctx))
	}
	report.Notes = slices.Compact(slices.Sorted(slices.Values(work.notes)))
	return report, err
}
