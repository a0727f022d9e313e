package fieldpath_test

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/kply/kply/internal/kustomize/fieldpath"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/node"
)

func TestFinderChangesNoResult(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "ab", "a.b", "b", "1", "c d", "note"})
	yamltest.Check(t, 30, func(t *rapid.T) {
		var nowhere source.Pos
		list, finder := node.List(nowhere), new(fieldpath.Finder)
		for range 40 {
			name := node.String(nowhere, word.Draw(t, "name"))
			name.LineComment = rapid.SampledFrom([]string{"", "", "# note"}).Draw(t, "comment")
			list.Content = append(list.Content, node.With(node.Map(nowhere), "name", name))
		}
		for range 10 {
			expression := rapid.OneOf(word, rapid.SampledFrom([]string{"^a$", `"1"`, "new", "a|b"})).Draw(t, "expression")
			path := fieldpath.Path{"[name=" + expression + "]", rapid.SampledFrom([]string{"name", "value"}).Draw(t, "key")}
			if got, want := path.Pinned(list, finder), path.Pinned(list, nil); !slices.Equal(got, want) {
				t.Fatalf("%s is %s, expected %s", path, got, want)
			}
			value := node.String(nowhere, word.Draw(t, "value"))
			apply := func(finder *fieldpath.Finder) (*yaml.Node, string) {
				match := fieldpath.Match{
					Create: yaml.ScalarNode,
					Report: new(diag.Reporter),
					Finder: finder,
					Edit:   func(*yaml.Node) (*yaml.Node, error) { return value, nil },
				}
				edited, err := match.Apply(list, path)
				return edited, fmt.Sprint(match.Count, match.Report.Codes(), err)
			}
			got, said := apply(finder)
			if want, wantSaid := apply(nil); !reflect.DeepEqual(got, want) || said != wantSaid {
				t.Fatalf("%s gives %s, expected %s", path, said, wantSaid)
			}
			if got != nil {
				list = got
			}
		}
	})
}

// The maps share a position, as the states of one do, and have keys that repeat, move and go.
func TestFinderFindsTheFirstOfAKey(t *testing.T) {
	key := rapid.Map(rapid.IntRange(0, 60), strconv.Itoa)
	yamltest.Check(t, 30, func(t *rapid.T) {
		var nowhere source.Pos
		m, finder := node.Map(nowhere), new(fieldpath.Finder)
		for _, text := range rapid.SliceOfN(key, 50, 50).Draw(t, "keys") {
			m.Content = append(m.Content, node.String(nowhere, text), node.String(nowhere, key.Draw(t, "value")))
		}
		for range 30 {
			wanted := key.Draw(t, "wanted")
			if got, want := finder.Index(m, wanted), node.Index(m, wanted); got != want {
				t.Fatalf("%s is at %d, expected %d", wanted, got, want)
			}
			switch rapid.IntRange(0, 2).Draw(t, "edit") {
			case 0:
				m = node.With(m, key.Draw(t, "set"), node.String(nowhere, wanted))
			case 1:
				m = node.Without(m, key.Draw(t, "removed"))
			}
		}
	})
}
