// Package check finds the mistakes in a repository. It runs a table of analyzers over an
// Evaluation: on each folder that no other includes, on each unit and cluster, and on the whole.
package check

import (
	"github.com/kply/kply/internal/support/source"

	"context"
	"errors"
	"maps"
	"slices"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
)

// ErrNothing is the error for a folder that has no kustomization and no cluster.
var ErrNothing = errors.New("there is no kustomization and no entry to check")

// Options configures a check.
type Options struct {
	// AllowPartial makes a note of each unit that only lacks an input.
	AllowPartial bool
}

// Result is what a check has found.
type Result struct {
	// Findings holds each once, with the builds and units that it reaches, by file and line.
	Findings []diag.Diagnostic
	// Builds and Units name what was checked, and NotChecked what could not be built or rendered.
	Builds, Units, NotChecked []string
	// Ignored counts the findings that were silenced, and Old those that the revision has too.
	Ignored, Old int
}

// Check checks one state of a repository. A mistake is a finding: it fails only if it cannot check.
func Check(ctx context.Context, e *workspace.Evaluation, options Options) (*Result, error) {
	now, err := newRun(e, options)
	if err != nil {
		return nil, err
	}
	return now.checkAll(ctx, newShared)
}

// checkAll asks for a shared for each cluster, and for one for the folders.
func (r *run) checkAll(ctx context.Context, nextShared func() *shared) (*Result, error) {
	e := r.evaluation
	for _, cluster := range e.Scope.Clusters {
		r.checkCluster(ctx, ViewOfCluster(ctx, e, e.Render(ctx, cluster)), nil, nextShared())
		e.Release(cluster)
	}
	dirs, err := r.findFolders(ctx)
	if err != nil {
		return nil, err
	}
	r.checkFolders(ctx, dirs, nextShared())
	r.checkRepository(ctx)

	var sorted []namedFindings
	for _, o := range r.outcomes {
		sorted = append(sorted, namedFindings{o.name, e.Sort(o.findings)})
	}
	return r.conclude(ctx, sorted)
}

// Change is Check, without the findings that the revision has too.
func Change(ctx context.Context, change *workspace.Change, options Options) (*Result, error) {
	now, err := newRun(change.After, options)
	if err != nil {
		return nil, err
	}
	now.change = change
	then, err := newRun(change.Before, options)
	if err != nil {
		// Schemas that were unusable then refused nothing that can be compared.
		then = &run{Options: options, evaluation: change.Before, validator: now.validator}
	}

	for _, cluster := range change.Clusters {
		before, after := change.Render(ctx, cluster)
		common := newShared()
		// A cluster that has lost its last unit is deleted, and not faulty.
		isDeleted := after == nil || after.IsEmpty() && before != nil && !before.IsEmpty()
		var earlier *View
		if before != nil {
			earlier = ViewOfCluster(ctx, change.Before, before)
		}
		if !isDeleted {
			now.checkCluster(ctx, ViewOfCluster(ctx, change.After, after), earlier, common)
			now.addGuesses(ctx, after)
		}
		if earlier != nil {
			then.checkCluster(ctx, earlier, nil, common)
		}
		change.Release(cluster)
	}

	dirs, err := now.findFolders(ctx)
	if err != nil {
		return nil, err
	}
	common := newShared()
	now.checkFolders(ctx, dirs, common)
	now.checkRepository(ctx)
	if now.hasFindings() {
		oldDirs, _ := then.findFolders(ctx) // What could not be searched then excuses nothing.
		then.checkFolders(ctx, oldDirs, common)
		then.checkRepository(ctx)
	}
	return now.conclude(ctx, newSince(change, now, then))
}

func (r *run) conclude(ctx context.Context, sorted []namedFindings) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result := &Result{}
	notChecked := map[string]bool{}
	for _, name := range r.unseen {
		notChecked[name] = true
	}
	for _, o := range r.outcomes {
		switch {
		case o.state == "":
		case o.state != workspace.StateRendered:
			notChecked[o.name] = true
		case o.kind == workspace.Folder:
			result.Builds = append(result.Builds, o.name)
		case o.kind == workspace.Unit:
			result.Units = append(result.Units, o.name)
		}
	}
	if len(result.Builds)+len(result.Units) == 0 && !r.hasFindings() {
		return nil, r.nothingToCheck(ctx)
	}
	result.NotChecked = slices.Sorted(maps.Keys(notChecked))

	shown := gather(sorted, func(f workspace.Findings) []diag.Diagnostic { return f.New })
	old := gather(sorted, func(f workspace.Findings) []diag.Diagnostic { return f.Old })
	ignored := gather(sorted, func(f workspace.Findings) []diag.Diagnostic { return f.Ignored })
	result.Old = len(diag.Others(old, shown))
	result.Ignored = len(r.sumSkipped(ignored))
	result.Findings = diag.Policy{Strict: r.evaluation.Policy().Strict}.Apply(r.sumSkipped(shown))
	return result, nil
}

func (r *run) nothingToCheck(ctx context.Context) error {
	chart := r.evaluation.FirstChart(ctx)
	if chart == "" {
		return ErrNothing
	}
	problem := diag.Errorf(source.Pos{}, "%w", ErrNothing).Hint("a chart can be an entry, as in --entry " + chart)
	return diag.Resolve(new(source.Set), problem)
}
