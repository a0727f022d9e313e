package merge

import (
	"slices"

	"github.com/kply/kply/internal/yaml/node"
)

// meanings finds items by what their keys mean to Kubernetes, where a port
// without a protocol is a TCP port.
type meanings struct {
	keys  []string
	items []*item
	exact map[string][]*item
	// partial is built when an item lacks a key that has no default.
	partial *row
}

func newMeanings(keys []string, items []*item) *meanings {
	m := &meanings{keys: keys, items: items, exact: make(map[string][]*item, len(items))}
	for _, it := range items {
		if values := m.of(it); values != nil {
			m.exact[joined(values)] = append(m.exact[joined(values)], it)
		}
	}
	return m
}

// of returns the values of an item's keys, or nil if it has none.
func (m *meanings) of(it *item) []string {
	values := valuesOf(it.source, m.keys)
	if slices.Max(values) == "" {
		return nil
	}
	if i := slices.Index(m.keys, "protocol"); i > 0 && values[i] == "" {
		values[i] = "TCP"
	}
	return values
}

// like returns the items that mean the same as it, or else the only one that
// agrees on the keys that it has.
func (m *meanings) like(it *item) []*item {
	values := m.of(it)
	if same := m.exact[joined(values)]; same != nil || !slices.Contains(values, "") {
		return same
	}
	if m.partial == nil {
		m.partial = newRow(m.keys, m.items)
	}
	var agreeing []*item
	for _, place := range m.partial.candidates(m.keys, values) {
		other := m.partial.slots[place]
		if theirs := m.of(other); theirs != nil && slices.Equal(union(values, theirs), theirs) {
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
func (j *join) asMeant() ([]*item, error) {
	for _, it := range j.all() {
		*it = item{source: it.source, node: it.source, inPatch: it.inPatch}
	}
	var target []*item
	if !j.added {
		target = slices.DeleteFunc(slices.Clone(j.target), func(it *item) bool { return isBlank(it.source) })
	}
	inTarget := newMeanings(j.keys, target)

	var first []*item
	for _, patch := range j.patch {
		if isBlank(patch.source) {
			continue
		}
		matches := slices.DeleteFunc(slices.Clone(inTarget.like(patch)), func(it *item) bool { return it.node == nil })
		changed, err := j.actOn(matches, patch)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 || len(j.inUse) == 1 {
			first = append(first, changed...)
		}
	}

	var result []*item
	for _, it := range slices.Concat(first, target) {
		if !it.walked {
			if err := j.settle(it, pair{target: it.node}); err != nil {
				return nil, err
			}
		}
		if it.copies++; it.copies == 1 && !isBlank(it.node) {
			result = append(result, it)
		}
	}
	return result, nil
}

// actOn applies an item of the patch to its matches, and returns the items that hold the result.
func (j *join) actOn(matches []*item, patch *item) ([]*item, error) {
	if len(matches) == 0 {
		if !node.IsMap(patch.source) {
			return nil, j.misfit(patch)
		}
		p := pair{patch: patch.source}
		if j.added {
			p = added(patch.source)
		}
		return []*item{patch}, j.settle(patch, p)
	}
	for _, it := range matches {
		patch.into = it
		if err := j.settle(it, pair{target: it.node, patch: patch.source}); err != nil {
			return nil, err
		}
	}
	return matches, nil
}

// settle makes the merge of a pair the new content of an item.
func (j *join) settle(it *item, p pair) (err error) {
	it.node, err = j.mergePair(p)
	it.walked = true
	return err
}
