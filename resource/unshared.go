package resource

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// Unshared returns r with a tree that has no node in common with any other, for
// code that cannot be trusted to leave it unwritten.
func (r *Resource) Unshared() *Resource {
	links := make([]*yaml.Node, len(r.extra.links))
	for i, link := range r.extra.links {
		links[i] = new(*link)
	}
	var clone func(n *yaml.Node) *yaml.Node
	clone = func(n *yaml.Node) *yaml.Node {
		if i := slices.Index(r.extra.links, n); i >= 0 {
			return links[i]
		}
		content := make([]*yaml.Node, len(n.Content))
		for i, child := range n.Content {
			content[i] = clone(child)
		}
		return node.WithContent(n, content)
	}
	return r.Unlinked().Linked(links...).WithNode(clone(r.Node()))
}
