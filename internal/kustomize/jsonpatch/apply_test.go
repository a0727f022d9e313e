package jsonpatch_test

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/jsonpatch"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

func read(t testing.TB, files *source.Set, name, text string) *yaml.Node {
	t.Helper()
	root, err := yamlread.Settings(files.Add(name, text), new(diag.Reporter))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func apply(t testing.TB, files *source.Set, root *yaml.Node, text string, rep *diag.Reporter) (*yaml.Node, error) {
	t.Helper()
	patch, err := jsonpatch.Parse(read(t, files, "patch.yaml", text), strings.HasPrefix(text, "["))
	if err != nil {
		return nil, err
	}
	return patch.Apply(root, rep)
}

// TestCases applies the patch.yaml of each case to its in.yaml, and prints the result.
func TestCases(t *testing.T) {
	yamltest.Golden(t, func(t *testing.T, inputs map[string]string, corrected bool) string {
		var files source.Set
		var out []byte
		rep := &diag.Reporter{Corrected: corrected}
		root, err := apply(t, &files, read(t, &files, "in.yaml", inputs["in.yaml"]), inputs["patch.yaml"], rep)
		if err == nil {
			out, err = emit.Append(nil, root, rep)
		}
		return string(out) + yamltest.Messages(&files, rep, err)
	})
}

func TestPositionsAndSharing(t *testing.T) {
	var files source.Set
	root := read(t, &files, "in.yaml", "kept:\n  a: b\nrestyled: 'c'\nold: 1000000\n")
	got, err := apply(t, &files, root, "- op: add\n  path: /added\n  value: {d: yes}\n- {op: move, from: /old, path: /moved}\n", new(diag.Reporter))
	if err != nil {
		t.Fatal(err)
	}
	if node.Get(got, "kept") != node.Get(root, "kept") {
		t.Error("a map that did not change was copied")
	}
	for path, want := range map[string]string{"": "in.yaml:1:1", "restyled": "in.yaml:3:11", "moved": "in.yaml:4:6", "added d": "patch.yaml:3:14"} {
		if at := files.Locate(source.Of(node.Get(got, strings.Fields(path)...))); at.String() != want {
			t.Errorf("%q is at %s, want %s", path, at, want)
		}
	}
}

func TestGrowthIsBounded(t *testing.T) {
	const doubling = "- {op: copy, from: /a, path: /a/-}\n"
	deep := strings.Repeat("[", 100) + strings.Repeat("]", 100)
	deepening := fmt.Sprintf("- {op: add, path: /b, value: %s}\n- {op: move, from: /a, path: /b%s}\n- {op: move, from: /b, path: /a}\n",
		deep, strings.Repeat("/0", 100))
	for _, c := range []struct {
		name, patch string
		times       int
		want        string
	}{
		{"one patch", strings.Repeat(doubling, 30), 1, "limit of 64 MiB"},
		{"many patches", doubling, 30, "limit of 64 MiB"},
		{"copies thrown away", strings.Repeat(doubling, 12) + strings.Repeat("- {op: copy, from: /a, path: /b}\n", 1000), 1, "limit of 64 MiB"},
		{"moves", deepening, 3, "deeper than the limit"},
		{"moves and a copy", strings.Repeat(deepening, 3) + doubling, 1, "deeper than the limit"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var files source.Set
			var err error
			root, rep := read(t, &files, "in.yaml", "a: [x]"), new(diag.Reporter).Spending(budget.New(64<<20))
			for i := 0; i < c.times && err == nil; i++ {
				root, err = apply(t, &files, root, c.patch, rep)
			}
			if got := yamltest.Messages(&files, rep, err); !strings.HasPrefix(got, "patch.yaml:") || !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q at a place in the patch", got, c.want)
			}
		})
	}
}

// schema returns about 1 MB of YAML in the manner of a CRD.
func schema(t testing.TB) *yaml.Node {
	var text strings.Builder
	text.WriteString("properties:\n")
	for i := range 1700 {
		fmt.Fprintf(&text, `  field-%c%c%c:
    description: %s
    properties:
      name:
        description: |-
          Name of the referent.
          More info: see the manual.
        maxLength: 253
        type: string
    required:
    - name
    type: object
`, 'a'+i/676, 'a'+i/26%26, 'a'+i%26, strings.Repeat("Selects a key of a ConfigMap in the same namespace. ", 7)+"It is optional.")
	}
	return parse(t, text.String())
}

func TestRoundTripSharesWhatItLeaves(t *testing.T) {
	root := schema(t)
	if got, err := jsonpatch.Patch(nil).Apply(root, new(diag.Reporter)); got != root {
		t.Errorf("got another tree, or the error %v", err)
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	root := schema(b)
	b.Run("direct", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := jsonpatch.Patch(nil).Apply(root, new(diag.Reporter)); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("libraries", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := applyWithLibraries(nil, root); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkManyOperations(b *testing.B) {
	var text strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&text, "- {op: add, path: /data/key%d, value: x}\n", i)
	}
	patch, err := jsonpatch.Parse(parse(b, text.String()), false)
	if err != nil {
		b.Fatal(err)
	}
	root := parse(b, "data: {}")
	for b.Loop() {
		if _, err := patch.Apply(root, new(diag.Reporter)); err != nil {
			b.Fatal(err)
		}
	}
}
