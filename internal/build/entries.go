package build

import (
	"context"
	"errors"
	"path"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/resource"
)

// entry is a loaded item of resources or components: the objects of a file, or a folder.
type entry struct {
	name    settings.Text
	objects []*resource.Resource
	folder  *loaded
}

// awaitsBootstrap reports whether e is the empty file that flux bootstrap will fill. Patches for its objects are written beforehand.
func (e entry) awaitsBootstrap() bool {
	return e.folder == nil && len(e.objects) == 0 && path.Base(e.name.Value) == "gotk-components.yaml"
}

// attempt is an entry with all that came of loading it.
type attempt struct {
	entry
	// reads is what was read in its folder, if it has one.
	reads  *reads.Log
	report diag.Reporter
	err    error
}

// loadResources loads files, bases and the patterns that stand for them.
func (l *loading) loadResources(ctx context.Context, written []settings.Text) ([]entry, error) {
	names := make([]settings.Text, 0, len(written))
	var errs []error
	for _, name := range written {
		matches, err := l.dir.Glob(name, l.report)
		names = append(names, matches...)
		errs = append(errs, err)
	}
	entries, err := l.loadEntries(ctx, names, l.loadResource)
	return entries, errors.Join(append(errs, err)...)
}

// loadEntries returns those that loaded. It calls load in parallel, which so must not write to l.
func (l *loading) loadEntries(ctx context.Context, names []settings.Text, load func(context.Context, *attempt)) ([]entry, error) {
	l.prefetchEntries(ctx, names)
	attempts := make([]attempt, len(names))
	budget.Each(ctx, len(names), func(ctx context.Context, i int) {
		attempts[i] = attempt{entry: entry{name: names[i]}, report: *l.newReport(ctx)}
		load(ctx, &attempts[i])
	})
	entries := make([]entry, 0, len(names))
	var errs []error
	for i := range attempts {
		a := &attempts[i]
		l.report.Join(&a.report)
		if a.reads != nil {
			l.dir.Log().Include(a.reads)
		}
		if a.err != nil {
			errs = append(errs, a.err)
			continue
		}
		entries = append(entries, a.entry)
		if a.folder != nil {
			l.depth = max(l.depth, a.folder.depth)
			l.runsPrograms = l.runsPrograms || a.folder.runsPrograms
		}
	}
	return entries, errors.Join(errs...)
}

func (l *loading) loadResource(ctx context.Context, a *attempt) {
	if !l.dir.IsFolder(ctx, a.name) {
		a.objects, a.err = l.dir.Resources(ctx, a.name, &a.report)
		a.objects = l.readFrom(a.name, a.objects)
		return
	}
	if k := l.loadFolder(ctx, a); k != nil && k.IsComponent() {
		a.err = diag.Errorf(a.name.At, "%s is a Component, not a base", a.name.Value).Hint("list it under components")
	}
}

func (l *loading) loadComponent(ctx context.Context, a *attempt) {
	if k := l.loadFolder(ctx, a); k != nil && !k.IsComponent() {
		a.err = diag.Errorf(a.name.At, "%s is a Kustomization, not a Component", a.name.Value).
			Hint("list it under resources, or give it kind: Component and apiVersion: " + settings.VersionComponent)
	}
}

// loadFolder loads a base or a component, and returns its kustomization if that could be read.
func (l *loading) loadFolder(ctx context.Context, a *attempt) *settings.Kustomization {
	dir, err := l.dir.Enter(ctx, a.name)
	a.err = err
	if err != nil {
		return nil
	}
	a.reads = dir.Log()
	k, err := peek(ctx, dir, &a.report)
	a.err = diag.Via(a.name.At, err)
	if err != nil {
		return nil
	}
	if _, byURL := remoteurl.ParseRepo(a.name.Value); !l.graph.connect(l.vertex, dir.Path(), a.name.At, byURL) {
		a.err = diag.Errorf(a.name.At, "the kustomizations form a cycle: %s leads back to this one", a.name.Value)
		return nil
	}
	a.folder = l.load(ctx, dir, l.handDown(a.name))
	a.reads = a.folder.dir.Log()
	a.err = diag.Via(a.name.At, a.folder.err)
	a.report.Join(a.folder.report)
	return k
}
