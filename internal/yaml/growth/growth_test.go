package growth_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
)

func TestAnEditCostsWhatItAdds(t *testing.T) {
	var at source.Pos
	large, small := node.String(at, strings.Repeat("x", 1<<20)), node.String(at, "x")
	list := node.List(at, node.List(at, large), small)
	root := node.With(node.With(node.Map(at), "a", list), "b", small)
	withList := func(items ...*yaml.Node) *yaml.Node { return node.With(root, "a", node.List(at, items...)) }
	for name, c := range map[string]struct {
		edited         *yaml.Node
		added, removed int64
	}{
		"a new key":       {node.With(root, "c", small), 0, 0},
		"keys in reverse": {node.Map(at, slices.Concat(root.Content[2:], root.Content[:2])...), 0, 0},
		"an item first":   {withList(small, list.Content[0], small), 0, 0},
		"a copy":          {node.With(root, "c", list), 1, 0},
		"an item twice":   {withList(small, list.Content[0], list.Content[0]), 1, 0},
		"a removal":       {node.Without(root, "a"), 0, 1},
	} {
		change := growth.Compare(root, c.edited, math.MaxInt64)
		if unit := growth.Own(large); change.Added/unit != c.added || change.Removed/unit != c.removed {
			t.Errorf("%s: got %+v", name, change)
		}
	}
}

func TestCountingStopsAtTheLimit(t *testing.T) {
	n := node.String(source.Pos{}, "x")
	for range 100 {
		n = node.List(source.Pos{}, n, n)
	}
	if change := growth.Compare(nil, n, 1<<20); change.Added <= 1<<20 {
		t.Errorf("got %+v", change)
	}
}
