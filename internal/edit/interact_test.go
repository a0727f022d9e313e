package edit

import (
	"cmp"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/kply/kply/internal/testing/yamltest"
)

func TestImagesInteractingFindsWhatTryingEachPairDoes(t *testing.T) {
	name := rapid.StringOfN(rapid.RuneFrom([]rune("ab.:@/")), 0, 5, -1)
	yamltest.Check(t, 2000, func(t *rapid.T) {
		entries := make([]*yaml.Node, 8)
		for i := range entries {
			entries[i] = withText(withText(newMap(), "name", name.Draw(t, "name")), "newName", name.Draw(t, "newName"))
		}
		others := imagesInteracting(entries)
		for i, a := range entries {
			for j, b := range entries {
				want := couldOverlap(nameOf(a), nameOf(b)) || couldOverlap(cmp.Or(textOf(a, "newName"), nameOf(a)), nameOf(b))
				if slices.Contains(others(i), j) != want {
					t.Fatalf("%q, renamed to %q, and %q: expected %v", nameOf(a), textOf(a, "newName"), nameOf(b), want)
				}
			}
		}
	})
}
