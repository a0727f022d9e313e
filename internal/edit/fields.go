// These functions read and derive the maps of a kustomization whose keys are
// field names. kustomize ignores their case. Of several keys for one field it
// heeds the spelling that sorts last, and of those the one written last.
//
// As in package node, what changes nothing returns the node that it was given.

package edit

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

func newText(text string) *yaml.Node { return node.String(source.Pos{}, text) }

func newTrue() *yaml.Node { return node.Scalar(source.Pos{}, node.TagBool, "true") }

func newMap() *yaml.Node { return node.Map(source.Pos{}) }

// indexOf returns the place in m.Content of the key that counts for a field, or -1.
func indexOf(m *yaml.Node, name string) int {
	found := -1
	for i := 0; node.IsMap(m) && i < len(m.Content); i += 2 {
		if key := m.Content[i].Value; strings.EqualFold(key, name) && (found < 0 || key >= m.Content[found].Value) {
			found = i
		}
	}
	return found
}

func keyOf(m *yaml.Node, name string) *yaml.Node {
	if i := indexOf(m, name); i >= 0 {
		return m.Content[i]
	}
	return nil
}

func field(m *yaml.Node, name string) *yaml.Node {
	if i := indexOf(m, name); i >= 0 {
		return m.Content[i+1]
	}
	return nil
}

func textOf(m *yaml.Node, name string) string { return node.Text(field(m, name)) }

func valueOf(item *yaml.Node) string { return node.Text(item) }

func itemsOf(m *yaml.Node, name string) []*yaml.Node { return node.Items(field(m, name)) }

func isSet(m *yaml.Node, name string) bool {
	flag := field(m, name)
	if node.IsNull(flag) {
		return false
	}
	value, err := scalar.YAML11(flag)
	return err == nil && value.Text == "true"
}

// with returns m with a value for a field. A null m counts as an empty map.
func with(m *yaml.Node, name string, value *yaml.Node) *yaml.Node {
	if i := indexOf(m, name); i >= 0 {
		return node.WithChild(m, i+1, value)
	}
	if !node.IsMap(m) {
		m = node.Map(source.Of(m))
	}
	return node.WithContent(m, slices.Concat(m.Content, []*yaml.Node{newText(name), value}))
}

// without returns m without any key for a field, so that none comes out of another's shadow.
func without(m *yaml.Node, name string) *yaml.Node {
	return withoutKeys(m, func(key *yaml.Node) bool { return strings.EqualFold(key.Value, name) })
}

func withoutKeys(m *yaml.Node, unwanted func(key *yaml.Node) bool) *yaml.Node {
	var content []*yaml.Node
	for key, value := range node.Entries(m) {
		if !unwanted(key) {
			content = append(content, key, value)
		}
	}
	if m == nil || len(content) == len(m.Content) {
		return m
	}
	return node.WithContent(m, content)
}

// withText sets a string field. The empty string removes it.
func withText(m *yaml.Node, name, text string) *yaml.Node {
	switch text {
	case textOf(m, name):
		return m
	case "":
		return without(m, name)
	}
	return with(m, name, newText(text))
}

// withItems sets a list field. Taking the last item out removes it.
func withItems(m *yaml.Node, name string, items []*yaml.Node) *yaml.Node {
	switch {
	case slices.Equal(items, itemsOf(m, name)):
		return m
	case len(items) == 0:
		return without(m, name)
	}
	return with(m, name, node.List(source.Pos{}, items...))
}

// withItem sets item i of a list field, or appends it if i is negative.
func withItem(m *yaml.Node, name string, i int, item *yaml.Node) *yaml.Node {
	items := slices.Clone(itemsOf(m, name))
	if i < 0 {
		return withItems(m, name, append(items, item))
	}
	items[i] = item
	return withItems(m, name, items)
}

// withTexts appends strings to a list field.
func withTexts(m *yaml.Node, name string, texts ...string) *yaml.Node {
	items := slices.Clone(itemsOf(m, name))
	for _, text := range texts {
		items = append(items, newText(text))
	}
	return withItems(m, name, items)
}

func withoutItems(m *yaml.Node, name string, unwanted func(item *yaml.Node) bool) *yaml.Node {
	return withItems(m, name, slices.DeleteFunc(slices.Clone(itemsOf(m, name)), unwanted))
}

// itemsByKey returns the items of some list fields: for each key, the first that has it.
func itemsByKey(m *yaml.Node, key func(item *yaml.Node) string, names ...string) map[string]*yaml.Node {
	items := map[string]*yaml.Node{}
	for _, name := range names {
		for _, item := range itemsOf(m, name) {
			items[key(item)] = cmp.Or(items[key(item)], item)
		}
	}
	return items
}

// withOnly removes from some list fields the items whose keys have been deleted from the result of itemsByKey.
func withOnly(m *yaml.Node, left map[string]*yaml.Node, key func(item *yaml.Node) string, names ...string) *yaml.Node {
	for _, name := range names {
		m = withoutItems(m, name, func(item *yaml.Node) bool { return left[key(item)] == nil })
	}
	return m
}

// lastOfEach drops the items whose key comes again later.
func lastOfEach[T any](items []T, key func(T) string) []T {
	left := map[string]int{}
	for _, item := range items {
		left[key(item)]++
	}
	var last []T
	for _, item := range items {
		left[key(item)]--
		if left[key(item)] == 0 {
			last = append(last, item)
		}
	}
	return last
}

// renamed returns m with another name for a field, which keeps its place and its comments.
func renamed(m *yaml.Node, from, to string) *yaml.Node {
	i := indexOf(m, from)
	if i < 0 {
		return m
	}
	return without(node.WithChild(m, i, node.String(source.Of(m.Content[i]), to)), from)
}

// folded returns m without one field, and with items at the end of the list that succeeds it.
func folded(m *yaml.Node, from, to string, items []*yaml.Node) *yaml.Node {
	if len(items) > 0 && indexOf(m, to) < 0 {
		return withItems(renamed(m, from, to), to, items)
	}
	return withItems(without(m, from), to, slices.Concat(itemsOf(m, to), items))
}
