package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// plan is what a run would do to a store.
type plan struct {
	next     *lock
	contents map[*pin]content
	// unused holds the entries of the vendor folder that are to go.
	unused   []string
	unwalked []string
	// servedEntries tells that some entry has asked for a remote, and keepsOld that one is broken.
	servedEntries, keepsOld bool
	// held names the entries that keep their pins without a walk.
	held []string
	// unfinished tells of the units that may need more than next has.
	unfinished []error
}

// settledPlan plans again for as long as the walks find that a vendored source must be fetched after all.
func (v Vendor) settledPlan(ctx context.Context, work *vendoring, named, others roots) (plan, error) {
	for {
		before := len(work.short)
		if p, err := v.plan(ctx, work, named, others); len(work.short) == before || ctx.Err() != nil {
			return p, err
		}
		work.restart()
	}
}

func (v Vendor) plan(ctx context.Context, work *vendoring, named, others roots) (p plan, err error) {
	if err := v.walkNamed(ctx, work, named.trees); err != nil {
		return p, err
	}
	if err := p.walkEntries(ctx, work, named.entries); err != nil {
		return p, err
	}
	unwalked, err := v.walkOthers(ctx, work, others.trees)
	if p.unwalked = append(p.unwalked, unwalked...); err != nil {
		return p, err
	}
	if err := p.walkEntries(ctx, work, others.entries); err != nil {
		return p, err
	}
	if err := p.pack(work, sortedSet(slices.Concat(named.trees, others.trees))); err != nil {
		return p, err
	}
	// Searching all folders is slow, and only a change to what is there can break a tree.
	if len(p.unused) > 0 || slices.ContainsFunc(work.store.lock.Remotes, func(old *pin) bool { return !p.next.keeps(old) }) {
		if err := v.spareUnlisted(ctx, work, &p); err != nil {
			return p, err
		}
	}
	p.list(work, slices.Concat(named.entries, others.entries))
	_, foreign, err := work.store.strays(p.next)
	for _, name := range foreign {
		work.note(fmt.Sprintf("left %s, which kply did not write", display(filepath.Join(work.store.vendorDir(), name))))
	}
	return p, err
}

// pack makes the plan that the walks so far call for.
func (p *plan) pack(work *vendoring, listed []string) (err error) {
	if p.next, p.contents, err = work.next(p.keepsOld || len(p.unwalked) > 0, p.held); err != nil {
		return err
	}
	p.next.Trees = listed
	p.unused, _, err = work.store.strays(p.next)
	return err
}

// spareUnlisted changes a plan so that it breaks no tree or cluster that the lock does not know of.
func (v Vendor) spareUnlisted(ctx context.Context, work *vendoring, p *plan) error {
	s := work.store
	folders, unknown := s.folders(ctx)
	trees := v.unlisted(ctx, work, folders, p.next.Trees)
	for _, name := range slices.Concat(trees, v.walkUnlistedClusters(ctx, work, folders)) {
		work.note(fmt.Sprintf("kept what %s needs, although %s does not list it", display(filepath.Join(s.dir, name)), LockName))
	}
	for _, dir := range unknown {
		work.note(fmt.Sprintf("cannot search %s for trees that need what is removed", dir))
	}
	unwalked, err := v.walkOthers(ctx, work, trees)
	if err != nil {
		return err
	}
	p.unwalked = append(p.unwalked, unwalked...)
	if err := p.pack(work, p.next.Trees); err != nil || len(p.unused) == 0 {
		return err
	}
	byPath := v.readByPath(ctx, s, slices.Concat(p.next.Trees, trees))
	p.unused = slices.DeleteFunc(p.unused, func(name string) bool {
		if byPath[name] {
			work.note(fmt.Sprintf("left %s, which a tree names by its path", display(filepath.Join(s.vendorDir(), name))))
		}
		return byPath[name]
	})
	return nil
}

// keeps reports whether l serves all that an earlier pin did, unchanged.
func (l *lock) keeps(old *pin) bool {
	p := l.find(old.identity)
	return p != nil && p.Folder == old.Folder && slices.Equal(p.Paths, old.Paths)
}

func (s *store) changesTo(next *lock, packed map[*pin]content) []string {
	var changes []string
	for _, p := range next.Remotes {
		switch old := s.lock.find(p.identity); {
		case old == nil:
			changes = append(changes, "added "+p.String()+p.version(" at "))
		case old.version("") != p.version(""):
			changes = append(changes, "moved "+p.String()+old.version(" from ")+p.version(" to "))
		case !maps.Equal(old.Files, p.Files) || !maps.Equal(old.Links, p.Links) || !slices.Equal(old.Paths, p.Paths):
			changes = append(changes, "changed the files of "+p.String())
		case packed[p].files != nil:
			if err := s.verify(old); err != nil {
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
	case p.Tag != "":
		return prefix + p.Tag + " (" + p.Commit[:12] + ")"
	case p.Commit != "":
		return prefix + p.Commit[:12]
	case p.ChartVersion != "":
		return prefix + p.ChartVersion
	}
	return ""
}

// checkTidy fails if vendoring would change or remove anything.
func (s *store) checkTidy(changes, unused []string) error {
	var problems []error
	for _, change := range changes {
		problems = append(problems, diag.Errorf(source.Pos{}, "%s is out of date: vendoring would have %s", display(s.lockFile()), change).
			Hint("run `kply vendor`"))
	}
	for _, name := range unused {
		if s.pinIn(name) != nil {
			continue // A change tells of it.
		}
		stray := filepath.Join(s.vendorDir(), name)
		problems = append(problems, diag.Errorf(source.Pos{}, "%s is not in %s", display(stray), LockName).Hint("run `kply vendor`"))
	}
	return errors.Join(problems...)
}
