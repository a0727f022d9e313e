package merge

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// An item is a member of either list, and what has become of it. Several rows
// may hold it at once.
type item struct {
	// source is the item as written, and node is what the merge has made of it so far.
	source, node *yaml.Node
	inPatch      bool
	// walked tells that node has been through the merge.
	walked bool
	// into is the item of the target that this one was merged into.
	into *item
	// copies counts how often it appears in the result.
	copies int
}

// keyOf returns the node that holds an item's key, or nil. The empty key stands
// for the item itself, in a list of scalars.
func keyOf(item *yaml.Node, key string) *yaml.Node {
	if key == "" {
		return item
	}
	return node.Get(item, key)
}

// isBlank reports whether an item is null or {}.
func isBlank(n *yaml.Node) bool { return node.IsNull(n) || node.IsMap(n) && len(n.Content) == 0 }

// An index finds places in a list by the value of a key.
type index map[[2]string][]int

func (x index) add(key, value string, place int) {
	x[[2]string{key, value}] = append(x[[2]string{key, value}], place)
}

// A row is a list being rearranged, in which items are found by their keys
// without a scan. A removed item leaves a nil, so places never shift.
type row struct {
	keys  []string
	slots []*item
	// index is nil while the row is short. It may name places that no longer match.
	index index
	// odd holds the places of items that a sweep must see, whatever it looks for.
	odd []int
}

func newRow(keys []string, items []*item) *row {
	r := &row{keys: keys, slots: make([]*item, 0, len(items))}
	for _, it := range items {
		r.push(it)
	}
	return r
}

func (r *row) push(it *item) {
	r.slots = append(r.slots, it)
	switch {
	case r.index != nil:
		r.file(len(r.slots)-1, nil)
	case len(r.slots) > shortList:
		r.index = index{}
		for place := range r.slots {
			r.file(place, nil)
		}
	}
}

// file indexes a place, under those keys that its previous occupant did not share.
func (r *row) file(place int, previous *yaml.Node) {
	it := r.slots[place]
	if it == nil || r.index == nil {
		return
	}
	if isBlank(it.node) || !r.fits(it.node) {
		r.odd = append(r.odd, place)
	}
	for _, key := range r.keys {
		if now, before := keyOf(it.node, key), keyOf(previous, key); now != nil && (before == nil || before.Value != now.Value) {
			r.index.add(key, now.Value, place)
		}
	}
}

// fits reports whether n is the sort of item that the list is made of.
func (r *row) fits(n *yaml.Node) bool {
	if r.keys[0] == "" {
		return node.IsScalar(n)
	}
	return node.IsMap(n)
}

// candidates returns at least the places whose keys have the non-empty values.
func (r *row) candidates(keys, values []string) []int {
	var rarest [2]string
	for i, value := range values {
		if label := [2]string{keys[i], value}; value != "" && (rarest[1] == "" || len(r.index[label]) < len(r.index[rarest])) {
			rarest = label
		}
	}
	if r.index == nil || rarest[1] == "" {
		return upTo(len(r.slots))
	}
	if places := r.index[rarest]; len(places) > 1 {
		r.index[rarest] = slices.DeleteFunc(places, func(place int) bool { return r.slots[place] == nil })
	}
	return r.index[rarest]
}

// find returns the first item whose keys have the non-empty values. If all are
// empty, it looks for keys that are present and empty.
func (r *row) find(keys, values []string) *item {
	allEmpty := !slices.ContainsFunc(values, func(value string) bool { return value != "" })
	matches := func(n *yaml.Node) bool {
		for i, value := range values {
			if key := keyOf(n, keys[i]); (value != "" || allEmpty) && (key == nil || key.Value != value) {
				return false
			}
		}
		return true
	}
	for _, place := range r.candidates(keys, values) {
		if it := r.slots[place]; it != nil && matches(it.node) {
			return it
		}
	}
	return nil
}

// sweep puts with, which may be nil, in the place of every item that has the
// values, or else at the end. It drops blank items on its way, and returns the
// first item that does not fit, if it meets one.
//
// Here an empty value matches any item that has the key, and no values at all
// match everything. That is how an item without a key wipes out others.
func (r *row) sweep(keys, values []string, with *item) (misfit *item) {
	if len(values) == 0 {
		*r = row{keys: r.keys}
	}
	matches := func(n *yaml.Node) bool {
		for i, value := range values {
			if key := keyOf(n, keys[i]); key == nil || key.Value != value && (value != "" || keys[i] == "") {
				return false
			}
		}
		return true
	}
	places := r.candidates(keys, values)
	if len(r.odd) > 0 {
		places, r.odd = slices.Concat(r.odd, places), nil
	}
	placed := with == nil
	for _, place := range places {
		switch it := r.slots[place]; {
		case it == nil:
		case isBlank(it.node):
			r.slots[place] = nil
		case !r.fits(it.node):
			return it
		case matches(it.node):
			r.slots[place], placed = with, true
			r.file(place, it.node)
		}
	}
	if !placed && !node.IsNull(with.node) {
		r.push(with)
	}
	return nil
}

// items returns what is left in the row.
func (r *row) items() []*item {
	return slices.DeleteFunc(slices.Clone(r.slots), func(it *item) bool { return it == nil })
}
