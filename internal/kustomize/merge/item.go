package merge

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// An item is a member of the target's list or of the patch's, and what has become of it.
//
// kustomize merges in place, so an item that is in two of its lists changes in
// both. Nodes never change here, so the lists share a pointer to the item instead.
type item struct {
	// written is the item as it came, and current is what the merge has made of it so far.
	written, current *yaml.Node
	inPatch          bool
	// merged means that current is the result of a merge.
	merged bool
	// mergedInto is the item of the target that this one was merged into, if any.
	mergedInto    *item
	timesInResult int
}

func itemsOf(list *yaml.Node, inPatch bool) []*item {
	nodes := node.Items(list)
	backing := make([]item, len(nodes))
	items := make([]*item, len(nodes))
	for i, n := range nodes {
		backing[i] = item{written: n, current: n, inPatch: inPatch}
		items[i] = &backing[i]
	}
	return items
}

// currentNode returns what the merge has made of an item, or nil if there is no item.
func (it *item) currentNode() *yaml.Node {
	if it == nil {
		return nil
	}
	return it.current
}

// isBlank reports whether an item is null or {}.
func isBlank(n *yaml.Node) bool { return node.IsNull(n) || node.IsMap(n) && len(n.Content) == 0 }

// mergeKeys are the fields that tell the items of a list apart, such as port and
// protocol. A list of scalars has the one key wholeItem.
type mergeKeys []string

// wholeItem is the key whose value is the item itself.
const wholeItem = ""

func (k mergeKeys) ofScalars() bool { return k[0] == wholeItem }

// allow reports whether n has the shape of an item of such a list.
func (k mergeKeys) allow(n *yaml.Node) bool {
	if k.ofScalars() {
		return node.IsScalar(n)
	}
	return node.IsMap(n)
}

// keyOf returns the node that holds the value of an item's key, or nil.
func keyOf(item *yaml.Node, key string) *yaml.Node {
	if key == wholeItem {
		return item
	}
	return node.Get(item, key)
}
