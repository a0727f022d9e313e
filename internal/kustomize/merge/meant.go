package merge

import (
	"slices"

	"github.com/kply/kply/internal/yaml/node"
)

// meanings finds items by what their keys mean to Kubernetes, where a port
// without a protocol is a TCP port.
type meanings struct {
	keys  mergeKeys
	items []*item
	exact map[string][]*item
	// partial is built when an item lacks a key that has no default.
	partial *indexedList
}

func newMeanings(keys mergeKeys, items []*item) *meanings {
	m := &meanings{keys: keys, items: items, exact: make(map[string][]*item, len(items))}
	for _, it := range items {
		if id := m.of(it); id != nil {
			m.exact[id.mapKey()] = append(m.exact[id.mapKey()], it)
		}
	}
	return m
}

// of returns an item's identity, or nil if it has none of the keys.
func (m *meanings) of(it *item) identity {
	id := identityOf(it.written, m.keys)
	if id.isEmpty() {
		return nil
	}
	if i := slices.Index(m.keys, "protocol"); i > 0 && id[i] == "" {
		id[i] = "TCP"
	}
	return id
}

// like returns the items that mean the same as it, or else the only one that
// agrees on the keys that it has.
func (m *meanings) like(it *item) []*item {
	id := m.of(it)
	if same := m.exact[id.mapKey()]; same != nil || !slices.Contains(id, "") {
		return same
	}
	if m.partial == nil {
		m.partial = newIndexedList(m.keys, m.items)
	}
	var agreeing []*item
	for _, place := range m.partial.candidates(id) {
		other := m.partial.slots[place]
		if theirs := m.of(other); theirs != nil && slices.Equal(union(id, theirs), theirs) {
			if agreeing != nil {
				return nil
			}
			agreeing = []*item{other}
		}
	}
	return agreeing
}

// asMeant merges the lists so that nothing is lost. Each item of the patch acts
// in turn on every item of the target that means the same, or else is added.
// Items without a key, and repeats, all stay. The order is kustomize's.
func (l *listMerge) asMeant() ([]*item, error) {
	for _, it := range l.all() {
		*it = item{written: it.written, current: it.written, inPatch: it.inPatch}
	}
	var target []*item
	if !l.added {
		target = slices.DeleteFunc(slices.Clone(l.target), func(it *item) bool { return isBlank(it.written) })
	}
	inTarget := newMeanings(l.keys, target)

	var first []*item
	for _, patch := range l.patch {
		if isBlank(patch.written) {
			continue
		}
		matches := slices.DeleteFunc(slices.Clone(inTarget.like(patch)), func(it *item) bool { return it.current == nil })
		changed, err := l.applyItem(matches, patch)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 || len(l.usedKeys) == 1 {
			first = append(first, changed...)
		}
	}

	var result []*item
	for _, it := range slices.Concat(first, target) {
		if !it.merged {
			if err := l.mergeInto(it, pair{target: it.current}); err != nil {
				return nil, err
			}
		}
		it.timesInResult++
		if it.timesInResult == 1 && !isBlank(it.current) {
			result = append(result, it)
		}
	}
	return result, nil
}

// applyItem applies an item of the patch to its matches, and returns the items that hold the result.
func (l *listMerge) applyItem(matches []*item, patch *item) ([]*item, error) {
	if len(matches) == 0 {
		if !node.IsMap(patch.written) {
			return nil, l.shapeError(patch)
		}
		p := pair{patch: patch.written}
		if l.added {
			p = added(patch.written)
		}
		return []*item{patch}, l.mergeInto(patch, p)
	}
	for _, it := range matches {
		patch.mergedInto = it
		if err := l.mergeInto(it, pair{target: it.current, patch: patch.written}); err != nil {
			return nil, err
		}
	}
	return matches, nil
}

// mergeInto makes the merge of a pair the new content of an item.
func (l *listMerge) mergeInto(it *item, p pair) (err error) {
	it.current, err = l.mergePair(p)
	it.merged = true
	return err
}
