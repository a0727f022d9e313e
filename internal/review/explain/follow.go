package explain

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// follow returns the thread that a path leads to from t, which s describes. If
// the path gets lost, it returns the thread where, and the steps that are left.
func (h *History) follow(t thread, s *apischema.Schema, path yamlpath.Path) (end thread, left yamlpath.Path) {
	if len(path) == 0 {
		return t, nil
	}
	end, left = t, path
	if next, schema := h.step(t, s, path[0]); next != nil {
		end, left = h.follow(next, schema, path[1:])
		if len(left) == 0 {
			return end, nil
		}
	}
	// The API server prints a key with dots without brackets, and so do people.
	for steps := len(path); steps > 1; steps-- {
		key := path[:steps].String()
		isPlain := strings.HasPrefix(key, path[0].Key+".") && strings.Count(key, ".") == steps-1
		if isPlain && slices.ContainsFunc(t, func(then state) bool { return h.finder.Get(then.node, key) != nil }) {
			schema, _ := s.Field(key)
			return h.follow(h.field(t, key), schema, path[steps:])
		}
	}
	return end, left
}

// step reads one step in the latest state where it leads somewhere.
func (h *History) step(t thread, s *apischema.Schema, step yamlpath.Step) (thread, *apischema.Schema) {
	for i, state := range slices.Backward(t) {
		index := -1
		switch {
		case len(step.Selector) > 0:
			index = h.finder.Item(state.node, step.Selector, s.DefaultKeys()...)
		case node.IsList(state.node):
			index = step.Index(state.node)
		case h.lookup(state.node, step.Key) != nil:
			field, _ := s.Field(step.Key)
			return h.field(t, step.Key), field
		}
		if index >= 0 {
			return h.item(t, i, index), s.Item()
		}
	}
	return nil, nil
}

// lost is the error for a path that leads to t, and no further with its next step.
func (h *History) lost(t thread, reached yamlpath.Path, next yamlpath.Step) error {
	var choices []string
	for _, state := range t {
		for key := range node.Entries(state.node) {
			choices = append(choices, yamlpath.Step{Key: key.Value}.String())
		}
		for i, item := range apiobject.ListAt(state.shown) {
			if name := apiobject.Text(item, "name"); name != "" {
				choices = append(choices, yamlpath.Path{}.Item(i, yamlpath.Field{Key: "name", Value: name}).String())
			}
		}
	}
	hint := diag.DidYouMean(next.String(), choices)
	if len(reached) > 0 {
		hint = strings.TrimSuffix(reached.String()+" has no "+next.String()+"; "+hint, "; ")
	}
	return diag.Errorf(source.Pos{}, "%s has never had a field %s", h.id, append(slices.Clip(reached), next)).Hint(hint)
}
