package build

import (
	"context"
	"errors"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/resource"
)

// loaded is an entry of resources: the objects of a file, or a base.
type loaded struct {
	objects []*resource.Resource
	base    *layer
	// from is what the base inherited, and reads what was read for it.
	from   inherited
	reads  *reads.Log
	report diag.Reporter
	err    error
}

// addResources adds files and bases to the layer.
func (j *job) addResources(ctx context.Context, written []settings.Text) error {
	entries := make([]settings.Text, 0, len(written))
	var errs []error
	for _, entry := range written {
		matches, err := j.dir.Glob(entry, j.report)
		entries, errs = append(entries, matches...), append(errs, err)
	}
	all := make([]loaded, len(entries))
	parallel.Each(len(entries), func(i int) { j.load(ctx, entries[i], j.handDown(entries[i]), &all[i]) })
	for i, entry := range entries {
		errs = append(errs, j.addLoaded(ctx, entry, &all[i]))
	}
	return errors.Join(errs...)
}

// load must not write to j, because entries are loaded in parallel.
func (j *job) load(ctx context.Context, entry settings.Text, from inherited, into *loaded) {
	*into = loaded{from: from}
	if !j.dir.IsFolder(ctx, entry) {
		into.objects, into.err = j.dir.Resources(ctx, entry, &into.report)
		return
	}
	dir, k, err := j.enter(ctx, entry, &into.report)
	if dir != nil {
		into.reads = dir.Log()
	}
	switch {
	case err != nil:
		into.err = err
	case k.IsComponent():
		into.err = diag.Errorf(entry.At, "%s is a Component, not a base", entry.Value).Hint("list it under components")
	default:
		into.base = j.base(ctx, dir, from)
		into.reads, into.err = into.base.reads, diag.Via(entry.At, into.base.err)
		into.report.Join(into.base.report)
	}
}

func (j *job) addLoaded(ctx context.Context, entry settings.Text, l *loaded) error {
	if l.base != nil {
		// The base was built on the guess that no entry before it bears on the schema.
		from := j.handDown(entry)
		if l.base.schema.chosen && !from.schema.chosen {
			from.schema.builtinUse = j.builtinUse()
		}
		if from != l.from {
			j.load(ctx, entry, from, l)
		}
	}
	j.report.Join(&l.report)
	if l.reads != nil {
		j.dir.Log().Include(l.reads)
	}
	step := resource.Step{Action: "resources", At: entry.At}
	switch {
	case l.err != nil:
		return l.err
	case l.base == nil:
		return j.objects.Append(step, j.readFrom(entry, l.objects)...)
	case l.base.schema.chosen:
		j.setSchema(l.base.schema)
	}
	return j.absorb(l.base, step)
}
