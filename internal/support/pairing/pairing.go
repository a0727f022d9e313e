// Package pairing tells which items of an old list are which of a new one.
//
// A caller tries its ways of knowing an item in turn, the surest first. Each looks
// only at the items that are still unpaired, and takes time linear in the lists.
package pairing

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// None is the counterpart of an item that came or went.
const None = -1

// Pairs holds the counterparts found so far.
type Pairs[T any] struct {
	// OldOf has the index in the old list of each new item, and NewOf the reverse.
	OldOf, NewOf []int

	before, after []T
}

// Of starts with no item paired.
func Of[T any](before, after []T) Pairs[T] {
	return Pairs[T]{slices.Repeat([]int{None}, len(after)), slices.Repeat([]int{None}, len(before)), before, after}
}

func (p Pairs[T]) join(i, j int) { p.NewOf[i], p.OldOf[j] = j, i }

// Unmoved pairs the items that are equal and have kept their index. It comes first, and spares the other ways most of their work.
func Unmoved[T comparable](p Pairs[T]) {
	for i := range min(len(p.before), len(p.after)) {
		if p.before[i] == p.after[i] {
			p.join(i, i)
		}
	}
}

// ByKey pairs items with equal keys, wherever they have moved. Among several with
// one key, an item that kept its index goes first, and the others in their order.
// An item whose key is the zero K has none.
func ByKey[T any, K comparable](p Pairs[T], key func(T) K) {
	if !slices.Contains(p.NewOf, None) || !slices.Contains(p.OldOf, None) {
		return
	}
	var none K
	oldKeys, newKeys := unpairedKeys(p.before, p.NewOf, key), unpairedKeys(p.after, p.OldOf, key)
	waiting := map[K][]int{}
	for i, k := range oldKeys {
		switch {
		case k == none:
		case i < len(newKeys) && newKeys[i] == k:
			p.join(i, i)
		default:
			waiting[k] = append(waiting[k], i)
		}
	}
	for j, k := range newKeys {
		if queue := waiting[k]; len(queue) > 0 && p.OldOf[j] == None {
			p.join(queue[0], j)
			waiting[k] = queue[1:]
		}
	}
}

func unpairedKeys[T any, K comparable](items []T, counterparts []int, key func(T) K) []K {
	keys := make([]K, len(items))
	for i, item := range items {
		if counterparts[i] == None {
			keys[i] = key(item)
		}
	}
	return keys
}

// InOrder starts with the equal items that both lists have in the same order, as a
// diff of lines finds them. It is for lists whose order is their meaning.
func InOrder[T any](before, after []T, text func(T) string) Pairs[T] {
	p := Of(before, after)
	runs := lcs.DiffLines(unpairedKeys(before, p.NewOf, text), unpairedKeys(after, p.OldOf, text))
	i, j := 0, 0
	for _, run := range append(runs, lcs.Diff{Start: len(before)}) {
		for ; i < run.Start; i, j = i+1, j+1 {
			p.join(i, j)
		}
		i, j = run.End, run.ReplEnd
	}
	return p
}

// ByPlace pairs a new item with the old one whose place it took, if replaces
// agrees: the one after the counterpart of the paired item before it.
func (p Pairs[T]) ByPlace(replaces func(i, j int) bool) {
	i := 0
	for j := range p.after {
		if p.OldOf[j] == None && i < len(p.before) && p.NewOf[i] == None && replaces(i, j) {
			p.join(i, j)
		}
		if p.OldOf[j] != None {
			i = p.OldOf[j] + 1
		}
	}
}
