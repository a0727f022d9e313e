package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/atomicfile"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/scratch"
)

// Vendor writes or checks locks and their vendor folders.
type Vendor struct {
	// Files is the working tree.
	Files *snapshot.Snapshot
	// Walk visits all that a build of tree would, asking r for each remote. It
	// returns the absolute paths of the files read, the links followed and the
	// folders needed whole.
	Walk func(ctx context.Context, tree string, r *Resolver) (read []string, err error)
	// IsTree reports whether a folder has a kustomization.
	IsTree func(dir string) bool
	// Entries are the clusters that the user named.
	Entries []Entry
	// WalkEntry walks a cluster that the lock lists, and for which nothing was supplied.
	WalkEntry EntryWalk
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

// roots are where walks start, named from the folder of their lock.
type roots struct {
	trees   []string
	entries []Entry
}

// Run vendors the given trees, and the Entries. With neither, it takes the working
// folder, if that is a tree, and all that the nearest lock lists.
func (v Vendor) Run(ctx context.Context, trees []string) ([]Report, error) {
	groups, err := v.groupByLock(trees)
	if err != nil {
		return nil, err
	}
	var reports []Report
	var unfinished []error
	for _, dir := range slices.Sorted(maps.Keys(groups)) {
		report, left, err := v.runUnder(ctx, dir, groups[dir], len(trees)+len(v.Entries) == 0)
		if unfinished = append(unfinished, left...); err != nil {
			return reports, errors.Join(append(unfinished, err)...)
		}
		if left == nil || !v.Check {
			reports = append(reports, report)
		}
	}
	return reports, errors.Join(unfinished...)
}

// groupByLock maps the folder of each lock to the named trees and entries under it.
func (v Vendor) groupByLock(trees []string) (map[string]roots, error) {
	here := v.Files.Home()
	if len(trees)+len(v.Entries) == 0 {
		if dir := v.Files.Nearest(here, LockName); dir != "" && !v.IsTree(here) {
			return map[string]roots{dir: {}}, nil
		}
		trees = []string{"."}
	}
	groups := map[string]roots{}
	for _, tree := range trees {
		dir := v.Files.Resolve(tree)
		if errors.Is(dir.Err, snapshot.ErrOutside) {
			return nil, fmt.Errorf("cannot vendor %s: %w", tree, dir.Err)
		}
		if !dir.IsDir() {
			return nil, fmt.Errorf("%s is not a folder", redact.Text(tree))
		}
		home := v.homeOfLock(dir.Path)
		inside, _ := diskpath.NameIn(home, dir.Path)
		if holds(VendorName, inside) {
			return nil, fmt.Errorf("%s is itself vendored", tree)
		}
		groups[home] = roots{trees: append(groups[home].trees, inside)}
	}
	for _, entry := range v.Entries {
		home, err := v.moveUnderLock(&entry)
		if err != nil {
			return nil, err
		}
		groups[home] = roots{groups[home].trees, append(groups[home].entries, entry)}
	}
	return groups, nil
}

// homeOfLock returns the folder of the lock for a tree. A new lock goes into the
// working folder, if the tree is under it, but not above the tree's repository.
func (v Vendor) homeOfLock(tree string) string {
	here := v.Files.Home()
	if dir := v.Files.Nearest(tree, LockName); dir != "" {
		return dir
	}
	if _, under := diskpath.NameIn(here, tree); !under || filepath.Dir(here) == here {
		return tree
	}
	if top := v.Files.Top(tree); len(top) > len(here) {
		return top
	}
	return here
}

func (v Vendor) runUnder(ctx context.Context, dir string, named roots, all bool) (_ Report, unfinished []error, err error) {
	if !v.Check {
		release, err := atomicfile.Lock(ctx, filepath.Join(dir, LockName))
		if err != nil {
			return Report{}, nil, err
		}
		defer release()
	}
	// Another run may have written the lock while this one waited.
	s, err := openStore(v.Files.Edited(nil), dir)
	if err != nil {
		return Report{}, nil, err
	}
	others := v.othersThan(named, s)
	if all || v.Check {
		named, others = roots{append(named.trees, others.trees...), append(named.entries, others.entries...)}, roots{}
	}
	work := newVendoring(s)
	if !v.Check {
		temporary, remove, err := scratch.Dir(ctx, "", "kply-vendor-")
		if err != nil {
			return Report{}, nil, err
		}
		defer remove()
		if work.scratch, err = diskpath.Real(temporary); err != nil {
			return Report{}, nil, err
		}
	}
	todo, err := v.settledPlan(ctx, work, named, others)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Report{}, nil, err
	}
	report := Report{Unwalked: todo.unwalked}
	if len(todo.next.Remotes) > 0 || exists(s.lockFile()) {
		report.Lock, report.Remotes, report.Changes = display(s.lockFile()), len(todo.next.Remotes), s.changesTo(todo.next, todo.contents)
		if v.Check {
			err = s.checkTidy(report.Changes, todo.unused)
		} else {
			err = s.commit(ctx, todo.next, todo.contents, todo.unused)
		}
		work.notes = slices.Concat(work.notes, s.notes, s.missingFromClones(ctx))
	}
	report.Notes = sortedSet(work.notes)
	return report, todo.unfinished, err
}

// othersThan returns the rest of what a lock lists, as far as it is still there.
func (v Vendor) othersThan(named roots, s *store) roots {
	others := roots{trees: slices.DeleteFunc(slices.Clone(s.lock.Trees), func(tree string) bool {
		return slices.Contains(named.trees, tree) || !v.IsTree(filepath.Join(s.dir, tree))
	})}
	for _, listed := range s.lock.Entries {
		isNamed := slices.ContainsFunc(named.entries, func(e Entry) bool { return slices.Equal(e.Paths, listed.Paths) })
		if isNamed || !slices.ContainsFunc(listed.Paths, func(path string) bool { return exists(filepath.Join(s.dir, path)) }) {
			continue
		}
		entry := Entry{Paths: listed.Paths, Supplied: listed.Supplied}
		if !entry.Supplied {
			entry.Walk = v.WalkEntry
		}
		others.entries = append(others.entries, entry)
	}
	return others
}
