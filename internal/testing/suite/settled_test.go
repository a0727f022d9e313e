package suite

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/testing/randomcluster"
	"github.com/kply/kply/resource"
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
	// Of two objects with one name, the cluster has the first.
	seen := map[resource.ResId][]string{}
	for _, u := range units {
		// The Applications of an ApplicationSet are named after it, and it is they that are sent.
		definition, _, _ := strings.Cut(u.Name, "-")
		isElsewhere := u.Kind != "ApplicationSet" && slices.Contains(state.Elsewhere, definition)
		documents := strings.Split(string(u.YAML()), "\n---\n")
		for i, object := range u.Resources() {
			document, id := documents[i], object.Id()
			name := resource.ResId{Kind: id.Kind, Name: id.Name}
			isTaken := slices.ContainsFunc(seen[name], func(other string) bool { return other == id.Namespace || other == "" || id.Namespace == "" })
			if !isTaken && (!isElsewhere || id.Kind == "CustomResourceDefinition") {
				seen[name] = append(seen[name], id.Namespace)
				files = append(files, kply.InputFile{Name: u.String(), Data: []byte(document)})
			}
		}
	}
	return files
}
