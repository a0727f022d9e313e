package fielddiff

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

// keyedList is a list in which every item has a label of its own.
type keyedList struct {
	items  []any
	labels []string
	index  map[string]int
}

// keyed labels items by the schema's keys, or else by their names.
func keyed(s *apischema.Schema, items []any) (list keyedList, ok bool) {
	list = keyedList{items: items, index: make(map[string]int, len(items))}
	for i, item := range items {
		label := s.Label(item)
		if name := apiobject.Text(item, "name"); label == "" && name != "" {
			label = "name=" + name
		}
		if _, taken := list.index[label]; taken || label == "" {
			return keyedList{}, false
		}
		list.labels, list.index[label] = append(list.labels, label), i
	}
	return list, true
}

// lists pairs items by their keys, or else by their place.
func (d *differ) lists(s *apischema.Schema, at Place, before, after []any) {
	was, wasKeyed := keyed(s, before)
	is, isKeyed := keyed(s, after)
	if !wasKeyed || !isKeyed {
		d.listsByPlace(s, at, before, after)
		return
	}
	origins := pairItems(s, was, is)
	kept := slices.DeleteFunc(slices.Clone(origins), func(i int) bool { return i < 0 })
	inOrder := slices.Sorted(slices.Values(kept))
	for i, label := range was.labels {
		if _, ok := slices.BinarySearch(inOrder, i); !ok {
			d.add(Removed, Place{at.Old.Item(i, label), at.New.Item(len(after), label)}, before[i], nil)
		}
	}
	var oldOrder, newOrder []string
	for j, label := range is.labels {
		i := origins[j]
		if i < 0 {
			d.add(Added, Place{at.Old.Item(len(before), label), at.New.Item(j, label)}, nil, after[j])
			continue
		}
		d.values(s.Item(), Place{at.Old.Item(i, was.labels[i]), at.New.Item(j, label)}, before[i], after[j])
		oldOrder, newOrder = append(oldOrder, was.labels[inOrder[len(oldOrder)]]), append(newOrder, label)
	}
	if !slices.Equal(kept, inOrder) {
		d.add(Reordered, at, oldOrder, newOrder)
	}
}

// pairItems returns, for each new item, the index of the old one, or -1. An item
// that took another's place and differs only in its key is that item, renamed.
func pairItems(s *apischema.Schema, was, is keyedList) []int {
	origins := make([]int, len(is.labels))
	next := 0
	for j, label := range is.labels {
		i, ok := was.index[label]
		if !ok && next < len(was.labels) && !slices.Contains(origins[:j], next) {
			_, stays := is.index[was.labels[next]]
			i, ok = next, !stays && reflect.DeepEqual(withoutKey(s, was.items[next]), withoutKey(s, is.items[j]))
		}
		if origins[j] = -1; ok {
			origins[j], next = i, i+1
		}
	}
	return origins
}

func withoutKey(s *apischema.Schema, item any) apiobject.Map {
	rest, key := maps.Clone(apiobject.MapAt(item)), "name"
	if keys := s.Keys(); len(keys) > 0 {
		key = keys[0]
	}
	delete(rest, key)
	return rest
}

// listsByPlace sets aside the items that both lists have in the same order, so
// that an insertion does not show as a change to every item after it.
func (d *differ) listsByPlace(s *apischema.Schema, at Place, before, after []any) {
	for _, run := range lcs.DiffLines(fingerprints(before), fingerprints(after)) {
		for i, j := run.Start, run.ReplStart; i < run.End || j < run.ReplEnd; i, j = i+1, j+1 {
			switch {
			case i >= run.End:
				d.add(Added, Place{at.Old.Item(len(before), ""), at.New.Item(j, "")}, nil, after[j])
			case j >= run.ReplEnd:
				d.add(Removed, Place{at.Old.Item(i, ""), at.New.Item(i, "")}, before[i], nil)
			default:
				d.values(s.Item(), Place{at.Old.Item(i, ""), at.New.Item(j, "")}, before[i], after[j])
			}
		}
	}
}

// fingerprints returns texts that are equal where the items are.
func fingerprints(items []any) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprintf("%#v", item)
	}
	return texts
}
