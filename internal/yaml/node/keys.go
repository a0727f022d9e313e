package node

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
)

// PlainKey returns a map key as kustomize's transformers write one: without
// quotes, so that 80 or true is not a string.
func PlainKey(at source.Pos, key string) *yaml.Node { return Scalar(at, "", key) }

// WithPlainKey is With, except that a new key is a PlainKey.
func WithPlainKey(m *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	if i := Index(m, key); i >= 0 {
		return WithChild(m, i, value)
	}
	return WithContent(m, slices.Concat(m.Content, []*yaml.Node{PlainKey(source.Of(value).Public(), key), value}))
}

// Keys returns the keys of a map.
func Keys(m *yaml.Node) []string {
	var keys []string
	for key := range Entries(m) {
		keys = append(keys, key.Value)
	}
	return keys
}

// IsEmpty reports whether n is missing, null, or a map or list with nothing in it.
func IsEmpty(n *yaml.Node) bool {
	return IsNull(n) || n.Kind != yaml.ScalarNode && len(n.Content) == 0
}

// Overwritten returns a scalar to take the place of old. As in kustomize, it
// inherits the quoting of old, which can decide its type. If old came from a
// Secret, the new text is taken to hold a part of it.
func Overwritten(old *yaml.Node, at source.Pos, tag, text string) *yaml.Node {
	n := Scalar(at.AsSecretAs(source.Of(old)), tag, text)
	if old != nil {
		n.Style = old.Style
	}
	return n
}

// Raw returns the text of n as it was written, even for null, and "" for anything but a scalar.
func Raw(n *yaml.Node) string {
	if n == nil {
		return ""
	}
	return n.Value
}

// Unfolded returns n without the block and flow styles that change values when
// a tree is written as text and read again.
func Unfolded(n *yaml.Node) *yaml.Node {
	plain, _ := Rewrite(n, func(_, value *yaml.Node) (*yaml.Node, error) { return Unfolded(value), nil }) // The edit never fails.
	switch {
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		plain = WithContent(plain, nil)
		plain.Style = n.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	case n.Style&yaml.FlowStyle != 0:
		plain = WithContent(plain, plain.Content)
		plain.Style = 0
	}
	return plain
}
