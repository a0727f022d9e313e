package pairing

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func itself(item string) string { return item }

func TestWaysOfPairing(t *testing.T) {
	byKey := func(before, after []string) Pairs[string] {
		p := Of(before, after)
		ByKey(p, func(item string) string { return strings.Trim(item, "?") })
		return p
	}
	inOrder := func(before, after []string) Pairs[string] { return InOrder(before, after, itself) }
	for _, c := range []struct {
		pair          func(before, after []string) Pairs[string]
		before, after string
		want, byPlace []int
	}{
		{byKey, "a b c", "c a b", []int{2, 0, 1}, []int{2, 0, 1}},
		{byKey, "a a a", "x a a", []int{None, 1, 2}, []int{0, 1, 2}},
		{byKey, "a ? b", "new a ? b", []int{None, 0, None, 2}, []int{None, 0, 1, 2}},
		{inOrder, "a b c", "b c a", []int{1, 2, None}, []int{1, 2, None}},
		{inOrder, "a b c", "a x y c", []int{0, None, None, 2}, []int{0, 1, None, 2}},
	} {
		p := c.pair(strings.Fields(c.before), strings.Fields(c.after))
		if !slices.Equal(p.OldOf, c.want) {
			t.Errorf("%s to %s: got %v, want %v", c.before, c.after, p.OldOf, c.want)
		}
		if p.ByPlace(func(int, int) bool { return true }); !slices.Equal(p.OldOf, c.byPlace) {
			t.Errorf("%s to %s, by place: got %v, want %v", c.before, c.after, p.OldOf, c.byPlace)
		}
	}
}

func TestPairsAreMutualAndEqual(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	list := func() (items []string) {
		for range r.IntN(400) {
			items = append(items, string(rune('a'+r.IntN(9))))
		}
		return items
	}
	for range 100 {
		before, after := list(), list()
		keyed := Of(before, after)
		ByKey(keyed, itself)
		for _, p := range []Pairs[string]{keyed, InOrder(before, after, itself)} {
			for j, i := range p.OldOf {
				if i != None && (p.NewOf[i] != j || before[i] != after[j]) {
					t.Fatalf("%v and %v: item %d is paired with %d", before, after, j, i)
				}
			}
		}
	}
}
