package explain

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/lineage"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Written returns the field whose key or value a node has been in some revision, with all its steps.
// It follows the field itself, wherever later steps have moved the items above it. It returns no steps for any other node.
func (h *History) Written(n *yaml.Node) (yamlpath.Path, []Step) {
	for _, s := range h.root {
		if route := routeTo(n, s.node); route != nil {
			return h.along(s.node, route)
		}
	}
	return nil, nil
}

// routeTo returns the index in Content of each value on the way from root to n, or to the value of which n is the key.
func routeTo(n, root *yaml.Node) []int {
	if root == nil {
		return nil
	}
	for i, child := range root.Content {
		value := i
		if node.IsMap(root) {
			value = i | 1
		}
		if child == n {
			return []int{value}
		}
		if rest := routeTo(n, child); rest != nil {
			return append([]int{value}, rest...)
		}
	}
	return nil
}

func (h *History) along(holder *yaml.Node, route []int) (path yamlpath.Path, _ []Step) {
	t := h.root
	for _, i := range route {
		if node.IsMap(holder) {
			key := holder.Content[i-1]
			t = h.field(t, key.Value)
			path = path.Key(secret.Shown(key))
		} else {
			known := slices.IndexFunc(t, func(s state) bool { return s.node == holder })
			if known < 0 {
				return nil, nil // It lies under a key that is repeated, and does not count.
			}
			t = h.item(t, known, i)
			path = append(path, lineage.StepTo(i, holder.Content[i]))
		}
		holder = holder.Content[i]
	}
	return path, h.steps(t)
}
