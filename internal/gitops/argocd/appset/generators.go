package appset

import (
	"context"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// kindsIn returns the kinds of generator that an entry of generators has: at least one.
func kindsIn(entry *yaml.Node) ([]string, error) {
	known := []string{"list", "clusters", "git", "scmProvider", "clusterDecisionResource", "pullRequest", "matrix", "merge", "plugin"}
	kinds := slices.DeleteFunc(slices.Clone(known), func(kind string) bool { return node.IsNull(node.Get(entry, kind)) })
	if len(kinds) > 0 {
		return kinds, nil
	}
	problem := diag.Errorf(source.Of(entry), "expected a generator, such as list, git or clusters")
	for _, key := range node.Keys(entry) {
		problem.Hint(diag.DidYouMean(key, known))
		if slices.Contains(known, key) {
			problem.Hint("write " + key + ": {} for one without options")
		}
	}
	return nil, problem
}

// generate returns the rows of one generator that pass its selector. The second
// generator of a matrix is first expanded with outer, a row of the first.
func (s *set) generate(ctx context.Context, entry *yaml.Node, kind string, outer parameters, depth int) ([]row, error) {
	filter, err := gitops.DecodeSelector(node.Get(entry, "selector"), s.run.Report)
	if err != nil {
		return nil, err
	}
	generator, err := s.templates.expandTree(node.Get(entry, kind), kind, outer)
	if err != nil {
		return nil, err
	}
	rows, err := s.rowsOf(ctx, kind, generator, depth)
	if err == nil {
		err = s.count(ctx, len(rows), len(rows))
	}
	if err != nil {
		return nil, diag.At(source.Of(generator), err)
	}
	if filter.IsEmpty() {
		return rows, nil
	}
	var selected []row
	for _, r := range rows {
		err := s.run.Report.Briefly(func(rep *diag.Reporter) error {
			flat, err := flatten(r, rep)
			if filter.Matches(flat) {
				selected = append(selected, r)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return selected, nil
}

// count takes note of new rows, of a generator that has so many by now.
func (s *set) count(ctx context.Context, added, total int) error {
	s.rowsMade += added
	switch {
	case total > maxRows:
		return diag.Errorf(source.Pos{}, "this generator makes more than %d rows", maxRows)
	case s.rowsMade > maxRowsMade:
		return diag.Errorf(source.Pos{}, "the generators make more than %d rows in all", maxRowsMade)
	}
	return context.Cause(ctx)
}

func (s *set) rowsOf(ctx context.Context, kind string, generator *yaml.Node, depth int) ([]row, error) {
	switch kind {
	case "list":
		return s.list(generator)
	case "clusters":
		return s.clusterRows(generator)
	case "git":
		return s.git(ctx, generator)
	case "matrix", "merge":
		return s.combine(ctx, kind, generator, depth)
	}
	return nil, gitops.Lackf(source.Of(generator), "the %s generator needs a network", kind).
		Hint("give the Applications that it makes as another entry; render, check and diff go on without it under --allow-partial")
}

func (s *set) list(generator *yaml.Node) ([]row, error) {
	spec, err := gitops.Decode[struct {
		Elements     []*yaml.Node
		ElementsYaml settings.Text
	}](generator, s.run.Report)
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, element := range spec.Elements {
		r, err := rowOf(element)
		if err == nil && !s.GoTemplate {
			err = flattenElement(element, r.parameters)
		}
		if err != nil {
			return nil, err
		}
		rows = append(rows, r)
	}
	if spec.ElementsYaml.Value == "" {
		return rows, nil
	}
	list, err := s.parse(spec.ElementsYaml)
	if err != nil {
		return nil, err
	}
	if list != nil && !node.IsList(list) {
		return nil, diag.Errorf(spec.ElementsYaml.At, "expected a list in elementsYaml, found %s", node.Describe(list))
	}
	more, err := rowsOf(node.Items(list))
	return append(rows, more...), err
}

// flattenElement holds an element to what the default syntax allows: strings, and a map of them under values.
func flattenElement(element *yaml.Node, p parameters) error {
	check := func(key, written *yaml.Node, value any) error {
		if _, ok := value.(string); ok {
			return nil
		}
		return diag.Errorf(source.Of(written), "expected a string for %s, found %s", key.Value, node.Describe(written)).
			Hint("put it in quotes, or set goTemplate")
	}
	for key, written := range node.Entries(element) {
		if key.Value != "values" {
			if err := check(key, written, p[key.Value]); err != nil {
				return err
			}
			continue
		}
		values, ok := p["values"].(map[string]any)
		delete(p, "values")
		if !ok {
			return diag.Errorf(source.Of(written), "expected a map for values, found %s", node.Describe(written))
		}
		for key, written := range node.Entries(written) {
			if err := check(key, written, values[key.Value]); err != nil {
				return err
			}
			p["values."+key.Value] = values[key.Value]
		}
	}
	return nil
}

// addValues adds the values of a generator, each expanded with the row as it was without them.
func (s *set) addValues(p parameters, values settings.Pairs) error {
	expanded := map[string]string{}
	for _, pair := range values {
		text, err := s.templates.expand(pair.Value, p)
		if err != nil {
			return err
		}
		expanded[pair.Key.Value] = text.Value
	}
	s.putStrings(p, "values", expanded)
	return nil
}

// putStrings adds a map that is not empty, whole for Go templates and otherwise under dotted keys.
func (s *set) putStrings(p parameters, name string, values map[string]string) {
	if s.GoTemplate && len(values) > 0 {
		p[name] = values
		return
	}
	for key, value := range values {
		p[name+"."+key] = value
	}
}
