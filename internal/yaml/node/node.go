// Package node reads and derives YAML trees.
//
// A tree is never written once it has been read or built. An edit returns a new
// root that shares every untouched subtree with the old one, and returns the
// very same node if nothing changed. That is what lets builds share files and
// bases without copying or locking.
//
// Trees hold no document or alias nodes. Readers accept nil, which stands for a
// missing field.
package node

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
)

// The tags that the parser gives to nodes.
const (
	TagString    = "!!str"
	TagInt       = "!!int"
	TagFloat     = "!!float"
	TagBool      = "!!bool"
	TagNull      = "!!null"
	TagTimestamp = "!!timestamp"
	TagBinary    = "!!binary"
	TagMerge     = "!!merge"
	TagMap       = "!!map"
	TagList      = "!!seq"
)

// Scalar returns a new scalar. With an empty tag, its text decides its type.
func Scalar(at source.Pos, tag, text string) *yaml.Node {
	return at.Stamp(&yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: text})
}

// String returns a new scalar that is a string whatever its text.
func String(at source.Pos, text string) *yaml.Node { return Scalar(at, TagString, text) }

// Map returns a new map of alternating keys and values.
func Map(at source.Pos, content ...*yaml.Node) *yaml.Node {
	return at.Stamp(&yaml.Node{Kind: yaml.MappingNode, Tag: TagMap, Content: content})
}

// List returns a new list.
func List(at source.Pos, items ...*yaml.Node) *yaml.Node {
	return at.Stamp(&yaml.Node{Kind: yaml.SequenceNode, Tag: TagList, Content: items})
}

// IsMap reports whether n is a map.
func IsMap(n *yaml.Node) bool { return n != nil && n.Kind == yaml.MappingNode }

// IsList reports whether n is a list.
func IsList(n *yaml.Node) bool { return n != nil && n.Kind == yaml.SequenceNode }

// IsScalar reports whether n is a scalar, null included.
func IsScalar(n *yaml.Node) bool { return n != nil && n.Kind == yaml.ScalarNode }

// IsNull reports whether n is missing or null.
func IsNull(n *yaml.Node) bool { return n == nil || n.Tag == TagNull }

// Describe names the type of n for a message, as in "expected a list, found a map".
func Describe(n *yaml.Node) string {
	switch {
	case IsNull(n):
		return "null"
	case IsMap(n):
		return "a map"
	case IsList(n):
		return "a list"
	case n.Tag == TagInt || n.Tag == TagFloat:
		return "a number"
	case n.Tag == TagBool:
		return "a boolean"
	}
	return "a string"
}

// Index returns the place in m.Content of the first value under key, or -1.
func Index(m *yaml.Node, key string) int {
	if IsMap(m) {
		for i := 0; i+1 < len(m.Content); i += 2 {
			if m.Content[i].Value == key {
				return i + 1
			}
		}
	}
	return -1
}

// Get follows keys down from n. It returns nil if one is missing.
func Get(n *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		i := Index(n, key)
		if i < 0 {
			return nil
		}
		n = n.Content[i]
	}
	return n
}

// Text returns the text of the scalar under keys, or "" if it is missing or null.
func Text(n *yaml.Node, keys ...string) string {
	n = Get(n, keys...)
	if IsNull(n) {
		return ""
	}
	return n.Value
}

// Entries yields the keys and values of a map, and nothing for any other node.
func Entries(m *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if !IsMap(m) {
			return
		}
		for i := 0; i+1 < len(m.Content); i += 2 {
			if !yield(m.Content[i], m.Content[i+1]) {
				return
			}
		}
	}
}

// Items returns the items of a list, and nil for any other node.
func Items(list *yaml.Node) []*yaml.Node {
	if !IsList(list) {
		return nil
	}
	return list.Content
}

// WithContent returns a copy of n that has other children.
func WithContent(n *yaml.Node, content []*yaml.Node) *yaml.Node {
	edited := *n
	edited.Content = content
	return &edited
}

// WithChild returns n with child at Content[i].
func WithChild(n *yaml.Node, i int, child *yaml.Node) *yaml.Node {
	if n.Content[i] == child {
		return n
	}
	content := slices.Clone(n.Content)
	content[i] = child
	return WithContent(n, content)
}

// With returns the map m with value under key. A new key goes last and takes
// the position of its value.
func With(m *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	if i := Index(m, key); i >= 0 {
		return WithChild(m, i, value)
	}
	return WithContent(m, slices.Concat(m.Content, []*yaml.Node{String(source.Of(value).Public(), key), value}))
}

// WithPath returns n with value under keys. Whatever on the way is not a map
// becomes one.
func WithPath(n, value *yaml.Node, keys ...string) *yaml.Node {
	if len(keys) == 0 {
		return value
	}
	if !IsMap(n) {
		n = Map(source.Of(value))
	}
	return With(n, keys[0], WithPath(Get(n, keys[0]), value, keys[1:]...))
}

// Without returns m without the first entry under key.
func Without(m *yaml.Node, key string) *yaml.Node {
	i := Index(m, key)
	if i < 0 {
		return m
	}
	return WithContent(m, slices.Concat(m.Content[:i-1], m.Content[i+1:]))
}

// Rewrite returns n with each value of a map, or item of a list, replaced by
// what edit returns for it. For a list, key is nil.
func Rewrite(n *yaml.Node, edit func(key, value *yaml.Node) (*yaml.Node, error)) (*yaml.Node, error) {
	var content []*yaml.Node
	for i := 0; i < len(n.Content); i++ {
		var key *yaml.Node
		if n.Kind == yaml.MappingNode {
			key = n.Content[i]
			i++
		}
		edited, err := edit(key, n.Content[i])
		if err != nil {
			return nil, err
		}
		if edited != n.Content[i] {
			if content == nil {
				content = slices.Clone(n.Content)
			}
			content[i] = edited
		}
	}
	if content == nil {
		return n, nil
	}
	return WithContent(n, content), nil
}

// Relocated returns a deep copy of n in which every node is at the given place. The
// values of Secrets stay marked.
func Relocated(n *yaml.Node, at source.Pos) *yaml.Node {
	content := make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		content[i] = Relocated(child, at)
	}
	return at.AsSecretAs(source.Of(n)).Stamp(WithContent(n, content))
}
