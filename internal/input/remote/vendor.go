package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/support/atomicfile"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/scratch"
	"github.com/kply/kply/internal/support/source"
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
	work := &vendoring{store: s, uses: map[identity]*use{}}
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
	unwalked, err := v.walkAll(ctx, work, named, others)
	if err != nil {
		return Report{}, err
	}
	next, contents, err := work.next(len(unwalked) > 0)
	if err != nil {
		return Report{}, err
	}
	if len(next.Remotes) == 0 && findLock(dir) != dir {
		return Report{}, nil
	}
	next.Trees = slices.Compact(slices.Sorted(slices.Values(slices.Concat(named, others))))
	report := Report{Lock: display(s.lockFile()), Remotes: len(next.Remotes), Changes: s.changesTo(next), Unwalked: unwalked}
	if v.Check {
		return report, s.checkTidy(report.Changes)
	}
	for p, c := range contents {
		if err := errors.Join(ctx.Err(), s.add(ctx, p, c)); err != nil {
			return Report{}, err
		}
	}
	return report, s.commit(next)
}

// walkAll walks the named trees, and then the lock's other trees, which keep
// their pins unless they share one that has moved.
func (v Vendor) walkAll(ctx context.Context, work *vendoring, named, others []string) (unwalked []string, err error) {
	session := new(Session)
	walk := func(tree string) error {
		tree = display(filepath.Join(work.store.dir, tree))
		read, err := v.Walk(ctx, tree, &Resolver{
			session: session, tree: tree, vendoring: work,
			store: func() (*store, error) { return work.store, nil },
		})
		work.keep(read)
		return err
	}
	work.online, work.update = !v.Check, v.Update
	for _, tree := range named {
		if err := walk(tree); err != nil {
			return nil, err
		}
	}
	work.online, work.update = v.Update, false
	for _, tree := range others {
		if err := walk(tree); err != nil {
			// Its files at the new commit are unknown, so an update would break it.
			if v.Update || ctx.Err() != nil {
				return nil, err
			}
			unwalked = append(unwalked, display(filepath.Join(work.store.dir, tree)))
		}
	}
	return unwalked, nil
}

func (s *store) changesTo(next *lock) []string {
	var changes []string
	for _, p := range next.Remotes {
		switch old := s.lock.find(p.identity); {
		case old == nil:
			changes = append(changes, "added "+p.String()+p.version(" at "))
		case old.version("") != p.version(""):
			changes = append(changes, "moved "+p.String()+old.version(" from ")+p.version(" to "))
		case !maps.Equal(old.Files, p.Files) || !maps.Equal(old.Links, p.Links) || !slices.Equal(old.Paths, p.Paths):
			changes = append(changes, "changed the files of "+p.String())
		case old != p:
			if _, err := s.read(old); err != nil {
				changes = append(changes, "restored "+p.String())
			}
		}
	}
	for _, old := range s.lock.Remotes {
		if next.find(old.identity) == nil {
			changes = append(changes, "removed "+old.String())
		}
	}
	slices.Sort(changes)
	return changes
}

// version returns the short commit or the chart's version after a prefix, or "".
func (p *pin) version(prefix string) string {
	switch {
	case p.Commit != "":
		return prefix + p.Commit[:12]
	case p.ChartVersion != "":
		return prefix + p.ChartVersion
	}
	return ""
}

// checkTidy fails if vendoring would change or remove anything.
func (s *store) checkTidy(changes []string) error {
	strays, err := s.strays()
	problems := []error{err}
	for _, change := range changes {
		problems = append(problems, diag.Errorf(source.Pos{}, "%s is out of date: vendoring would have %s", display(s.lockFile()), change).
			Hint("run `kply vendor`"))
	}
	for _, stray := range strays {
		problems = append(problems, diag.Errorf(source.Pos{}, "%s is not in %s", display(stray), LockName).Hint("run `kply vendor`"))
	}
	return errors.Join(problems...)
}
