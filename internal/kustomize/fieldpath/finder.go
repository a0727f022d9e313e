package fieldpath

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/pattern"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Finder indexes long lists and maps for a run of many paths, so that they are not read from
// the start each time, though edits come between. The zero Finder is ready, and a nil one indexes nothing.
type Finder struct {
	// Each edit makes a new list or map, which keeps the position of the old one.
	lists map[listKey]*listIndex
	maps  map[source.Pos]*keyIndex
}

type listKey struct {
	at source.Pos
	// key is that of the selector.
	key string
}

// listIndex holds, under each index, the texts of all items that any state of a list had there.
type listIndex struct {
	seen  children
	texts pattern.Index
}

// keyIndex holds, for each key, the places that it had in any state of a map.
type keyIndex struct {
	seen   children
	places map[string][]int
}

// children is the state of a list or map that an index saw last.
type children []*yaml.Node

// update moves on to another state, and yields the children that are new in it.
func (c *children) update(now []*yaml.Node) iter.Seq2[int, *yaml.Node] {
	last := *c
	*c = now
	return func(yield func(int, *yaml.Node) bool) {
		if len(last) == len(now) && &last[0] == &now[0] {
			return
		}
		for i, child := range now {
			if (i >= len(last) || child != last[i]) && !yield(i, child) {
				return
			}
		}
	}
}

// short is the number of children up to which reading them is quicker than an index.
const short = 32

// Index is node.Index.
func (f *Finder) Index(m *yaml.Node, key string) int {
	if f == nil || !node.IsMap(m) || len(m.Content) <= 2*short {
		return node.Index(m, key)
	}
	x := entryOf(&f.maps, source.Of(m))
	if x.places == nil {
		x.places = map[string][]int{}
	}
	for i, child := range x.seen.update(m.Content) {
		if i%2 == 0 && !slices.Contains(x.places[child.Value], i) {
			x.places[child.Value] = append(x.places[child.Value], i)
			slices.Sort(x.places[child.Value])
		}
	}
	for _, i := range x.places[key] {
		if i < len(m.Content) && m.Content[i].Value == key {
			return i + 1
		}
	}
	return -1
}

// candidates returns, in order, the indexes of the items whose value under key has
// all the literals, as it is or as it is written, and perhaps of others.
func (f *Finder) candidates(list *yaml.Node, key string, literals []string) []int {
	if f == nil || len(list.Content) <= short || len(literals) == 0 {
		all := make([]int, len(list.Content))
		for i := range all {
			all[i] = i
		}
		return all
	}
	x := entryOf(&f.lists, listKey{source.Of(list), key})
	for i, item := range x.seen.update(list.Content) {
		x.add(i, selectedValue(item, key))
	}
	found := slices.Sorted(slices.Values(x.texts.Containing(literals...)))
	return slices.DeleteFunc(slices.Compact(found), func(i int) bool { return i >= len(list.Content) })
}

// entryOf returns the value for a key, which it makes if need be, as it does the map.
func entryOf[K comparable, V any](m *map[K]*V, key K) *V {
	if *m == nil {
		*m = map[K]*V{}
	}
	if (*m)[key] == nil {
		(*m)[key] = new(V)
	}
	return (*m)[key]
}

func (x *listIndex) add(i int, value *yaml.Node) {
	if value == nil {
		return
	}
	x.texts.Add(i, value.Value)
	x.texts.Add(i, asWritten(value))
	if hasComments(value) {
		text, _ := encode(value) // What cannot be written is not matched with its comments.
		x.texts.Add(i, text)
	}
}

// selectedValue returns what a selector with a key looks at in an item.
func selectedValue(item *yaml.Node, key string) *yaml.Node {
	if key == "" {
		return item
	}
	return node.Get(item, key)
}
