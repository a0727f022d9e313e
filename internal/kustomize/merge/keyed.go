package merge

// kustomize merges two lists with merge keys in three steps. Take the ports of a
// Service, whose keys are port and protocol, as ExampleApply_ports runs them:
//
//	target: 80/TCP, 53/UDP, 9090/TCP
//	patch:  53/UDP with a targetPort, 443/TCP, 80 with a nodePort and no protocol
//
//  1. List the identities, the patch's first (identitiesOf). One that lacks a
//     value takes it from another, so the patch's 80 is listed as 80/TCP:
//     53/UDP, 443/TCP, 80/TCP, 80/TCP, 9090/TCP.
//  2. For each identity, merge the first item that has it in either list, and put
//     that in the result (mergeByIdentity): 53/UDP, 443/TCP, 80/TCP, 9090/TCP.
//     The patch has no item 80/TCP, so its nodePort is lost.
//  3. Put each item of the target into the result once more (putTargetItem). Where
//     two keys are in use, that moves it to the end: 443/TCP, 80/TCP, 53/UDP, 9090/TCP.
//
// This file copies those steps, quirks included. loss.go then notices what
// was lost, such as that nodePort, and meant.go merges anew for --corrected.

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// A listMerge is the merge of one pair of lists by their keys.
type listMerge struct {
	*merger
	itemType schema.Type
	// keys are those of the schema, and usedKeys those of them that some item has.
	keys, usedKeys mergeKeys
	target, patch  []*item
	// added means that the patch adds the list. Then target and patch are the same items.
	added bool
	// results remembers each merge of two items, so that a correction repeats
	// none. It is nil unless corrections are asked for.
	results map[pair]*yaml.Node
}

func newListMerge(m *merger, p pair, t schema.Type) *listMerge {
	l := &listMerge{merger: m, itemType: t.Item(), keys: t.Keys(), added: p.added}
	if len(l.keys) == 0 {
		l.keys = mergeKeys{wholeItem}
	}
	l.patch = itemsOf(p.patch, true)
	l.target = l.patch
	if !p.added {
		l.target = itemsOf(p.target, false)
	}
	if m.rep.Corrected {
		l.results = map[pair]*yaml.Node{}
	}
	return l
}

// all returns the items of the patch, then those of the target.
func (l *listMerge) all() []*item {
	if l.added {
		return l.patch
	}
	return slices.Concat(l.patch, l.target)
}

// asKustomize returns the items that kustomize ends with. writtenPatch is the
// patch's list as written, with any marker, or nil if the patch has none.
func (l *listMerge) asKustomize(writtenPatch *yaml.Node) ([]*item, error) {
	for _, it := range l.target {
		if !l.keys.ofScalars() && !node.IsNull(it.current) && !node.IsMap(it.current) {
			return nil, l.shapeError(it)
		}
	}

	var identities []identity
	l.usedKeys, identities = identitiesOf(l.all(), l.keys)
	if len(l.keys) > 1 && hasDuplicates(identities) {
		l.patchEdits.startTracking()
	}

	target := newIndexedList(l.usedKeys, l.target)
	result := newIndexedList(l.usedKeys, nil)
	patch := target
	if !l.added {
		patch = newIndexedList(l.usedKeys, l.patch)
	}
	for _, id := range identities {
		if err := l.mergeByIdentity(id, target, patch, result); err != nil {
			return nil, err
		}
	}
	l.patchEdits.recordItems(writtenPatch, patch)

	for _, it := range target.items() {
		if err := l.putTargetItem(it, result); err != nil {
			return nil, err
		}
	}
	return result.items(), nil
}

// mergeByIdentity is step 2, for one identity. If the merge leaves nothing, as
// after $patch: delete, the item goes from the target too, or step 3 would bring it back.
func (l *listMerge) mergeByIdentity(id identity, target, patch, result *indexedList) error {
	merged, err := l.mergeItems(target.find(id), patch.find(id))
	switch {
	case err != nil:
		return err
	case merged == nil:
		return l.shapeError(target.remove(id))
	}
	merged.current = withIdentity(merged.current, l.usedKeys, id)
	return l.shapeError(result.put(id, merged))
}

