package resmap

import (
	"slices"

	"github.com/kply/kply/resource"
)

// indexKind says which ids an index holds.
type indexKind int

const (
	byCurrentPlace indexKind = iota
	byAnyPlace
	indexKinds
)

// place is the part of an id that tells most objects apart. Its namespace is an effective one.
type place struct{ kind, name, namespace string }

// index lists, for each place, the slots that have ever had it. Entries are never
// removed, so whoever looks one up checks the Resource itself.
type index struct {
	// newest holds positions in entries, counted from 1.
	newest  map[place]int32
	entries []indexEntry
}

type indexEntry struct{ slot, older int32 }

// reindex adds the current id of a slot, and perhaps its previous ones, to the indexes that exist.
func (m *ResMap) reindex(slot int, withPrevious bool) {
	for kind, x := range m.indexes {
		if x != nil {
			m.addTo(indexKind(kind), slot, withPrevious)
		}
	}
}

func (m *ResMap) addTo(kind indexKind, slot int, withPrevious bool) {
	x := m.indexes[kind]
	r := m.slots[slot]
	add := func(key place) {
		if older := x.newest[key]; older == 0 || x.entries[older-1].slot != int32(slot) {
			x.entries = append(x.entries, indexEntry{int32(slot), older})
			x.newest[key] = int32(len(x.entries))
		}
	}
	add(m.placeOf(r.Id()))
	if withPrevious && kind != byCurrentPlace {
		for id := range r.PreviousIds() {
			add(place{id.Kind, id.Name, id.Namespace})
		}
	}
}

func (m *ResMap) placeOf(id resource.ResId) place { return place{id.Kind, id.Name, m.Namespace(id)} }

// lookUp returns, in order, the slots under a place whose Resources are accepted.
func (m *ResMap) lookUp(kind indexKind, key place, accept func(slot int, r *resource.Resource) bool) []int {
	if m.indexes[kind] == nil {
		m.indexes[kind] = &index{newest: make(map[place]int32, cap(m.slots)), entries: make([]indexEntry, 0, cap(m.slots))}
		for slot := range m.All() {
			m.addTo(kind, slot, true)
		}
	}
	var found []int
	for x, i := m.indexes[kind], m.indexes[kind].newest[key]; i != 0; i = x.entries[i-1].older {
		if slot := int(x.entries[i-1].slot); m.slots[slot] != nil && accept(slot, m.slots[slot]) {
			found = append(found, slot)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// holder returns the Resource before a slot that has r's current id, if any.
func (m *ResMap) holder(r *resource.Resource, before int) *resource.Resource {
	at := m.placeOf(r.Id())
	slots := m.lookUp(byCurrentPlace, at, func(slot int, other *resource.Resource) bool {
		return slot < before && sameKind(other.Id(), r.Id()) && m.placeOf(other.Id()) == at && r.Named() && other.Named()
	})
	if slots == nil {
		return nil
	}
	return m.slots[slots[0]]
}

func sameKind(a, b resource.ResId) bool { return a.Kind == b.Kind && a.APIVersion == b.APIVersion }

// Find returns the slots of the Resources that have or had an id.
func (m *ResMap) Find(id resource.ResId) []int {
	at := m.placeOf(id)
	return m.lookUp(byAnyPlace, at, func(_ int, r *resource.Resource) bool {
		for old := range r.PreviousIds() {
			if sameKind(old, id) && at == (place{old.Kind, old.Name, old.Namespace}) {
				return true
			}
		}
		return sameKind(r.Id(), id) && m.placeOf(r.Id()) == at
	})
}

// Matching returns, in order, the slots of the Resources that have or had an id
// that match accepts. If name is not empty, only objects that have had that name
// are tried. The namespace of a current id is as written.
func (m *ResMap) Matching(name string, match func(resource.ResId) bool) []int {
	named := func(yield func(clue) bool) { _ = name == "" || yield(clue{facet: nameFacet, texts: []string{name}}) }
	hasName := func(id resource.ResId) bool { return name == "" || id.Name == name }
	var found []int
	for slot, r := range m.candidates(named) {
		if r.HasHad(hasName) && r.HasHad(match) {
			found = append(found, slot)
		}
	}
	return found
}
