package fielddiff

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/pairing"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// selectorsOf tells items apart by the schema's keys, or else by their names. It
// fails unless every item has a selector of its own.
func selectorsOf(s *apischema.Schema, items []any) (selectors []yamlpath.Selector, ok bool) {
	taken := make(map[string]bool, len(items))
	for _, item := range items {
		selector := s.Selector(item)
		if name := apiobject.Text(item, "name"); selector == nil && name != "" {
			selector = yamlpath.Selector{{Key: "name", Value: name}}
		}
		text := selector.String()
		if selector == nil || taken[text] {
			return nil, false
		}
		selectors = append(selectors, selector)
		taken[text] = true
	}
	return selectors, true
}

// lists pairs items by their keys, or else by their place.
func (d *differ) lists(s *apischema.Schema, at Place, before, after []any) {
	was, wasKeyed := selectorsOf(s, before)
	is, isKeyed := selectorsOf(s, after)
	if !wasKeyed || !isKeyed {
		d.listsByPlace(s, at, before, after)
		return
	}
	pairs := pairing.Of(was, is)
	pairing.ByKey(pairs, yamlpath.Selector.String)
	// An item that took another's place and differs only in its key is that item, renamed.
	pairs.ByPlace(func(i, j int) bool { return apiobject.Equal(withoutKey(s, before[i]), withoutKey(s, after[j])) })

	var oldOrder, newOrder []string
	var moves []int
	for i, j := range pairs.NewOf {
		if j == pairing.None {
			d.add(Removed, Place{at.Old.Item(i, was[i]...), at.New.Item(len(after), was[i]...)}, before[i], nil)
			continue
		}
		oldOrder = append(oldOrder, was[i].String())
		moves = append(moves, j)
	}
	for j, i := range pairs.OldOf {
		if i == pairing.None {
			d.add(Added, Place{at.Old.Item(len(before), is[j]...), at.New.Item(j, is[j]...)}, nil, after[j])
			continue
		}
		d.values(s.Item(), Place{at.Old.Item(i, was[i]...), at.New.Item(j, is[j]...)}, before[i], after[j])
		newOrder = append(newOrder, is[j].String())
	}
	if !slices.IsSorted(moves) {
		d.add(Reordered, at, oldOrder, newOrder)
	}
}

func withoutKey(s *apischema.Schema, item any) apiobject.Map {
	rest := maps.Clone(apiobject.MapAt(item))
	key := "name"
	if keys := s.Keys(); len(keys) > 0 {
		key = keys[0]
	}
	delete(rest, key)
	return rest
}

// listsByPlace sets aside the items that both lists have in the same order, so
// that an insertion does not show as a change to every item after it.
func (d *differ) listsByPlace(s *apischema.Schema, at Place, before, after []any) {
	pairs := pairing.InOrder(before, after, func(item any) string { return fmt.Sprintf("%#v", item) })
	pairs.ByPlace(func(int, int) bool { return true })
	for i, j := 0, 0; i < len(before) || j < len(after); {
		switch {
		case i < len(before) && pairs.NewOf[i] == pairing.None:
			d.add(Removed, Place{at.Old.Item(i), at.New.Item(i)}, before[i], nil)
			i++
		case pairs.OldOf[j] == pairing.None:
			d.add(Added, Place{at.Old.Item(len(before)), at.New.Item(j)}, nil, after[j])
			j++
		default:
			d.values(s.Item(), Place{at.Old.Item(i), at.New.Item(j)}, before[i], after[j])
			i, j = i+1, j+1
		}
	}
}
