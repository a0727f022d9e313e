// Package vendoring writes and checks locks and their vendor folders.
//
// A run walks the trees and clusters of one lock with a Resolver that records what they
// ask for (recorder.go), makes of that the next lock (plan.go), and writes it (write.go).
//
// The rules:
//   - The next lock has what the walks need, and nothing else. But while one of them fails, nothing is removed.
//   - A pin moves only on request.
//   - If a fetch fails, nothing is written.
package vendoring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/atomicfile"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/scratch"
)

// Vendor is what a run is told.
type Vendor struct {
	// Files is the working tree.
	Files *snapshot.Snapshot
	// Walk visits all that a build of tree would, asking r for each remote. It returns the absolute paths
	// of the files read, the links followed and the folders needed whole. Several may run at once.
	Walk func(ctx context.Context, tree string, r *remote.Resolver) (read []string, err error)
	// IsTree reports whether a folder has a kustomization, and FindTrees lists those at or under one, by absolute path.
	IsTree    func(dir string) bool
	FindTrees func(ctx context.Context, dir string) []string
	// Entries are the clusters that the user named.
	Entries []Entry
	// WalkEntry walks a cluster that the lock lists, and for which nothing was supplied.
	WalkEntry EntryWalk
	// Update moves the pins that the named trees and entries use.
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

// Run vendors the given trees, and the Entries. With neither, it takes the working
// folder, if that is a tree, and all that the nearest lock lists.
func (v Vendor) Run(ctx context.Context, trees []string) ([]Report, error) {
	groups, err := v.groupByLock(trees)
	if err != nil {
		return nil, err
	}
	fetcher := fetch.New()
	var reports []Report
	var errs []error
	for _, dir := range slices.Sorted(maps.Keys(groups)) {
		r := &run{Vendor: v, fetcher: fetcher, named: groups[dir], takesAll: v.Check || len(trees)+len(v.Entries) == 0}
		report, err := r.vendor(ctx, dir)
		errs = append(errs, r.unfinished...)
		if err != nil {
			return reports, errors.Join(append(errs, err)...)
		}
		if r.unfinished == nil || !v.Check {
			reports = append(reports, report)
		}
	}
	return reports, errors.Join(errs...)
}

// run is the work on one lock.
type run struct {
	Vendor
	fetcher *fetch.Fetcher
	store   *lock.Store
	// named is what the user has asked for, and others the rest of what the lock lists. With takesAll, that is named too.
	named, others roots
	takesAll      bool

	// unfinished tells of the units that may need more than the next lock has.
	unfinished []error
}

func (r *run) vendor(ctx context.Context, dir string) (_ Report, err error) {
	if !r.Check {
		release, err := atomicfile.Lock(ctx, filepath.Join(dir, lock.FileName))
		if err != nil {
			return Report{}, err
		}
		defer release()
	}
	// Another run may have written the lock while this one waited.
	r.store, err = lock.Open(r.Files.Edited(nil), dir)
	if err != nil {
		return Report{}, err
	}
	r.others = r.listedBesides(r.named)
	if r.takesAll {
		r.named = r.named.and(r.others)
		r.others = roots{}
	}

	supply := newSupply(r.store, r.fetcher)
	if !r.Check {
		temporary, remove, err := scratch.Dir(ctx, "", "kply-vendor-")
		if err != nil {
			return Report{}, err
		}
		defer remove()
		supply.scratch, err = diskpath.Real(temporary)
		if err != nil {
			return Report{}, err
		}
	}
	p, err := r.settledPlan(ctx, supply)
	r.unfinished = p.unfinished
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return Report{}, err
	}
	return r.carryOut(ctx, p)
}

func (r *run) carryOut(ctx context.Context, p *plan) (Report, error) {
	report := Report{Unwalked: p.unwalked}
	notes := p.notes
	var err error
	if len(p.next.Remotes) > 0 || r.store.Files.Exists(r.store.Dir, lock.FileName) {
		report.Lock = r.Files.Name(r.store.File())
		report.Remotes = len(p.next.Remotes)
		report.Changes = p.changes()
		if r.Check {
			err = p.checkDone(report.Changes)
		} else {
			w := writer{Store: r.store}
			err = w.write(ctx, p)
			notes = append(notes, w.notes...)
		}
		notes = append(notes, missingFromClones(ctx, r.store, p.next.Trees)...)
	}
	report.Notes = sortedSet(notes)
	return report, err
}

// name returns what messages call a path that starts at the folder of the lock.
func (r *run) name(path string) string { return r.Files.Name(filepath.Join(r.store.Dir, path)) }

func (r *run) errFetchFailed() error {
	return fmt.Errorf("wrote nothing to %s, because a fetch has failed", r.name(lock.FileName))
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
