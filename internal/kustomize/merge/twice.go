package merge

// In a list with several keys, one identity can be listed twice: in the example
// in keyed.go, 80/TCP is. kustomize then merges the same items twice. It edits
// the patch as it merges, so the second merge sees another patch than the first:
// {$patch: delete} has become {}, and adds back the field that it deleted.
// testdata/item-merged-twice.txtar shows that.

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// patchEdits works out what kustomize's edits leave of a patch. Only a second
// merge can see that, so the zero value skips the work.
type patchEdits struct {
	// lists maps each list of the patch, as written, to what its merge has left of it.
	lists map[*yaml.Node]*yaml.Node
}

// startTracking is called on finding that some items will be merged twice.
func (e *patchEdits) startTracking() {
	if !e.tracking() {
		e.lists = map[*yaml.Node]*yaml.Node{}
	}
}

func (e *patchEdits) tracking() bool { return e.lists != nil }

// recordList notes what is left of a list of the patch.
func (e *patchEdits) recordList(written, left *yaml.Node) {
	if e.tracking() {
		e.lists[written] = left
	}
}

// recordItems is recordList, given the items that are left. written may be nil.
func (e *patchEdits) recordItems(written *yaml.Node, left *indexedList) {
	if !e.tracking() || written == nil {
		return
	}
	var content []*yaml.Node
	for _, it := range left.items() {
		content = append(content, it.current)
	}
	e.lists[written] = node.WithContent(written, content)
}

// forgetList notes that a list of the patch has itself become the result.
func (e *patchEdits) forgetList(written *yaml.Node) { delete(e.lists, written) }

// patchAfter returns p.patch as kustomize leaves it, once the merge of p has given merged.
func (e *patchEdits) patchAfter(p pair, merged *yaml.Node) *yaml.Node {
	if list := e.lists[p.patch]; list != nil {
		return list
	}
	v := directiveOf(p.patch).verb
	switch {
	case v == remove:
		// A directive is taken out as it is read.
		return node.Without(p.patch, patchKey)
	case !e.tracking() || merged == nil || node.IsNull(p.patch):
		return p.patch
	case !node.IsMap(p.patch) || node.IsNull(p.target) || p.added || v == replace:
		// The patch's own node went into the result, and was edited there.
		return merged
	}
	inTarget, inMerged := keyFinder{n: p.target}, keyFinder{n: merged}
	left, _ := node.Rewrite(node.Without(p.patch, patchKey), func(key, value *yaml.Node) (*yaml.Node, error) {
		return e.patchAfter(pair{target: inTarget.value(key.Value), patch: value}, inMerged.value(key.Value)), nil
	}) // The edit never fails.
	return left
}

// maxNestedSecondMerges bounds the second merges within second merges, whose
// number doubles with each level of lists.
const maxNestedSecondMerges = 1000

// secondMerges counts the merges of items that have been merged before.
type secondMerges struct {
	// depth is how many are under way, and nested how many have begun within another.
	depth, nested int
}

// mergePairAgain is mergePair for an item that has been merged before.
func (l *listMerge) mergePairAgain(p pair) (*yaml.Node, error) {
	count := &l.secondMerges
	if count.depth > 0 {
		count.nested++
		if count.nested > maxNestedSecondMerges {
			return nil, l.errorAt(cmp.Or(p.patch, p.target), p.patch != nil,
				"too many nested lists have items that lack some of their keys, as in %s", l.path).
				Hint("give every item all of its merge keys")
		}
	}
	count.depth++
	defer func() { count.depth-- }()
	return l.mergePair(p)
}
