package build

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/transformers"
)

// transformer edits objects, and stamps its origin on them if it has one.
type transformer struct {
	run    func(context.Context, *resmap.ResMap) error
	origin *origin
}

// builtin returns a transformer that runs no other program.
func builtin(run transformers.Transformer, o *origin) transformer {
	return transformer{func(_ context.Context, m *resmap.ResMap) error { return run(m) }, o}
}

// transform runs the transformers of the kustomization.
func (j *job) transform(ctx context.Context) error {
	steps, err := j.builtinTransformers()
	plugins, pluginsErr := j.loaded.transformerPlugins.under(ctx, j.layer)
	if err := errors.Join(err, pluginsErr); err != nil {
		return err
	}
	maps.Copy(j.copies, j.loaded.copies)
	var missed []error
	for _, step := range append(steps, plugins...) {
		if err := cmp.Or(ctx.Err(), j.objects.Err()); err != nil {
			return err
		}
		if err := step.run(ctx, j.objects); errors.Is(err, transformers.ErrNoTarget) {
			missed = append(missed, err)
		} else if err != nil {
			return errors.Join(append(missed, err)...)
		}
		if j.objects.HasMerged {
			j.used = builtinMergedWith
		}
		if step.origin != nil {
			j.stamp(step.origin)
		}
	}
	return errors.Join(missed...)
}

// builtinTransformers lists those that the fields of a kustomization stand for, in the order in which they run.
func (j *job) builtinTransformers() (steps []transformer, err error) {
	k := j.loaded.k
	patches := j.loaded.patches
	specs := j.specs
	// kind is the name of the builtin plugin that does the same.
	add := func(kind string, runs ...transformers.Transformer) {
		for _, run := range runs {
			if run != nil {
				steps = append(steps, builtin(run, j.loaded.builtinOrigin(kind)))
			}
		}
	}
	add("PatchStrategicMergeTransformer", patches.strategicMerge)
	add("PatchTransformer", patches.entries...)
	if k.Namespace.Value != "" {
		var run transformers.Transformer
		run, err = transformers.Namespace(k.Namespace, settings.NamespaceOptions{}, specs.Namespace)
		add("NamespaceTransformer", run)
	}
	if k.NamePrefix.Value != "" {
		add("PrefixTransformer", transformers.Prefix(k.NamePrefix, specs.NamePrefix))
	}
	if k.NameSuffix.Value != "" {
		add("SuffixTransformer", transformers.Suffix(k.NameSuffix, specs.NameSuffix))
	}
	for _, entry := range k.Labels {
		labelSpecs, specsErr := fieldspec.OfLabels(entry, specs)
		err = errors.Join(err, diag.At(entry.At, specsErr))
		add("LabelTransformer", transformers.Labels(entry.Pairs, labelSpecs))
	}
	if len(k.Labels)+len(k.CommonLabels) > 0 {
		add("LabelTransformer", transformers.Labels(k.CommonLabels, specs.CommonLabels))
	}
	if len(k.CommonAnnotations) > 0 {
		add("AnnotationsTransformer", transformers.Annotations(k.CommonAnnotations, specs.CommonAnnotations))
	}
	add("PatchJson6902Transformer", patches.json6902...)
	for _, entry := range k.Replicas {
		add("ReplicaCountTransformer", transformers.Replicas(entry, specs.Replicas))
	}
	for entries := range j.loaded.imageBatches() {
		add("ImageTagTransformer", transformers.Images(entries, specs.Images))
	}
	add("ReplacementTransformer", patches.replacements)
	return steps, err
}

// imageBatches puts all entries in one pass, unless each must leave its own stamp.
func (l *loaded) imageBatches() iter.Seq[[]settings.Image] {
	if l.inherited.metadata.on {
		return slices.Chunk(l.k.Images, 1)
	}
	return slices.Chunk(l.k.Images, max(len(l.k.Images), 1))
}
