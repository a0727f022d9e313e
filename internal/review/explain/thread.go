// Package explain tells why a field has its value, from the revisions that a
// traced build keeps of each object.
package explain

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// thread follows one field through the revisions of an object, oldest first.
type thread []state

// state is a field in one revision.
type state struct {
	step resource.Step
	// node is nil if the field is absent.
	node *yaml.Node
	// value is the field as it would be printed, and shown the same with Secrets hidden.
	value, shown any
	// path leads from the root to the field, or to where it would be.
	path *link
}

// link is one step of a path: a key, or the index of a list item.
type link struct {
	parent *link
	key    string
	// item is set for a list item that is there.
	item *yaml.Node
}

// compacted drops the revisions that did not touch the field.
func (t thread) compacted() thread {
	return slices.CompactFunc(t, func(a, b state) bool { return a.node == b.node })
}

// field returns the thread of a key of a map.
func (h *History) field(t thread, key string) thread {
	child := make(thread, len(t))
	for i, s := range t {
		child[i] = state{step: s.step, node: h.lookup(s.node, key), path: &link{parent: s.path, key: key}}
		child[i].value, child[i].shown = apiobject.Get(s.value, key), shownPart(s.shown, apiobject.Get(s.shown, key))
	}
	return child.compacted()
}

// shownPart keeps all of a hidden value hidden.
func shownPart(whole, part any) any {
	if _, hidden := whole.(string); hidden {
		return whole
	}
	return part
}

// lookup also finds what a << that is merged only on output brings in.
func (h *History) lookup(m *yaml.Node, key string) *yaml.Node {
	if value := h.finder.Get(m, key); value != nil {
		return value
	}
	merged := h.finder.Get(m, "<<")
	for _, from := range append(node.Items(merged), merged) {
		if node.IsMap(from) && h.lookup(from, key) != nil {
			return h.lookup(from, key)
		}
	}
	return nil
}
