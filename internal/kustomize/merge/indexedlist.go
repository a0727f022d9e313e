package merge

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// A keyValue is one field of an item, such as port: 53.
type keyValue struct{ key, value string }

// A keyIndex holds, for each field, the places in a list of the items that have it.
type keyIndex map[keyValue][]int

func (x keyIndex) add(field keyValue, place int) { x[field] = append(x[field], place) }

// An indexedList is a list whose items are found, replaced and removed by identity.
// It acts as kustomize's scans of the whole list do, but visits only the items
// that a scan would act on, which keeps the merge of long lists linear.
type indexedList struct {
	keys mergeKeys
	// slots has nil in place of a removed item, so that places never shift.
	slots []*item
	// index is nil while the list is short. It may name places that no longer match.
	index keyIndex
	// malformed holds the places of items that are blank or of the wrong shape.
	// The next edit has to meet them, though the index would not lead it there.
	malformed []int
}

func newIndexedList(keys mergeKeys, items []*item) *indexedList {
	x := &indexedList{keys: keys, slots: make([]*item, 0, len(items))}
	for _, it := range items {
		x.append(it)
	}
	return x
}

// items returns the items in order.
func (x *indexedList) items() []*item {
	return slices.DeleteFunc(slices.Clone(x.slots), func(it *item) bool { return it == nil })
}

func (x *indexedList) append(it *item) {
	x.slots = append(x.slots, it)
	switch {
	case x.index != nil:
		x.addToIndex(len(x.slots)-1, nil)
	case len(x.slots) > shortList:
		x.index = keyIndex{}
		for place := range x.slots {
			x.addToIndex(place, nil)
		}
	}
}

// find returns the first item that has the identity, or nil.
func (x *indexedList) find(id identity) *item {
	for _, place := range x.candidates(id) {
		if it := x.slots[place]; it != nil && id.finds(it.current, x.keys) {
			return it
		}
	}
	return nil
}

// put replaces every item that id overwrites, or appends if there is none.
// It fails as replace does.
func (x *indexedList) put(id identity, it *item) (wrongShape *item) {
	replaced, wrongShape := x.replace(id, it)
	if !replaced && wrongShape == nil && !node.IsNull(it.current) {
		x.append(it)
	}
	return wrongShape
}

// remove takes out every item that id overwrites. It fails as replace does.
func (x *indexedList) remove(id identity) (wrongShape *item) {
	_, wrongShape = x.replace(id, nil)
	return wrongShape
}

// replace puts with, which may be nil, in the place of every item that id
// overwrites. Like every edit of a list in kustomize, it also drops blank items,
// and fails on an item of the wrong shape, which it returns.
func (x *indexedList) replace(id identity, with *item) (replaced bool, wrongShape *item) {
	if len(id) == 0 {
		// With nothing to compare, kustomize keeps nothing. That is how an item
		// without a key wipes out the others.
		*x = indexedList{keys: x.keys}
	}
	places := x.candidates(id)
	if len(x.malformed) > 0 {
		places = slices.Concat(x.malformed, places)
		x.malformed = nil
	}
	for _, place := range places {
		switch it := x.slots[place]; {
		case it == nil:
		case isBlank(it.current):
			x.slots[place] = nil
		case !x.keys.allow(it.current):
			return replaced, it
		case id.overwrites(it.current, x.keys):
			x.slots[place] = with
			replaced = true
			x.addToIndex(place, it.current)
		}
	}
	return replaced, nil
}

// addToIndex indexes the item at a place. previous is the one that it replaced,
// if any, under whose fields the place is listed already.
func (x *indexedList) addToIndex(place int, previous *yaml.Node) {
	it := x.slots[place]
	if it == nil || x.index == nil {
		return
	}
	if isBlank(it.current) || !x.keys.allow(it.current) {
		x.malformed = append(x.malformed, place)
	}
	for _, key := range x.keys {
		now, before := keyOf(it.current, key), keyOf(previous, key)
		if now != nil && (before == nil || before.Value != now.Value) {
			x.index.add(keyValue{key, now.Value}, place)
		}
	}
}

// candidates returns the places of the items that have the values of id, and
// perhaps others. It goes by the rarest value: a port's number, not its protocol.
func (x *indexedList) candidates(id identity) []int {
	if x.index == nil || id.isEmpty() {
		return upTo(len(x.slots))
	}
	var rarest keyValue
	for i, value := range id {
		field := keyValue{x.keys[i], value}
		if value != "" && (rarest.value == "" || len(x.index[field]) < len(x.index[rarest])) {
			rarest = field
		}
	}
	// Forget removed items, or a much repeated identity would visit them all each time.
	if places := x.index[rarest]; len(places) > 1 {
		x.index[rarest] = slices.DeleteFunc(places, func(place int) bool { return x.slots[place] == nil })
	}
	return x.index[rarest]
}
