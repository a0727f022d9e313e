package helm

import (
	"errors"
	"slices"

	"github.com/kply/kply/internal/helm/jsonschema"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// A SchemaGap is a part of a values schema that lies at a URL, and was not at hand. The values that it describes were not checked.
type SchemaGap struct {
	// At is the schema that refers to it.
	At  source.Pos
	URL string
	// Err is that of Loader.FetchSchema, if there is one.
	Err error
}

// Validate checks some values, merged over the defaults, against the schemas of the chart and of the subcharts that are on.
func (c *Chart) Validate(supplied values.Map) ([]SchemaGap, error) {
	merged := supplied.Plain(nil)
	root, err := c.assemble(merged, nil)
	if err != nil {
		return nil, err
	}
	return root.validate(merged, []*values.Value{{Data: supplied}}, nil)
}

// validate checks the values of m, which lie at path. written holds the maps from which they were merged, strongest first.
func (m *member) validate(merged map[string]any, written []*values.Value, path []string) ([]SchemaGap, error) {
	written = append(slices.Clip(written), &values.Value{Data: m.defaults})
	verdict, err := m.judge(merged)
	errs := []error{err}
	for _, violation := range verdict.Violations {
		errs = append(errs, m.explain(violation, written, path))
	}
	var gaps []SchemaGap
	for _, gap := range verdict.Gaps {
		gaps = append(gaps, SchemaGap{m.schemaAt, gap.URL, gap.Err})
	}
	for _, each := range m.members {
		own, _ := merged[each.name].(map[string]any)
		var inherited []*values.Value
		for _, globals := range childOfEach(written, globalKey) {
			inherited = append(inherited, &values.Value{Data: values.Map{globalKey: globals}})
		}
		more, err := each.validate(own, append(inherited, childOfEach(written, each.name)...), append(slices.Clip(path), each.name))
		gaps = append(gaps, more...)
		errs = append(errs, err)
	}
	return gaps, errors.Join(errs...)
}

func (m *member) judge(merged map[string]any) (jsonschema.Verdict, error) {
	if m.schema == nil {
		return jsonschema.Verdict{}, nil
	}
	var verdict jsonschema.Verdict
	schema, err := m.schema()
	if err == nil {
		verdict, err = schema.Validate(merged)
	}
	if err != nil {
		return verdict, diag.Errorf(m.schemaAt, "cannot use the values schema of %s: %w", m.name, err)
	}
	return verdict, nil
}

// childOfEach returns the values under a key, of those that have one.
func childOfEach(parents []*values.Value, key string) []*values.Value {
	var children []*values.Value
	for _, parent := range parents {
		if child := parent.Child(key); child != nil {
			children = append(children, child)
		}
	}
	return children
}

// explain places a violation at the value, or else at the nearest map around it.
func (m *member) explain(violation jsonschema.Violation, written []*values.Value, above []string) error {
	var at source.Pos
	isKeyHidden := false
	for _, key := range violation.Path {
		written = childOfEach(written, key)
		if written == nil {
			break
		}
		at = written[0].KeyAt.Or(written[0].At).AsSecretAs(written[0].At)
		isKeyHidden = written[0].KeyAt.IsSecret()
	}
	path := slices.Concat(above, violation.Path)
	hint := ""
	if violation.OfKey {
		last := &path[len(path)-1]
		hint = diag.DidYouMean(*last, violation.Known)
		if isKeyHidden {
			*last = diag.Hidden // It may be a value that has slipped.
		}
	}
	subject := "the values break"
	if len(path) > 0 {
		subject = "the value " + yamlpath.Of(path...).String() + " breaks"
	}
	problem := diag.Errorf(at, "%s the schema of the chart %s: %s", subject, m.name, violation.Message)
	return problem.Hint(hint).Also(m.schemaAt, "the schema is here")
}
