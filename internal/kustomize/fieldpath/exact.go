package fieldpath

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Get returns the one field that p names, or nil. A selector takes the first
// item with exactly its value, and - is the last item.
func (p Path) Get(n *yaml.Node) (*yaml.Node, error) { return p.Find(n, nil) }

// Find is Get for one of many paths.
func (p Path) Find(n *yaml.Node, finder *Finder) (*yaml.Node, error) {
	for _, segment := range p.cleaned() {
		i, err := childIndex(n, segment, finder)
		if i < 0 {
			return nil, err
		}
		n = n.Content[i]
	}
	return n, nil
}

// Set returns n with the field that Get finds replaced by what edit returns. If
// at is known, missing keys and selected items are first made there, ending in
// an empty scalar.
func (p Path) Set(n *yaml.Node, at source.Pos, edit func(*yaml.Node) (*yaml.Node, error)) (*yaml.Node, error) {
	p = p.cleaned()
	if len(p) == 0 {
		return edit(n)
	}
	if len(p) > yamlread.MaxDepth {
		return nil, growth.TooDeep()
	}
	i, err := childIndex(n, p[0], nil)
	if err != nil {
		return nil, err
	}
	if i < 0 {
		if _, isIndex := Index(p[0]); isIndex || node.IsNull(n) || !at.Known() {
			return n, nil
		}
		n = withNew(n, p, yaml.ScalarNode, at)
		i = len(n.Content) - 1
	}
	child, err := p[1:].Set(n.Content[i], at, edit)
	if err != nil {
		return nil, err
	}
	return node.WithChild(n, i, child), nil
}

// Hint says how far p gets in n, for a path that finds nothing.
func (p Path) Hint(n *yaml.Node) string {
	for depth, segment := range p {
		i, _ := childIndex(n, segment, nil)
		if i >= 0 {
			n = n.Content[i]
			continue
		}
		if spaced := withDotBeforeBracket(segment); spaced != "" {
			return "write " + spaced + " for " + segment
		}
		choices := node.Keys(n)
		for _, key := range choices {
			if strings.HasPrefix(key, segment+".") && strings.HasPrefix(strings.Join(p[depth:], "."), key) {
				return "a key with dots goes in brackets: [" + key + "]"
			}
		}
		if key, _, ok := strings.Cut(segment, "="); ok && isSelector(segment) {
			for _, item := range node.Items(n) {
				// Names are safe to show. Other values could be a Secret's.
				if key == "[name" {
					choices = append(choices, "[name="+secret.Shown(node.Get(item, "name"))+"]")
				}
			}
		}
		if depth == 0 || segment == "*" {
			return diag.DidYouMean(segment, choices)
		}
		return strings.TrimSuffix(fmt.Sprintf("%s has no %s; %s", p[:depth], segment, diag.DidYouMean(segment, choices)), "; ")
	}
	return ""
}

func (p Path) cleaned() Path {
	if !slices.ContainsFunc(p, func(s string) bool { return s == "" || s != strings.TrimSpace(s) }) {
		return p
	}
	var cleaned Path
	for _, segment := range p {
		segment = strings.TrimSpace(segment)
		if segment != "" {
			cleaned = append(cleaned, segment)
		}
	}
	return cleaned
}

// childIndex returns the place in n.Content that a segment names, or -1.
func childIndex(n *yaml.Node, segment string, finder *Finder) (int, error) {
	index, isIndex := Index(segment)
	switch {
	case segment == "*":
		return -1, errors.New("* is allowed only in the paths of a replacement's targets")
	case index < 0:
		return -1, fmt.Errorf("index %d is negative; - is the last item", index)
	case node.IsNull(n):
		return -1, nil
	case !isIndex && segment != "-" && !isSelector(segment):
		if !node.IsMap(n) {
			return -1, mismatch(segment, "a map", n)
		}
		return finder.Index(n, segment), nil
	case isSelector(segment):
		return selectedIndex(n, segment, finder)
	case !node.IsList(n):
		return -1, mismatch(segment, "a list", n)
	case segment == "-":
		return len(n.Content) - 1, nil
	case index >= len(n.Content):
		return -1, nil
	}
	return index, nil
}

func selectedIndex(list *yaml.Node, segment string, finder *Finder) (int, error) {
	key, value, err := parseSelector(segment)
	if err != nil {
		return -1, err
	}
	if !node.IsList(list) {
		return -1, mismatch(segment, "a list", list)
	}
	var literals []string
	if value != "" {
		literals = []string{value}
	}
	for _, i := range finder.candidates(list, key, literals) {
		if item := selectedValue(list.Content[i], key); item != nil && item.Value == value {
			return i, nil
		}
	}
	return -1, nil
}

// withNew returns n with a last child for the first segment of p, of the kind
// that the rest of p needs.
func withNew(n *yaml.Node, p Path, leaf yaml.Kind, at source.Pos) *yaml.Node {
	kind := leaf
	if len(p) > 1 {
		kind = yaml.MappingNode
		if index, isIndex := Index(p[1]); isIndex && index >= 0 || isSelector(p[1]) {
			kind = yaml.SequenceNode
		}
	}
	child := node.Scalar(at, "", "")
	switch {
	case isSelector(p[0]):
		key, value, _ := parseSelector(p[0])
		child.Value = value
		if key != "" {
			child = node.Map(at, node.PlainKey(at, key), child)
		}
	case kind == yaml.MappingNode:
		child = node.Map(at)
	case kind == yaml.SequenceNode:
		child = node.List(at)
	}
	if node.IsMap(n) {
		return node.WithPlainKey(n, p[0], child)
	}
	return node.WithContent(n, append(slices.Clip(n.Content), child))
}
