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

// eachGroup visits the built-in groups of each embedded release.
func eachGroup(t *testing.T, visit func(c *Catalog, group builtInGroup)) {
	files, err := embedded.ReadDir("builtin/" + Assumed.String())
	if err != nil {
		t.Fatal(err)
	}
	for release := Assumed; release <= Newest; release++ {
		c := &Catalog{Release: release}
		for _, file := range files {
			visit(c, c.group(strings.TrimSuffix(file.Name(), ".json")))
		}
	}
}

func TestEveryReferenceIsDefined(t *testing.T) {
	var check func(c *Catalog, s *Schema)
	check = func(c *Catalog, s *Schema) {
		if s == nil {
			return
		}
		if s.Name != "" && c.builtInDefinition(s.Name) == nil {
			t.Errorf("%s is not defined in %s", s.Name, c.Release)
		}
		for _, child := range append(slices.Collect(maps.Values(s.Properties)), s.Items, s.Values) {
			check(c, child)
		}
	}
	eachGroup(t, func(c *Catalog, group builtInGroup) {
		for name := range group.definitions {
			check(c, group.definitions.get(name))
		}
		for _, kind := range group.Kinds {
			check(c, kind.Schema)
			if c.builtIn(kind.APIVersion, kind.Kind) != kind {
				t.Errorf("%s %s is not in the file of its group", kind.APIVersion, kind.Kind)
			}
		}
	})
}

func TestEveryAddonKindHasItsFields(t *testing.T) {
	var c Catalog
	for _, group := range AddonGroups() {
		for _, release := range c.Addon(group).Releases {
			for _, kind := range release.Kinds {
				c.Addon(group).Link(kind)
				fields := kind.Schema.Properties
				if fields["metadata"].Properties["labels"] == nil || len(fields["spec"].Properties) == 0 {
					t.Errorf("%s %s of %s is not linked", kind.APIVersion, kind.Kind, release.Name)
				}
			}
		}
	}
}

func BenchmarkAddon(b *testing.B) {
	for _, group := range AddonGroups() {
		b.Run(group, func(b *testing.B) {
			for b.Loop() {
				addon := new(Catalog).Addon(group)
				addon.Link(addon.Releases[0].Kinds[0])
			}
		})
	}
}

func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		new(Catalog).KindOf(apiobject.Map{"apiVersion": "apps/v1", "kind": "Deployment"})
	}
}
