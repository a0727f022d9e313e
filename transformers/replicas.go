package transformers

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Replicas sets the count of the objects that have or had a name.
func Replicas(entry settings.Replicas, specs []settings.FieldSpec) Transformer {
	step := resource.Step{Action: "replicas", At: entry.Count.At.Or(entry.At)}
	return func(m *resmap.ResMap) error {
		count := strconv.FormatInt(entry.Count.Value, 10)
		edit := fieldspec.Edit{Create: yaml.ScalarNode, At: step.At, Report: m.Report, Field: func(field *yaml.Node) (*yaml.Node, error) {
			const retyped = "the count of %s becomes a string, because the one that it replaces is in quotes"
			isQuoted := field.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
			if isQuoted && !m.Report.Keep(diag.ChangedType, step.At, retyped, entry.Name.Value) {
				return node.Scalar(step.At, node.TagInt, count), nil
			}
			return overwrite(field, step.At, node.TagInt, count)
		}}
		found := false
		for i, spec := range specs {
			for _, slot := range m.Matching(entry.Name.Value, func(id resource.ResId) bool {
				return id.Name == entry.Name.Value && spec.Has(kindsOf(id))
			}) {
				found = true
				r := m.At(slot)
				root, err := edit.ApplyAll(r.Node(), kindsOf(r.Id()), specs[i:i+1])
				if err != nil {
					return failedOn(r, step, err)
				}
				m.Set(slot, step, r.Overwritten(root, m.Report))
			}
		}
		if found {
			return nil
		}
		problem := noTargetf(entry.Name.At.Or(entry.At), "no object with replicas is named %q", entry.Name.Value)
		return m.Suggest(problem.Hint("replicas applies to: "+kindNames(specs)), resource.ResId{Name: entry.Name.Value})
	}
}

func kindNames(specs []settings.FieldSpec) string {
	var kinds []string
	for _, spec := range specs {
		kinds = append(kinds, spec.Kind)
	}
	slices.Sort(kinds)
	return strings.Join(slices.Compact(kinds), ", ")
}
