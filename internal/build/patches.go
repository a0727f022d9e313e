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
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

// patches holds the transformers of a kustomization's own fields that may read files.
type patches struct {
	// strategicMerge and replacements are nil if the field is empty.
	strategicMerge, replacements transformers.Transformer
	entries, json6902            []transformers.Transformer
}

func (l *loading) loadPatches(ctx context.Context) error {
	var errs []error
	check := func(run transformers.Transformer, err error) transformers.Transformer {
		errs = append(errs, err)
		return run
	}
	if len(l.k.PatchesStrategicMerge) > 0 {
		l.patches.strategicMerge = check(l.strategicMerge(ctx, l.k.PatchesStrategicMerge))
	}
	for _, entry := range l.k.Patches {
		l.patches.entries = append(l.patches.entries, check(l.patch(ctx, entry)))
	}
	for _, entry := range l.k.PatchesJSON6902 {
		l.patches.json6902 = append(l.patches.json6902, check(l.json6902(ctx, entry)))
	}
	if len(l.k.Replacements) > 0 {
		l.patches.replacements = check(l.replacements(ctx, l.k.Replacements))
	}
	return errors.Join(errs...)
}

// patch configures an entry of patches.
func (l *loading) patch(ctx context.Context, entry settings.Patch) (transformers.Transformer, error) {
	entry.Patch = trimmed(entry.Patch)
	patch, err := l.dir.Patch(ctx, entry, l.report)
	l.written.addPatches(entry, patch.Operations, patch.Merges)
	if err != nil {
		return nil, err
	}
	return transformers.Patch(entry, patch)
}

// trimmed drops the blanks around an inline patch, as kustomize does: a block
// at its very end loses its last newline.
func trimmed(text settings.Text) settings.Text {
	value := strings.TrimSpace(text.Value)
	if text.Style == yaml.LiteralStyle {
		before, _, _ := strings.Cut(text.Value, value)
		text.At = text.At.Below(strings.Count(before, "\n"))
	}
	text.Value = value
	return text
}

// json6902 configures an entry of patchesJson6902.
func (l *loading) json6902(ctx context.Context, entry settings.Patch) (transformers.Transformer, error) {
	patch, err := l.dir.Patch(ctx, entry, l.report)
	l.written.addPatches(entry, patch.Operations, patch.Merges)
	switch {
	case err != nil:
		return nil, err
	case len(patch.Merges) > 0:
		return nil, diag.Errorf(source.Of(patch.Merges[0].Node()),
			"expected a list of JSON patch operations, found a strategic merge patch").
			Also(entry.At, "list it under patches, not here")
	}
	return transformers.JSON6902(entry, patch.Operations, patch.IsJSON)
}

// strategicMerge configures patchesStrategicMerge, whose entries are paths or YAML.
func (l *loading) strategicMerge(ctx context.Context, entries []settings.Text) (transformers.Transformer, error) {
	var patches []*resource.Resource
	var errs []error
	for _, entry := range entries {
		more, ok, err := l.dir.Inline(entry, l.report)
		if !ok {
			more, err = l.dir.Resources(ctx, entry, l.report)
		}
		patches = append(patches, more...)
		errs = append(errs, err)
	}
	err := errors.Join(errs...)
	if err == nil && len(patches) == 0 {
		err = diag.Errorf(entries[0].At, "the strategic merge patches are all empty")
	}
	for _, patch := range patches {
		manifest.WarnRepeatedKeys(patch.Node(), l.report)
	}
	l.written.addPatches(settings.Patch{}, nil, patches)
	return transformers.StrategicMerge(patches), err
}
