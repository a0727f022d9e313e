package yamlread

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// An expander replaces the aliases and merge keys in the documents of one file.
//
// It walks an anchored tree once for each alias to it, and charges every step
// to the budget. So the work and the size of the result are bounded,
// although the result shares nodes.
type expander struct {
	merge mergeRule
	rep   *diag.Reporter

	// aliases holds the aliases being followed, outermost first.
	aliases []*yaml.Node
	// aliased maps each anchored node that an alias has named to its expansion.
	aliased map[*yaml.Node]*yaml.Node
}

// A mergeRule expands the entries of a map that has a key "<<".
type mergeRule func(e *expander, m *yaml.Node, depth int) ([]*yaml.Node, error)

// visitCost is for a node that is only looked at, which takes time.
const visitCost = 16

func newExpander(merge mergeRule, rep *diag.Reporter) *expander {
	return &expander{merge: merge, rep: rep}
}

func tooDeep() error { return fmt.Errorf("maps and lists nest more than %d deep", MaxDepth) }

// document returns the expanded content of doc, or nil if it is empty or null.
func (e *expander) document(doc document) (*yaml.Node, error) {
	switch {
	case doc.err != nil || node.IsNull(doc.root):
		return nil, doc.err
	case doc.expanded:
		return doc.root, nil
	}
	e.aliased = nil
	return e.expand(doc.root, 1)
}

func (e *expander) expand(n *yaml.Node, depth int) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		return e.follow(n, depth)
	}
	if err := e.charge(n); err != nil {
		return nil, err
	}
	n.Anchor = ""
	switch {
	case n.Kind == yaml.ScalarNode:
		return n, nil
	case depth > MaxDepth:
		return nil, diag.Errorf(e.blame(n), "%w", tooDeep())
	}
	var content []*yaml.Node
	var err error
	if node.Index(n, mergeKey) >= 0 {
		content, err = e.merge(e, n, depth)
	} else {
		content, err = e.expandEach(n.Content, depth+1)
	}
	if err != nil {
		return nil, err
	}
	return withContent(n, content), nil
}

func (e *expander) expandEach(nodes []*yaml.Node, depth int) ([]*yaml.Node, error) {
	return replaceEach(nodes, func(n *yaml.Node) (*yaml.Node, error) { return e.expand(n, depth) })
}

// withContent returns n itself if it has that content already.
func withContent(n *yaml.Node, content []*yaml.Node) *yaml.Node {
	if slices.Equal(content, n.Content) {
		return n
	}
	return node.WithContent(n, content)
}

// replaceEach returns the very same slice if nothing in it changes.
func replaceEach(nodes []*yaml.Node, replace func(*yaml.Node) (*yaml.Node, error)) ([]*yaml.Node, error) {
	result := nodes
	cloned := false
	for i, n := range nodes {
		replaced, err := replace(n)
		if err != nil {
			return nil, err
		}
		if replaced != n {
			if !cloned {
				result = slices.Clone(nodes)
				cloned = true
			}
			result[i] = replaced
		}
	}
	return result, nil
}

// target returns what n stands for so far, which is n itself unless it is an alias.
func (e *expander) target(n *yaml.Node) *yaml.Node {
	if n.Kind != yaml.AliasNode {
		return n
	}
	return e.current(n.Alias)
}

// current returns n as it is written, but with the expansion of each part that
// an alias has named. kustomize expands such parts in place, and later merges
// show it.
func (e *expander) current(n *yaml.Node) *yaml.Node {
	if known := e.aliased[n]; known != nil {
		return known
	}
	_ = e.spend(visitCost*len(n.Content), n) // The next node to be charged fails too.
	content, _ := replaceEach(n.Content, func(child *yaml.Node) (*yaml.Node, error) { return e.current(child), nil })
	return withContent(n, content)
}

func (e *expander) follow(alias *yaml.Node, depth int) (*yaml.Node, error) {
	expanded, err := e.through(alias, e.target(alias), depth)
	if e.aliased == nil {
		e.aliased = map[*yaml.Node]*yaml.Node{}
	}
	e.aliased[alias.Alias] = expanded
	return expanded, err
}

// through expands n, which alias stands for in whole or in part.
func (e *expander) through(alias, n *yaml.Node, depth int) (*yaml.Node, error) {
	if slices.Contains(e.aliases, alias) {
		return nil, diag.Errorf(source.Of(alias), "anchor contains an alias to itself").
			Also(source.Of(alias.Alias), "the anchor is here")
	}
	if len(e.aliases) == MaxDepth {
		return nil, diag.Errorf(e.blame(n), "%w", tooDeep())
	}
	e.aliases = append(e.aliases, alias)
	defer func() { e.aliases = e.aliases[:len(e.aliases)-1] }()
	return e.expand(n, depth)
}

// charge counts n against the limit if an alias led to it.
func (e *expander) charge(n *yaml.Node) error {
	if len(e.aliases) == 0 {
		return nil
	}
	return e.spend(budget.PerNode+budget.PerByte*len(n.Value), n)
}

// chargeKeys counts the keys of a merge source m, which is named at n. Even
// those that lose cost time.
func (e *expander) chargeKeys(m, n *yaml.Node) error {
	size := visitCost
	for key := range node.Entries(m) {
		size += visitCost + len(key.Value)
	}
	return e.spend(size, n)
}

func (e *expander) spend(size int, n *yaml.Node) error { return e.rep.Spend(e.blame(n), int64(size)) }

// blame returns the place of the outermost alias that led to n, or else of n.
func (e *expander) blame(n *yaml.Node) source.Pos {
	if len(e.aliases) > 0 {
		n = e.aliases[0]
	}
	return source.Of(n)
}
