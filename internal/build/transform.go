package build

import (
	"context"
	"errors"
	"slices"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/transformers"
)

// transformer is a Transformer with the origin that it stamps on objects, if any.
type transformer struct {
	run    transformers.Transformer
	origin *origin
}

// transform configures all transformers of the kustomization, and then runs
// them. If the job has already failed, it only adds the faults of configuration.
func (j *job) transform(ctx context.Context, failure error) error {
	steps, err := j.builtinTransformers(ctx)
	plugins, pluginsErr := configure(ctx, j, j.k.Transformers, j.pluginTransformer)
	if err := errors.Join(failure, err, pluginsErr); err != nil {
		return err
	}
	var missed []error
	for _, step := range append(steps, plugins...) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := step.run(j.objects); errors.Is(err, transformers.ErrNoTarget) {
			missed = append(missed, err)
		} else if err != nil {
			return errors.Join(append(missed, err)...)
		}
		if step.origin != nil {
			j.stamp(step.origin)
		}
	}
	return errors.Join(missed...)
}

// pipeline collects the transformers that the fields of a kustomization stand for.
type pipeline struct {
	*job
	steps []transformer
	errs  []error
}

// add takes what a constructor returns. kind is the name of the builtin plugin that does the same.
func (p *pipeline) add(kind string) func(transformers.Transformer, error) {
	return func(run transformers.Transformer, err error) {
		p.steps, p.errs = append(p.steps, transformer{run, p.builtinOrigin(kind)}), append(p.errs, err)
	}
}

// builtinTransformers lists them in the order in which they run.
func (j *job) builtinTransformers(ctx context.Context) ([]transformer, error) {
	p, k, specs := pipeline{job: j}, j.k, j.specs
	if specs == nil {
		specs = fieldspec.Defaults()
	}
	if len(k.PatchesStrategicMerge) > 0 {
		p.add("PatchStrategicMergeTransformer")(j.strategicMerge(ctx, k.PatchesStrategicMerge))
	}
	for _, entry := range k.Patches {
		p.add("PatchTransformer")(j.patch(ctx, entry))
	}
	if k.Namespace.Value != "" {
		p.add("NamespaceTransformer")(transformers.Namespace(k.Namespace, settings.NamespaceOptions{}, specs.Namespace))
	}
	if k.NamePrefix.Value != "" {
		p.add("PrefixTransformer")(transformers.Prefix(k.NamePrefix, specs.NamePrefix), nil)
	}
	if k.NameSuffix.Value != "" {
		p.add("SuffixTransformer")(transformers.Suffix(k.NameSuffix, specs.NameSuffix), nil)
	}
	for _, entry := range k.Labels {
		labelSpecs, err := specsOfLabels(entry, specs)
		p.add("LabelTransformer")(transformers.Labels(entry.Pairs, labelSpecs), diag.At(entry.At, err))
	}
	if len(k.Labels)+len(k.CommonLabels) > 0 {
		p.add("LabelTransformer")(transformers.Labels(k.CommonLabels, specs.CommonLabels), nil)
	}
	if len(k.CommonAnnotations) > 0 {
		p.add("AnnotationsTransformer")(transformers.Annotations(k.CommonAnnotations, specs.CommonAnnotations), nil)
	}
	for _, entry := range k.PatchesJSON6902 {
		p.add("PatchJson6902Transformer")(j.json6902(ctx, entry))
	}
	for _, entry := range k.Replicas {
		p.add("ReplicaCountTransformer")(transformers.Replicas(entry, specs.Replicas), nil)
	}
	for _, entries := range j.imageBatches() {
		p.add("ImageTagTransformer")(transformers.Images(entries, specs.Images), nil)
	}
	if len(k.Replacements) > 0 {
		p.add("ReplacementTransformer")(j.replacements(ctx, k.Replacements))
	}
	return p.steps, errors.Join(p.errs...)
}

func specsOfLabels(entry settings.Labels, all *settings.FieldSpecs) ([]settings.FieldSpec, error) {
	own := []settings.FieldSpec{{Path: "metadata/labels", Create: true}}
	switch {
	case entry.IncludeSelectors:
		own = all.CommonLabels
	case entry.IncludeTemplates:
		own = slices.Concat(all.TemplateLabels, own)
	}
	return fieldspec.Add(entry.Fields, slices.Concat(all.Labels, own)...)
}

// imageBatches puts all entries in one pass, unless each must leave its own stamp.
func (j *job) imageBatches() [][]settings.Image {
	if j.inherited.metadata.on {
		return slices.Collect(slices.Chunk(j.k.Images, 1))
	}
	return slices.Collect(slices.Chunk(j.k.Images, max(len(j.k.Images), 1)))
}

func (j *job) replacements(ctx context.Context, entries []settings.ReplacementEntry) (transformers.Transformer, error) {
	var all []settings.Replacement
	var errs []error
	for _, entry := range entries {
		switch {
		case entry.Path.Value == "" && entry.Targets == nil:
			errs = append(errs, diag.Errorf(entry.At, "a replacement needs targets"))
		case entry.Path.Value == "":
			all = append(all, entry.Replacement)
		case entry.Source != nil || len(entry.Targets) > 0:
			errs = append(errs, diag.Errorf(entry.Path.At, "a replacement takes either a path, or a source and targets"))
		default:
			more, err := j.replacementsFile(ctx, entry.Path)
			all, errs = append(all, more...), append(errs, err)
		}
	}
	j.copies.add(all)
	return transformers.Replacements(all), errors.Join(errs...)
}

func (j *job) replacementsFile(ctx context.Context, path settings.Text) (all []settings.Replacement, err error) {
	root, err := j.dir.Tree(ctx, path, j.report)
	switch {
	case err != nil:
		return nil, err
	case node.IsMap(root):
		root = node.List(source.Of(root), root)
	case !node.IsList(root):
		return nil, diag.Errorf(source.Of(root).Or(path.At), "expected a replacement or a list of them in %s, found %s", path.Value, node.Describe(root))
	}
	err = settings.Into(&all, root, settings.AsReplacements, j.report)
	return all, err
}
