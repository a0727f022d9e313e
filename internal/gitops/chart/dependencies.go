package chart

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
)

// maxDependencies bounds how many are added to one chart.
const maxDependencies = 500

// withDependencies adds what the controller would. Neither adds the dependencies of a dependency.
// Even with an error it returns the chart, and has looked for all, so that one run names all that are not vendored.
func (f Finder) withDependencies(ctx context.Context, chart found) (*Chart, error) {
	whole := &Chart{Source: chart.source, Metadata: chart.metadata}
	if chart.folder == nil || len(chart.listed.wanted) == 0 {
		return whole, nil
	}
	wanted, dropped, err := f.toAdd(chart.listed)
	if len(wanted) > maxDependencies {
		err = diag.Errorf(wanted[maxDependencies].name.At, "the chart lacks more than %d dependencies", maxDependencies)
	}
	if err != nil {
		return whole, diag.Via(chart.at, err)
	}

	held := slices.DeleteFunc(slices.Clone(chart.listed.held), func(s subchart) bool { return slices.Contains(dropped, s.archive) })
	var added []helm.Source
	var errs []error
	for _, d := range wanted {
		sub, err := f.dependency(ctx, d, chart)
		errs = append(errs, err)
		if errors.Is(err, budget.ErrExceeded) || errors.Is(err, chartfiles.ErrTooLarge) {
			break
		}
		if err == nil {
			added = append(added, sub.source)
			held = append(held, subchart{Metadata: sub.metadata})
		}
	}
	if err := errors.Join(errs...); err != nil {
		return whole, diag.Via(chart.at, err)
	}
	f.warnStale(requirements{wanted: chart.listed.wanted, lockAt: chart.listed.lockAt, held: held})
	if len(added) > 0 {
		whole.Source = f.Run.Charts().Assemble(chart.source, dropped, added)
	}
	return whole, nil
}

// toAdd returns the dependencies that are to be found, and the archives that give way to them.
func (f Finder) toAdd(r requirements) (wanted []dependency, dropped []string, err error) {
	isMissing := func(d dependency) bool {
		_, isHeld := r.heldAs(d)
		return !isHeld
	}
	// Flux goes by the lock, whatever the chart lists, and adds only what is missing.
	if f.Rules == versions.Flux {
		return slices.DeleteFunc(r.pinned(), func(d dependency) bool { return !isMissing(d) }), nil, nil
	}
	// helm dependency build is run only if one is missing. It then replaces every archive.
	if !slices.ContainsFunc(r.wanted, isMissing) {
		return nil, nil, nil
	}
	if r.lockAt.Known() && !r.isInSync {
		return nil, nil, diag.Errorf(r.lockAt, "this lock was not made for the dependencies that the chart lists now").
			Also(r.wanted[0].name.At, "they are listed here").Hint(diag.RuleOf(diag.StaleDependency).Hint)
	}
	for _, d := range r.pinned() {
		held, isHeld := r.heldAs(d)
		isOutdated := held.archive != "" && d.repository.Value != "" && (isLocal(d) || !d.accepts(held.Version))
		if isOutdated {
			dropped = append(dropped, held.archive)
		}
		if isOutdated || !isHeld {
			wanted = append(wanted, d)
		}
	}
	return wanted, dropped, nil
}

func isLocal(d dependency) bool { return strings.HasPrefix(d.repository.Value, "file://") }

func (f Finder) dependency(ctx context.Context, d dependency, of found) (found, error) {
	switch {
	case d.repository.Value == "":
		return found{}, diag.Errorf(d.name.At, "the dependency %s has no repository, and is not in the folder charts", d.name.Value)
	case !isLocal(d):
		plain := f.PlainHTTP != nil && f.PlainHTTP(d.repository.Value)
		return f.published(ctx, Published{Repo: d.repository, Name: d.name, Version: d.version.Value, PlainHTTP: plain})
	}
	dir := strings.TrimPrefix(d.repository.Value, "file://")
	home, _ := of.tree.FromRoot(of.folder.Path())
	name := path.Join(home, dir)
	if path.IsAbs(dir) || name == ".." || strings.HasPrefix(name, "../") {
		return found{}, diag.Errorf(d.repository.At, "the dependency %s lies outside the source", d.name.Value)
	}
	local, err := f.inTree(ctx, of.tree, settings.Text{Value: name, At: d.repository.At})
	switch {
	case err != nil:
		return local, err
	case d.version.Value == "":
		return local, diag.Errorf(d.name.At, "expected a version, or a range of them, for the dependency %s", d.name.Value)
	case !d.accepts(local.metadata.Version):
		return local, diag.Errorf(d.version.At,
			"the dependency %s has version %s, and not %s", d.name.Value, local.metadata.Version, d.version.Value).
			Hint("correct the version here, and if the chart has a lock run helm dependency update")
	}
	return local, nil
}

// warnStale warns of each dependency that the release gets in another version than the chart lists, or not at all.
func (f Finder) warnStale(r requirements) {
	for _, d := range r.wanted {
		switch held, isHeld := r.heldAs(d); {
		case !isHeld && f.Rules == versions.Flux:
			f.Run.Report.Warn(diag.StaleDependency, d.name.At, "%s is not in the lock", d.name.Value).
				Also(r.lockAt, "Flux goes by this lock")
		case isHeld && !d.accepts(held.Version):
			f.Run.Report.Warn(diag.StaleDependency, d.version.At, "it gets version %s of %s", held.Version, d.name.Value)
		}
	}
}
