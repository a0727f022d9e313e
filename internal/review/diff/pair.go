package diff

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/source"
)

// pair is one object on both sides. One of the two may be nil.
type pair struct{ before, after *object }

// identity is what some way of pairing asks two objects to have in common.
type identity struct {
	apiVersion, group, kind, namespace, name string
	start                                    source.Location
}

// identities returns what o can be known by, the surest first.
func (o *object) identities() [7]identity {
	id := o.Id()
	name := o.unhashedName()
	original, _ := o.OriginalId()
	return [...]identity{
		{apiVersion: id.APIVersion, kind: id.Kind, namespace: id.Namespace, name: id.Name},
		{group: id.Group(), kind: id.Kind, namespace: id.Namespace, name: name},
		// Overlays of one base give it other prefixes and namespaces.
		{group: id.Group(), kind: id.Kind, namespace: namespaceOf(original), name: original.Name},
		{group: id.Group(), kind: id.Kind, name: name},
		{group: id.Group(), kind: id.Kind, name: original.Name},
		// A kind has moved to another group.
		{kind: id.Kind, namespace: id.Namespace, name: name},
		// It was renamed where it is written.
		{kind: id.Kind, start: o.start()},
	}
}

func (o *object) unhashedName() string { return o.withoutHash(o.Id().Name) }

// withoutHash takes the name of o, which may be hidden.
func (o *object) withoutHash(name string) string {
	if dash := strings.LastIndexByte(name, '-'); o.NeedsHash() && dash >= 0 {
		return name[:dash]
	}
	return name
}

// candidate is an object that looks for its counterpart.
type candidate struct {
	*object
	identities [7]identity
	partner    *object
}

func candidatesOf(side *Side) []*candidate {
	all := make([]*candidate, len(side.Objects))
	for i, r := range side.Objects {
		o := &object{Resource: r, side: side, index: i}
		all[i] = &candidate{object: o, identities: o.identities()}
	}
	return all
}

// pairObjects returns the objects of the new side in order, each with its
// counterpart, and then the old ones that have none.
func pairObjects(before, after *Side) []pair {
	olds, news := candidatesOf(before), candidatesOf(after)
	for way := range len(candidate{}.identities) {
		waiting := unpaired(olds, way)
		for id, group := range unpaired(news, way) {
			// If the two sides have different numbers of them, it is not known which one is missing.
			if len(group) != len(waiting[id]) {
				continue
			}
			for i, c := range group {
				c.partner, waiting[id][i].partner = waiting[id][i].object, c.object
			}
		}
	}
	var pairs []pair
	for _, c := range news {
		pairs = append(pairs, pair{c.partner, c.object})
	}
	for _, c := range olds {
		if c.partner == nil {
			pairs = append(pairs, pair{before: c.object})
		}
	}
	return pairs
}

func unpaired(candidates []*candidate, way int) map[identity][]*candidate {
	groups := map[identity][]*candidate{}
	for _, c := range candidates {
		if c.partner == nil {
			groups[c.identities[way]] = append(groups[c.identities[way]], c)
		}
	}
	return groups
}

// isReordered looks only at objects that kept their ids, since the order follows from those.
func isReordered(pairs []pair) bool {
	var places []int
	for _, p := range pairs {
		if p.before != nil && p.after != nil && p.before.Id() == p.after.Id() {
			places = append(places, p.before.index)
		}
	}
	return !slices.IsSorted(places)
}

// Inventory is the names of the objects of a build, without hash suffixes.
type Inventory map[identity]bool

// InventoryOf returns the Inventory of a Side.
func InventoryOf(side Side) Inventory {
	names := Inventory{}
	for _, r := range side.Objects {
		names[identity{kind: r.Id().Kind, namespace: r.Id().Namespace, name: (&object{Resource: r}).unhashedName()}] = true
	}
	return names
}

// Similarity is the share of the larger Inventory that the other has too.
func (v Inventory) Similarity(other Inventory) float64 {
	if len(v) > len(other) {
		v, other = other, v
	}
	same := 0
	for name := range v {
		if other[name] {
			same++
		}
	}
	return float64(same) / float64(max(len(other), 1))
}

// SimilarAmong returns a search among some Inventories. It gives the indexes of all whose Similarity to
// its argument is above a share, and perhaps of others. They are in no order, and may repeat.
func SimilarAmong(all []Inventory, share float64) func(Inventory) []int {
	holders := map[identity][]int{}
	for i, v := range all {
		for name := range v {
			holders[name] = append(holders[name], i)
		}
	}
	return func(v Inventory) []int {
		lists := make([][]int, 0, len(v))
		for name := range v {
			lists = append(lists, holders[name])
		}
		// Having all of the commonest names, up to the share, is not enough.
		slices.SortFunc(lists, func(a, b []int) int { return len(b) - len(a) })
		return slices.Concat(lists[int(share*float64(len(v))):]...)
	}
}
