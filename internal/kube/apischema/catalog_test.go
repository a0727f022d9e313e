package apischema

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kply/kply/internal/kube/apiobject"
)

func TestGroupsLoadOnDemand(t *testing.T) {
	var c Catalog
	kind := c.KindOf(apiobject.Map{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole"})
	if !kind.BuiltIn || !kind.ClusterScoped || kind.Schema.Properties["metadata"].Properties["labels"] == nil {
		t.Errorf("got %+v", kind)
	}
	if got := slices.Sorted(maps.Keys(c.groups)); !slices.Equal(got, []string{"meta", "rbac"}) {
		t.Errorf("loaded %v", got)
	}
	if !c.KindOf(apiobject.Map{"apiVersion": "rbac.example.com/v1", "kind": "ClusterRole"}).Guessed {
		t.Error("a custom group was taken for a built-in one")
	}
}

func TestEveryReferenceIsDefined(t *testing.T) {
	files, err := builtin.ReadDir("builtin")
	if err != nil {
		t.Fatal(err)
	}
	var c Catalog
	var check func(s *Schema)
	check = func(s *Schema) {
		if s == nil {
			return
		}
		if s.Name != "" && c.builtInDefinition(s.Name) == nil {
			t.Errorf("%s is not defined", s.Name)
		}
		for _, child := range append(slices.Collect(maps.Values(s.Properties)), s.Items, s.Values) {
			check(child)
		}
	}
	for _, file := range files {
		group := c.group(strings.TrimSuffix(file.Name(), ".json"))
		for _, definition := range group.Definitions {
			check(definition)
		}
		for _, kind := range group.Kinds {
			check(kind.Schema)
			if c.builtIn(kind.APIVersion, kind.Kind) != kind {
				t.Errorf("%s %s is not in the file of its group", kind.APIVersion, kind.Kind)
			}
		}
	}
}

func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		new(Catalog).KindOf(apiobject.Map{"apiVersion": "apps/v1", "kind": "Deployment"})
	}
}
