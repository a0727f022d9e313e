package fieldpath_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/kply/kply/internal/kustomize/fieldpath"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/node"
)

func TestListsChangeNoResult(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "ab", "a.b", "b", "1", "c d", "note"})
	yamltest.Check(t, 30, func(t *rapid.T) {
		var nowhere source.Pos
		list, lists := node.List(nowhere), new(fieldpath.Lists)
		for range 40 {
			name := node.String(nowhere, word.Draw(t, "name"))
			name.LineComment = rapid.SampledFrom([]string{"", "", "# note"}).Draw(t, "comment")
			list.Content = append(list.Content, node.With(node.Map(nowhere), "name", name))
		}
		for range 10 {
			expression := rapid.OneOf(word, rapid.SampledFrom([]string{"^a$", `"1"`, "new", "a|b"})).Draw(t, "expression")
			path := fieldpath.Path{"[name=" + expression + "]", rapid.SampledFrom([]string{"name", "value"}).Draw(t, "key")}
			if got, want := path.Pinned(list, lists), path.Pinned(list, nil); !slices.Equal(got, want) {
				t.Fatalf("%s is %s, expected %s", path, got, want)
			}
			value := node.String(nowhere, word.Draw(t, "value"))
			apply := func(lists *fieldpath.Lists) (*yaml.Node, string) {
				match := fieldpath.Match{Create: yaml.ScalarNode, Report: new(diag.Reporter), Lists: lists, Edit: func(*yaml.Node) (*yaml.Node, error) { return value, nil }}
				edited, err := match.Apply(list, path)
				return edited, fmt.Sprint(match.Count, match.Report.Codes(), err)
			}
			got, said := apply(lists)
			if want, wantSaid := apply(nil); !reflect.DeepEqual(got, want) || said != wantSaid {
				t.Fatalf("%s gives %s, expected %s", path, said, wantSaid)
			}
			if got != nil {
				list = got
			}
		}
	})
}
