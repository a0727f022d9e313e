package build

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// layer is what a kustomization and its components have gathered. Once it is in
// the cache of bases, it is only read.
type layer struct {
	objects *resmap.ResMap
	// specs is nil until there are any.
	specs  *settings.FieldSpecs
	vars   []settings.Var
	copies nameCopies
	schema schemaChoice
	report *diag.Reporter
	reads  *reads.Log
	// remotes served the build that asked for this base first.
	remotes *remote.Resolver
	err     error

	// merged tells that a strategic merge patch has been applied.
	merged bool
	// depth is the length of the longest chain of kustomizations below.
	depth int
	// components counts how often one was applied.
	components int
	// inclusions counts the bases below, once for every way to each.
	inclusions int
}

// inherited is all that a base takes from the kustomizations above it.
type inherited struct {
	metadata metadata
	// origin is the base's own, and is set only if metadata is on.
	origin origin
	schema schemaChoice
	crds   *crdSet
	// helmNamespace is the nearest namespace above, and is set only if Helm is allowed.
	helmNamespace string
}

type baseKey struct {
	path string
	// lock is set only on a second build of the folder, under another lock than the first.
	lock string
	inherited
}

// base builds a folder on its own, unless that has been done.
func (b *Builder) base(ctx context.Context, dir *loader.Dir, from inherited) *layer {
	build := func() (*layer, bool) {
		l := b.newLayer(from)
		l.reads, l.remotes = dir.Log(), dir.Remotes()
		l.err = (&job{Builder: b, layer: l, inherited: from, dir: dir}).run(ctx)
		return l, ctx.Err() == nil
	}
	if l := b.bases.Get(baseKey{dir.Path(), "", from}, build); l.remotes.Interchangeable(dir.Remotes()) {
		return l
	}
	return b.bases.Get(baseKey{dir.Path(), cmp.Or(dir.Remotes().Lock(), "none"), from}, build)
}

func (b *Builder) newLayer(from inherited) *layer {
	l := &layer{copies: nameCopies{}, schema: from.schema, report: b.newReport()}
	l.objects = resmap.New(resmap.Context{Schema: from.crds.over(from.schema.custom), Report: l.report, Trace: b.options.Trace})
	return l
}

// absorb adds a finished base.
func (l *layer) absorb(base *layer, step resource.Step) error {
	l.merged, l.depth = l.merged || base.merged, max(l.depth, base.depth)
	if l.inclusions += 1 + base.inclusions; l.inclusions > MaxInclusions {
		return diag.Errorf(step.At, "bases are included more than %d times, counting every way to each", MaxInclusions)
	}
	maps.Copy(l.copies, base.copies)
	return errors.Join(l.objects.AppendAll(step, base.objects), l.addSpecs(base.specs), l.addVars(base.vars))
}

func (l *layer) addSpecs(specs *settings.FieldSpecs) error {
	merged, err := fieldspec.Merge(l.specs, specs)
	if err == nil {
		l.specs = merged
	}
	return err
}

func (l *layer) addVars(vars []settings.Var) error {
	if len(vars) == 0 {
		return nil
	}
	known := make(map[string]settings.Var, len(l.vars))
	for _, v := range l.vars {
		known[v.Name.Value] = v
	}
	var errs []error
	for _, v := range vars {
		if first, ok := known[v.Name.Value]; ok {
			errs = append(errs, diag.Errorf(v.At, "var %s is declared twice", v.Name.Value).Also(first.At, "it is first declared here"))
			continue
		}
		known[v.Name.Value], l.vars = v, append(l.vars, v)
	}
	return errors.Join(errs...)
}
