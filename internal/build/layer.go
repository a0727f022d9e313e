package build

import (
	"context"
	"errors"
	"maps"

	"github.com/kply/kply/internal/build/helm"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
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
	charts []helm.Outcome
	schemas
	report *diag.Reporter
	err    error

	// used is how far the steps so far have got with the built-in schema.
	used builtinUse
	// components counts how often one was applied.
	components int
}

type baseKey struct {
	loaded *loaded
	schemas
}

// base applies a kustomization to a new layer, unless that has been done.
func (b *Builder) base(ctx context.Context, kustomization *loaded, from schemas) *layer {
	apply := func(ctx context.Context) *layer {
		l := b.newLayer(ctx, from)
		l.err = (&job{b, l, kustomization}).run(ctx)
		return l
	}
	if kustomization.runsPrograms {
		return apply(ctx)
	}
	return b.bases.Get(ctx, baseKey{kustomization, from}, apply)
}

func (b *Builder) newLayer(ctx context.Context, from schemas) *layer {
	l := &layer{copies: nameCopies{}, schemas: from, report: b.newReport(ctx)}
	l.objects = resmap.New(resmap.Context{Schema: from.crds.over(from.schema.custom), Report: l.report, Trace: b.options.Trace})
	return l
}

// absorb adds a finished base.
func (l *layer) absorb(base *layer, step resource.Step) error {
	l.charts = append(l.charts, base.charts...)
	l.report.Join(base.report)
	if base.err != nil {
		return diag.Via(step.At, base.err)
	}
	if base.schema.chosen {
		l.setSchema(base.schema)
	}
	l.used = max(l.used, base.used)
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
		known[v.Name.Value] = v
		l.vars = append(l.vars, v)
	}
	return errors.Join(errs...)
}
