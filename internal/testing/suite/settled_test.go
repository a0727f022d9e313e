package suite

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/testing/randomcluster"
)

// Rendering works in rounds, and renders a unit again only if something that it looked up has changed.
// With all the objects given from the start, each unit sees the settled cluster in its first round.
func TestRenderingAgainstTheSettledClusterChangesNothing(t *testing.T) {
	met := tally{}
	forEachChange(t, 120, randomcluster.New, func(c checkout) {
		check := func(state randomcluster.State) {
			first := c.render()
			second := c.render(objectsInCluster(first, state)...)
			if diff := cmp.Diff(outcomesOf(first), outcomesOf(second)); diff != "" {
				c.Fatalf("-first +second:\n%s", diff)
			}
			for _, u := range first {
				met[u.Kind+" "+string(u.State)]++
			}
		}
		check(c.Before)
		c.applyChange()
		check(c.After)
	})
	met.require(t, "Kustomization rendered", "Kustomization lacking", "Application rendered", "ApplicationSet rendered")
}

// objectsInCluster returns what the units give this cluster. A CRD for another one tells the scope of its kind too.
func objectsInCluster(units []*kply.Unit, state randomcluster.State) (files []kply.InputFile) {
	for _, u := range units {
		// The Applications of an ApplicationSet are named after it, and it is they that are sent.
		definition, _, _ := strings.Cut(u.Name, "-")
		isElsewhere := u.Kind != "ApplicationSet" && slices.Contains(state.Elsewhere, definition)
		for document := range strings.SplitSeq(string(u.YAML()), "\n---\n") {
			if !isElsewhere || strings.Contains(document, "\nkind: CustomResourceDefinition\n") {
				files = append(files, kply.InputFile{Name: u.String(), Data: []byte(document)})
			}
		}
	}
	return files
}
