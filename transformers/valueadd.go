package transformers

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldpath"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// ValueAdd writes a value into fields, or into the file paths that they hold.
func ValueAdd(value settings.Text, targets []settings.ValueAddTarget) (Transformer, error) {
	if len(targets) == 0 {
		return nil, diag.Errorf(value.At, "ValueAddTransformer needs targets")
	}
	for _, target := range targets {
		if target.FieldPath.Value == "" {
			return nil, diag.Errorf(target.At, "the target needs a fieldPath")
		}
		if target.FilePathPosition.Value < 0 {
			return nil, diag.Errorf(target.FilePathPosition.At, "filePathPosition cannot be negative")
		}
	}
	return func(m *resmap.ResMap) error {
		for _, target := range targets {
			if err := addValue(m, value, target); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func addValue(m *resmap.ResMap, value settings.Text, target settings.ValueAddTarget) error {
	selector := target.Selector
	if selector == nil {
		selector = &settings.Selector{At: target.At}
	}
	slots, err := selectTargets(m, selector)
	if err != nil {
		return err
	}
	edit := func(r *resource.Resource) (*resource.Resource, error) {
		root, err := fieldpath.Split(target.FieldPath.Value, "/").Set(r.Node(), value.At, func(field *yaml.Node) (*yaml.Node, error) {
			return overwrite(field, value.At, "", withPathPart(field.Value, value.Value, int(target.FilePathPosition.Value)))
		})
		if err != nil {
			return nil, err
		}
		return r.Overwritten(root, m.Report), nil
	}
	if target.FieldPath.Value == namespacePath {
		mover := newMover(value, false, subjectsNamedDefault, nil)
		edit = func(r *resource.Resource) (*resource.Resource, error) { return mover.move(m, r) }
	}
	step := resource.Step{Action: "ValueAddTransformer", At: target.FieldPath.At}
	for _, slot := range slots {
		edited, err := edit(m.At(slot))
		if err != nil {
			return failedOn(m.At(slot), step, err)
		}
		m.Set(slot, step, edited)
	}
	return nil
}

// withPathPart makes part the nth element of a file path, counting from 1.
// Position 0 replaces the whole path.
func withPathPart(filePath, part string, position int) string {
	if position == 0 {
		return part
	}
	relative, absolute := strings.CutPrefix(filePath, "/")
	parts := strings.Split(relative, "/")
	joined := path.Join(slices.Insert(parts, min(position-1, len(parts)), part)...)
	if absolute {
		return "/" + joined
	}
	return joined
}
