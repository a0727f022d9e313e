package emit_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// TestCases prints the file in.yaml of each case, as it is and corrected.
func TestCases(t *testing.T) {
	yamltest.Golden(t, func(t *testing.T, inputs map[string]string, corrected bool) string {
		var files source.Set
		rep := &diag.Reporter{Corrected: corrected}
		roots, err := yamlread.Documents(files.Add("in.yaml", inputs["in.yaml"]), rep)
		if err != nil {
			t.Fatal(err)
		}
		out, err := emit.Append(nil, roots[0], rep)
		return string(out) + yamltest.Messages(&files, rep, err)
	})
}

func TestFailureLeavesDestination(t *testing.T) {
	root := parse(t, "a: b\nc: .inf")
	if out, err := emit.Append([]byte("before"), root, new(diag.Reporter)); err == nil || string(out) != "before" {
		t.Errorf("Append gives %q, %v", out, err)
	}
	if out, err := emit.JSON([]byte("before"), root); err == nil || string(out) != "before" {
		t.Errorf("JSON gives %q, %v", out, err)
	}
}

func TestKeyOrderIgnoresInputOrder(t *testing.T) {
	// In the natural order v10 < v1a < v2 < v10.
	keys := strings.Fields("v10 v1a v2 v1 v1beta1 v11 v v02 w")
	random := rand.New(rand.NewPCG(1, 1))
	shuffled := func(keys []string) (string, error) {
		var content []*yaml.Node
		for _, i := range random.Perm(len(keys)) {
			content = append(content, node.String(source.Pos{}, keys[i]), node.String(source.Pos{}, "x"))
		}
		out, err := emit.Append(nil, node.Map(source.Pos{}, content...), new(diag.Reporter))
		return string(out), err
	}
	want, _ := shuffled(keys)
	for i := range 200 {
		if got, err := shuffled(keys); got != want || err != nil {
			t.Fatalf("got %v:\n%s\nwant:\n%s", err, got, want)
		}
		if _, err := shuffled(append(slices.Clone(keys[:3]), keys[i%3])); err == nil {
			t.Fatalf("a second %s goes unnoticed", keys[i%3])
		}
	}
}

func TestNoAllocations(t *testing.T) {
	root := parse(t, `
kind: Deployment
apiVersion: apps/v1
spec: {replicas: 3, paused: false, selector: null, args: [--port=80, "8080", 100m, "it's", "a\tb", "a\nb"]}
text: `+strings.Repeat("a line to fold ", 20))
	out, rep := make([]byte, 0, 4096), new(diag.Reporter)
	if n := testing.AllocsPerRun(10, func() { out, _ = emit.Append(out[:0], root, rep) }); n > 0 || len(out) == 0 {
		t.Errorf("%v allocations for %d bytes", n, len(out))
	}
}
