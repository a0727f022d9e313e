package yamlread

import (
	"errors"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
)

// Resolved returns a tree from elsewhere as Documents would have: without its
// document node and its aliases. It never writes the tree, and returns the very
// same one if that needs no change.
func Resolved(root *yaml.Node) (*yaml.Node, error) {
	if root != nil && root.Kind == yaml.DocumentNode && len(root.Content) == 1 {
		root = root.Content[0]
	}
	if root == nil {
		return nil, nil
	}
	if hasAlias, err := inspect(root, 0); err != nil || !hasAlias {
		return root, err
	}
	// The expander writes to the nodes that it is given.
	own, err := copyGraph(root, map[*yaml.Node]*yaml.Node{})
	if err != nil {
		return nil, err
	}
	return newExpander(resourceMerge, new(diag.Reporter)).expand(own, 1)
}

// inspect refuses a tree that no parser makes, and tells whether it has an alias.
func inspect(n *yaml.Node, depth int) (hasAlias bool, err error) {
	if depth > MaxDepth {
		return false, tooDeep()
	}
	if err := checkShape(n); err != nil {
		return false, err
	}
	for _, child := range n.Content {
		below, err := inspect(child, depth+1)
		if err != nil {
			return false, err
		}
		hasAlias = hasAlias || below
	}
	return hasAlias || n.Kind == yaml.AliasNode, nil
}

func checkShape(n *yaml.Node) error {
	switch {
	case n == nil || n.Kind == 0 || n.Kind == yaml.DocumentNode:
		return errors.New("expected a map, a list or a scalar, found a node that is none")
	case n.Kind == yaml.AliasNode && n.Alias == nil:
		return errors.New("an alias has no anchor")
	case n.Kind == yaml.MappingNode && len(n.Content)%2 != 0:
		return errors.New("a map has a key without a value")
	}
	return nil
}

// copyGraph copies each node once, so that aliases lead to the copies of their anchors.
func copyGraph(n *yaml.Node, copies map[*yaml.Node]*yaml.Node) (*yaml.Node, error) {
	if copied := copies[n]; copied != nil {
		return copied, nil
	}
	err := checkShape(n)
	if err != nil {
		return nil, err
	}
	copied := new(*n)
	copies[n] = copied
	copied.Content = make([]*yaml.Node, len(n.Content))
	for i := 0; i < len(n.Content) && err == nil; i++ {
		copied.Content[i], err = copyGraph(n.Content[i], copies)
	}
	if err == nil && n.Kind == yaml.AliasNode {
		copied.Alias, err = copyGraph(n.Alias, copies)
	}
	return copied, err
}
