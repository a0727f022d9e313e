package yamlpath_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

func TestFinderAgreesWithReadingFromTheStart(t *testing.T) {
	word := rapid.SampledFrom([]string{"", "a", "b", "c", "d", "e"})
	field := rapid.Custom(func(t *rapid.T) yamlpath.Field {
		return yamlpath.Field{Key: word.Draw(t, "key"), Value: word.Draw(t, "value")}
	})
	yamltest.Check(t, 200, func(t *rapid.T) {
		var nowhere source.Pos
		m, list, finder := node.Map(nowhere), node.List(nowhere), new(yamlpath.Finder)
		for range 40 {
			item := node.String(nowhere, word.Draw(t, "item"))
			for _, f := range rapid.SliceOfN(field, 0, 2).Draw(t, "fields") {
				item = node.WithPath(item, node.String(nowhere, f.Value), f.Key)
			}
			m.Content, list.Content = append(m.Content, node.String(nowhere, word.Draw(t, "key")), item), append(list.Content, item)
		}
		for range 10 {
			selector, defaults := yamlpath.Selector(rapid.SliceOfN(field, 1, 2).Draw(t, "selector")), rapid.SliceOfN(field, 0, 2).Draw(t, "defaults")
			if got, want := finder.Item(list, selector, defaults...), selector.Index(list, defaults...); got != want {
				t.Fatalf("[%s] is item %d, expected %d", selector, got, want)
			}
			if key := selector[0].Key; finder.Get(m, key) != node.Get(m, key) {
				t.Fatalf("%q leads elsewhere", key)
			}
		}
	})
}
