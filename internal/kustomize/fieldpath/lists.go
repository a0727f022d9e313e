package fieldpath

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/pattern"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Lists indexes long lists for a run of many paths, so that a selector is not
// tried on every item. The zero Lists is ready, and a nil one indexes nothing.
type Lists struct {
	// Each edit makes a new list, which keeps the position of the old one.
	byPlace map[listKey]*listIndex
}

type listKey struct {
	at source.Pos
	// key is that of the selector.
	key string
}

// listIndex holds, under each index, the texts of all items that any state of a list had there.
type listIndex struct {
	last  []*yaml.Node
	texts pattern.Index
}

// shortList is the length up to which a list is quicker read than indexed.
const shortList = 32

// candidates returns, in order, the indexes of the items whose value under key has
// all the literals, as it is or as it is written, and perhaps of others.
func (l *Lists) candidates(list *yaml.Node, key string, literals []string) []int {
	if l == nil || len(list.Content) <= shortList || len(literals) == 0 {
		all := make([]int, len(list.Content))
		for i := range all {
			all[i] = i
		}
		return all
	}
	found := slices.Sorted(slices.Values(l.indexOf(list, key).Containing(literals...)))
	return slices.DeleteFunc(slices.Compact(found), func(i int) bool { return i >= len(list.Content) })
}

func (l *Lists) indexOf(list *yaml.Node, key string) *pattern.Index {
	place := listKey{source.Of(list), key}
	if l.byPlace == nil {
		l.byPlace = map[listKey]*listIndex{}
	}
	if l.byPlace[place] == nil {
		l.byPlace[place] = new(listIndex)
	}
	x := l.byPlace[place]
	if last := x.last; len(last) != len(list.Content) || &last[0] != &list.Content[0] {
		for i, item := range list.Content {
			if i >= len(last) || item != last[i] {
				x.add(i, selectedValue(item, key))
			}
		}
	}
	x.last = list.Content
	return &x.texts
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
