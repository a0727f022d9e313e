package build

import (
	"context"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

// patch configures an entry of patches.
func (j *job) patch(ctx context.Context, entry settings.Patch) (transformers.Transformer, error) {
	entry.Patch = trimmed(entry.Patch)
	patch, err := j.dir.Patch(ctx, entry, j.report)
	switch {
	case err != nil:
		return nil, err
	case patch.Operations != nil:
		return transformers.JSONPatch(entry, patch.Operations, patch.IsJSON)
	}
	return j.merging(transformers.MergePatch(entry, patch.Merges)), nil
}

// trimmed drops the blanks around an inline patch, as kustomize does: a block
// at its very end loses its last newline.
func trimmed(text settings.Text) settings.Text {
	value := strings.TrimSpace(text.Value)
	if before, _, _ := strings.Cut(text.Value, value); text.Style == yaml.LiteralStyle {
		text.At = text.At.Below(strings.Count(before, "\n"))
	}
	text.Value = value
	return text
}

// json6902 configures an entry of patchesJson6902.
func (j *job) json6902(ctx context.Context, entry settings.Patch) (transformers.Transformer, error) {
	patch, err := j.dir.Patch(ctx, entry, j.report)
	switch {
	case err != nil:
		return nil, err
	case len(patch.Merges) > 0:
		return nil, diag.Errorf(source.Of(patch.Merges[0].Node()), "expected a list of JSON patch operations, found a strategic merge patch").
			Also(entry.At, "list it under patches, not here")
	}
	return transformers.JSON6902(entry, patch.Operations, patch.IsJSON)
}

// strategicMerge configures patchesStrategicMerge, whose entries are paths or YAML.
func (j *job) strategicMerge(ctx context.Context, entries []settings.Text) (transformers.Transformer, error) {
	var patches []*resource.Resource
	var errs []error
	for _, entry := range entries {
		more, ok, err := j.dir.Inline(entry, j.report)
		if !ok {
			more, err = j.dir.Resources(ctx, entry, j.report)
		}
		patches, errs = append(patches, more...), append(errs, err)
	}
	err := errors.Join(errs...)
	if err == nil && len(patches) == 0 {
		err = diag.Errorf(entries[0].At, "the strategic merge patches are all empty")
	}
	for _, patch := range patches {
		manifest.WarnRepeatedKeys(patch.Node(), j.report)
	}
	return j.merging(transformers.StrategicMerge(patches)), err
}

// merging notes, when a merge runs, that the schema has been put to use.
func (j *job) merging(merge transformers.Transformer) transformers.Transformer {
	return func(m *resmap.ResMap) error {
		j.merged = true
		return merge(m)
	}
}
