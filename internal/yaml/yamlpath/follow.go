package yamlpath

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// last is the Key of the last item of a list.
const last = "-"

// Index returns the place in n.Content that s leads to, or -1.
func (s Step) Index(n *yaml.Node) int { return (*Finder)(nil).Index(n, s) }

// Index returns the first item of a list that s fits, or -1. An item that lacks a
// field has it as in defaults.
func (s Selector) Index(list *yaml.Node, defaults ...Field) int {
	return slices.IndexFunc(node.Items(list), func(item *yaml.Node) bool { return s.fits(item, defaults) })
}

func (s Selector) fits(item *yaml.Node, defaults []Field) bool {
	return !slices.ContainsFunc(s, func(field Field) bool { return !field.isIn(item, defaults) })
}

func (f Field) isIn(item *yaml.Node, defaults []Field) bool {
	value := item
	if f.Key != "" {
		value = node.Get(item, f.Key)
	}
	if node.IsNull(value) {
		return node.IsMap(item) && slices.Contains(defaults, f)
	}
	return node.IsScalar(value) && value.Value == f.Value
}

// Get returns the value at p, or nil if there is none. A selector takes the first item that it fits.
func (p Path) Get(n *yaml.Node) *yaml.Node { return (*Finder)(nil).Follow(n, p) }

// With returns root with value at p, and shares the rest. Missing maps, lists and
// selected items are made, at the position of value. The number after a list's
// last adds an item, and so does a final -, as in a JSON patch.
func (p Path) With(root, value *yaml.Node) (*yaml.Node, error) { return p.with(0, root, value) }

func (p Path) with(depth int, n, value *yaml.Node) (*yaml.Node, error) {
	if depth == len(p) {
		return value, nil
	}
	step := p[depth]
	at := source.Of(value)
	if node.IsNull(n) {
		n = node.Map(at)
		if step.numbered || step.Key == last || len(step.Selector) > 0 {
			n = node.List(at)
		}
	}
	i := step.Index(n)
	if i < 0 || node.IsList(n) && step.Key == last && depth == len(p)-1 {
		content, ok := step.added(n, at)
		if !ok {
			return nil, fmt.Errorf("cannot set %s: %s is %s", p, p[:depth].Describe(), describeWithLength(n))
		}
		n = node.WithContent(n, slices.Concat(n.Content, content))
		i = len(n.Content) - 1
	}
	child, err := p.with(depth+1, n.Content[i], value)
	if err != nil {
		return nil, err
	}
	return node.WithChild(n, i, child), nil
}

// added returns what n must gain for s to lead somewhere. A nil node is still to be filled in.
func (s Step) added(n *yaml.Node, at source.Pos) (content []*yaml.Node, ok bool) {
	if len(s.Selector) == 0 {
		if node.IsMap(n) {
			return []*yaml.Node{node.String(at, s.Key), nil}, true
		}
		index, isNumber := number(s.Key)
		return []*yaml.Node{nil}, node.IsList(n) && (s.Key == last || isNumber && index == len(n.Content))
	}
	item := node.Map(at)
	for _, field := range s.Selector {
		// As in a manifest, the text decides the type: port=53 is a number.
		value := node.Scalar(at, "", field.Value)
		if field.Key == "" {
			return []*yaml.Node{value}, node.IsList(n)
		}
		item = node.With(item, field.Key, value)
	}
	return []*yaml.Node{item}, node.IsList(n)
}

// Describe is String for a sentence, in which the root needs a name too.
func (p Path) Describe() string {
	if len(p) == 0 {
		return "the object"
	}
	return p.String()
}

func describeWithLength(n *yaml.Node) string {
	if node.IsList(n) {
		return fmt.Sprintf("a list of length %d", len(n.Content))
	}
	return node.Describe(n)
}