// putTargetItem is step 3, for one item. Mostly the item meets only itself, as
// step 2 left it. But it displaces any other with its identity, which is how the
// last of two items with one key wins, and takes the first one's patch with it.
func (l *listMerge) putTargetItem(it *item, result *indexedList) error {
	id := make(identity, 0, len(l.usedKeys))
	for _, key := range l.usedKeys {
		if value := keyOf(it.current, key); value != nil {
			id = append(id, value.Value)
		} else {
			// kustomize appends the item here, and leaves no gap in the identity,
			// so any later values are compared with the wrong keys.
			result.append(it)
		}
	}
	if len(l.usedKeys) > 1 {
		if err := l.shapeError(result.remove(id)); err != nil {
			return err
		}
	}
	return l.shapeError(result.put(id, it))
}

// mergeItems merges two items, of which either may be nil. It returns the one
// that now holds the result, or nil if the result is blank.
func (l *listMerge) mergeItems(target, patch *item) (*item, error) {
	if target == nil && patch == nil {
		return nil, nil
	}
	p := pair{target: target.currentNode(), patch: patch.currentNode(), added: target == patch}
	// kustomize writes the result into the target's item, unless the patch's takes its place.
	holder := target
	if patch != nil && (node.IsNull(p.target) || directiveOf(p.patch).verb == replace || node.IsScalar(p.patch)) {
		holder = patch
	}
	mergePair := l.mergePair
	if holder.merged {
		mergePair = l.mergePairAgain
	}
	merged, err := mergePair(p)
	if err != nil {
		return nil, err
	}
	if patch != nil {
		patch.current = l.patchEdits.patchAfter(p, merged)
		if holder != patch {
			patch.mergedInto = target
		}
	}
	if merged != nil {
		holder.current = merged
		holder.merged = true
	}
	if isBlank(merged) {
		return nil, nil
	}
	return holder, nil
}

// mergePair merges the nodes of two items.
func (l *listMerge) mergePair(p pair) (*yaml.Node, error) {
	if merged, ok := l.results[p]; ok {
		return merged, nil
	}
	l.path = append(l.path, step{item: cmp.Or(p.patch, p.target), keys: l.namingKeys()})
	defer l.leave()
	merged, err := l.value(p, l.itemType)
	if l.results != nil && err == nil {
		l.results[p] = merged
	}
	return merged, err
}

// namingKeys returns the keys by which a message names an item.
func (l *listMerge) namingKeys() []string {
	if l.keys.ofScalars() {
		return nil
	}
	return l.keys
}

// withIdentity writes an identity back into a merged item, as kustomize does.
// A map gains the keys that it lacks, and a scalar loses its tag.
func withIdentity(n *yaml.Node, keys mergeKeys, id identity) *yaml.Node {
	for i, key := range keys {
		switch {
		case id[i] == "":
		case key == wholeItem && n.Tag != "":
			n = withStyle(node.Scalar(source.Of(n), "", n.Value), n.Style)
		case keyOf(n, key) == nil:
			value := node.Scalar(source.Of(n), "", id[i])
			if scalar.NeedsQuotesIn11(id[i]) {
				value.Style = yaml.DoubleQuotedStyle
			}
			n = node.With(n, key, value)
		}
	}
	return n
}

// shapeError returns the error for an item of the wrong shape, or nil if there is no such item.
func (l *listMerge) shapeError(it *item) error {
	switch {
	case it == nil:
		return nil
	case l.keys.ofScalars():
		return l.errorAt(it.written, it.inPatch,
			"expected a string or number as an item of %s, found %s", l.path, node.Describe(it.written))
	}
	return l.errorAt(it.written, it.inPatch,
		"expected a map with the key %s as an item of %s, found %s", l.keys[0], l.path, node.Describe(it.written))
}
