package transformers

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/link"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

const namePath = "metadata/name"

// Prefix puts text before the fields that specs lead to.
func Prefix(text settings.Text, specs []settings.FieldSpec) Transformer {
	return affix(resource.Step{Action: "namePrefix", At: text.At}, text.Value, "", specs)
}

// Suffix puts text after the fields that specs lead to.
func Suffix(text settings.Text, specs []settings.FieldSpec) Transformer {
	return affix(resource.Step{Action: "nameSuffix", At: text.At}, "", text.Value, specs)
}

func affix(step resource.Step, prefix, suffix string, specs []settings.FieldSpec) Transformer {
	addAffix := func(field *yaml.Node) (*yaml.Node, error) {
		return overwrite(field, step.At.Or(source.Of(field)), "", prefix+field.Value+suffix)
	}
	return func(m *resmap.ResMap) error {
		edit := fieldspec.Edit{Create: yaml.ScalarNode, At: step.At, Report: m.Report}
		return editEach(m, step, func(r *resource.Resource) (*resource.Resource, error) {
			original := originalKindsOf(r)
			if keepsName(original) {
				return r, nil
			}
			for i := range specs {
				spec := &specs[i]
				if !spec.Has(original) {
					continue
				}
				if spec.Path == namePath && prefix+suffix != "" {
					r = r.Remembered(m.Namespace(r.Id()), prefix, suffix)
				}
				edit.Field = link.Set(r.Links()).InTurn(addAffix)
				root, err := edit.ApplyAll(r.Node(), kindsOf(r.Id()), specs[i:i+1])
				if err != nil {
					return nil, err
				}
				r = r.Overwritten(root, m.Report)
			}
			return r, nil
		})
	}
}

// keepsName reports whether a kind's name has a meaning that an affix would break.
func keepsName(k settings.Kinds) bool {
	return k.Kind == "Namespace" || k.Kind == "CustomResourceDefinition" || k.Kind == "APIService" && k.Group == "apiregistration.k8s.io"
}
