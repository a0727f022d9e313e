package build

import (
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

func TestUnchangedValuesKeepTheirPlaces(t *testing.T) {
	files := new(source.Set)
	parse := func(name, text string) *yaml.Node {
		documents, err := yamlread.Documents(files.Add(name, text), new(diag.Reporter))
		if err != nil {
			t.Fatal(err)
		}
		return documents[0]
	}
	old := parse("old", `mode: 0755
changed: before
args:
- first
- second
containers:
- name: web
  image: web:1
  port: 80
`)
	printed := parse("printed", `{added: new, args: [inserted, first, second], changed: after, mode: 493,
  containers: [{name: sidecar, port: 81}, {name: web, image: "web:2", port: 80}]}`)
	lines := map[string]int{"493": 1, "changed": 2, "first": 4, "second": 5, "web": 7, "image": 8, "80": 9}
	for _, value := range []string{"added", "new", "inserted", "after", "sidecar", "81", "web:2"} {
		lines[value] = 0
	}

	var check func(n *yaml.Node)
	check = func(n *yaml.Node) {
		if want, listed := lines[n.Value]; listed && node.IsScalar(n) {
			delete(lines, n.Value)
			if at := files.Locate(source.Of(n)); (at.File == "old") != (want > 0) || want > 0 && at.Line != want {
				t.Errorf("%s is at %s, want line %d of old (0 for the program)", n.Value, at, want)
			}
		}
		for _, child := range n.Content {
			check(child)
		}
	}
	if check(placedLike(printed, old)); len(lines) > 0 {
		t.Errorf("lost: %v", lines)
	}
}
