package resmap_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// A fork has made no search yet, and so reads every object.
func TestManySearchesFindWhatTheFirstWould(t *testing.T) {
	yamltest.Check(t, 40, func(t *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "text") }
		text := func(choices ...string) settings.Text {
			return settings.Text{Value: pick(append([]string{"", "", "", "", "", ""}, choices...)...)}
		}
		object := func() *resource.Resource {
			root := node.Map(source.Pos{})
			set := func(value string, keys ...string) {
				root = node.WithPath(root, node.String(source.Pos{}, value), keys...)
			}
			set(pick("v1", "a.io/v1", "b.io/v2"), "apiVersion")
			set(pick("Namespace", "A", "B"), "kind")
			set(pick("a", "a.b", "a-b", "b", "ab"), "metadata", "name")
			set(pick("", "default", "a", "b"), "metadata", "namespace")
			set(pick("", "1", "2"), "metadata", pick("labels", "annotations"), pick("k", "l"))
			r, _ := resource.New(root)
			return r
		}
		m := resmap.New(resmap.Context{})
		for range 100 {
			_ = m.Append(resource.Step{}, object()) // Its id may be taken.
			if slots, _ := m.Select(new(resmap.Selector)); len(slots) > 1 {
				slot := rapid.SampledFrom(slots).Draw(t, "slot")
				if r := m.At(slot); pick("keep", "change") == "change" {
					m.Set(slot, resource.Step{}, r.Remembered(m.Namespace(r.Id()), "", "").WithNode(object().Node()))
				}
			}
			pairs := []string{"k=1", "k=", "k", "!k", "k!=1", "k in (1,2),l", "l>1"}
			written := settings.Selector{LabelSelector: text(pairs...), AnnotationSelector: text(pairs...), Target: settings.Target{
				Group: text("a.io"), Version: text("v2"), Kind: text("A", "A|B"),
				Name: text("a", "a.b", `a\.b`, "^b$", "a.*"), Namespace: text("default", "a", resmap.NoNamespace),
			}}
			selector, _ := resmap.NewSelector(&written)
			got, _ := m.Select(selector)
			if want, _ := m.Fork(m.Report).Select(selector); !slices.Equal(got, want) {
				t.Fatalf("%+v picks %v, expected %v", written, got, want)
			}
			if name := written.Name.Value; !slices.Equal(m.Matching(name, selector.MatchesId), m.Fork(m.Report).Matching(name, selector.MatchesId)) {
				t.Fatalf("%+v matches other objects", written)
			}
		}
	})
}
