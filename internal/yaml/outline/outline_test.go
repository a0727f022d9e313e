package outline_test

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/blockyaml"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/outline"
)

const header = "kind: CustomResourceDefinition\nspec:\n  scope: Cluster\n  versions:\n"

// property has keys out of order, and scalars that are printed otherwise than they are written.
const property = `type: object
required:
    - 'b'
    - a10
default: {z: 1.50, a: [yes, ~]}
description: "This one is long enough to be folded once it is printed, at a column
  that depends on its depth.\tIt has an escape too."
example: |-
  two
    lines
items:
- enum: [1, 0x10]
  title: it's  # a comment
`

// definition returns a CRD with many copies of a text, at several depths.
func definition(text string, copies int) string {
	var crd strings.Builder
	crd.WriteString(header + "  - name: v1\n    schema:\n")
	indent := "      "
	for i := copies; i > 0; i-- {
		fmt.Fprintf(&crd, "%sp%d:\n", indent, i)
		for line := range strings.Lines(text) {
			crd.WriteString(indent + "  " + strings.TrimSuffix(line, "\n") + "\n")
		}
		if i%16 == 0 {
			crd.WriteString(indent + "nested:\n" + indent + "- properties:\n")
			indent += "    "
		}
	}
	return crd.String() + "metadata: {name: a}\n"
}

// compare holds the outline of a text to its whole tree, and reports whether it has one.
func compare(t *testing.T, outlines *outline.Reader, text string) bool {
	t.Helper()
	const above = 7
	root, ok := outlines.Read(new(blockyaml.Reader), text, above)
	if !ok {
		return false
	}
	want, ok := new(blockyaml.Reader).Read(text, above)
	if !ok {
		t.Fatalf("only the outline is accepted of:\n%s", text)
	}
	if whole := outline.RestOf(root).Whole(root); !reflect.DeepEqual(whole, want) {
		t.Fatalf("the whole tree differs for:\n%s", text)
	}
	if !outline.Is(root) {
		return false
	}
	var gotReport, wantReport diag.Reporter
	got, gotErr := new(emit.Printer).Document(root, &gotReport)
	printed, wantErr := emit.Append(nil, want, &wantReport)
	if !got.Equal(emit.Document{string(printed)}) && gotErr == nil || (gotErr == nil) != (wantErr == nil) ||
		!reflect.DeepEqual(gotReport.Codes(), wantReport.Codes()) {
		t.Fatalf("for:\n%s\ngot %v, %v:\n%s\nwant %v, %v:\n%s",
			text, gotErr, gotReport.Codes(), got.AppendTo(nil), wantErr, wantReport.Codes(), printed)
	}
	return true
}

func TestAnOutlinePrintsAsTheWholeTree(t *testing.T) {
	var outlines outline.Reader // One for all: nothing may be left over from the last text.
	for name, text := range map[string]string{
		"one property":        definition(property, 1),
		"many parts":          definition(property, 200),
		"more than one block": definition("enum:\n"+strings.Repeat("- a\n", 5000), 3),
		"a map":               header + "    b: 1\n    a: 2\n",
		"an indented list":    header + "        - a\n",
	} {
		if !compare(t, &outlines, text) {
			t.Errorf("%s: no outline", name)
		}
	}
}

// repeated returns a CRD in which a long value stands three times, the second time with more text after it.
func repeated(value, more string) string {
	value = strings.Repeat("      - filler: to make it a part of its own\n", 20) + value
	return header + "    a:\n" + value + "    b:\n" + value + more + "    c:\n" + value + "metadata: {}\n"
}

func TestARepeatedPartEndsWhereItsTextDoes(t *testing.T) {
	const literal, plain = "      - |+\n        text\n", "      - text\n"
	for name, text := range map[string]string{
		"nothing more":         repeated(plain, ""),
		"one more item":        repeated(plain, plain),
		"a longer scalar":      repeated(plain, "        goes on\n"),
		"an empty line":        repeated(literal, "\n"),
		"a comment":            repeated(literal, "# a\n"),
		"a line of a literal":  repeated(literal, "        # a\n"),
		"under a list instead": strings.Replace(repeated(plain, ""), "    b:\n", "  other:\n  - b:\n", 1),
		"at another depth":     strings.Replace(repeated(plain, ""), "    b:\n", "    b:\n     d:\n", 1),
	} {
		if !compare(t, new(outline.Reader), text) {
			t.Errorf("%s: no outline", name)
		}
	}
}

func TestARepeatedPartIsKeptOnceAndPaidForEachTime(t *testing.T) {
	paid := 0
	fast := blockyaml.Reader{Pay: func(nodes int) bool { paid += nodes; return true }}
	root, _ := new(outline.Reader).Read(&fast, repeated("", ""), 0)
	parts := slices.DeleteFunc(slices.Clone(node.Get(root, "spec", "versions").Content), node.IsScalar)
	if len(parts) != 3 || parts[0] != parts[1] || parts[0] != parts[2] {
		t.Errorf("got the parts %v, want three times the same", parts)
	}
	if nodes := 3 * 20 * 3; paid < nodes {
		t.Errorf("%d of %d nodes were paid for", paid, nodes)
	}
}

func TestWhatIsNotOutlined(t *testing.T) {
	var outlines outline.Reader
	for name, text := range map[string]string{
		"an error in printing":    definition("a: 1\na: 2\n", 40),
		"a warning in printing":   definition("a: 123456789012345678901234567890\n", 40),
		"an anchor":               definition("a: &b 1\n", 40),
		"a long key":              definition(strings.Repeat("k", 200)+":\n"+strings.Repeat("- a\n", 200), 1),
		"a part below a long key": definition(strings.Repeat("k", 200)+":\n- b:\n"+strings.Repeat("  - a\n", 200), 1),
		"far longer in print":     definition("a: \""+strings.Repeat(`b\n`, 1000)+"\"\n", 1),
		"versions in brackets":    header + "    [a]\n",
		"no versions":             header,
		"a second spec":           "spec: {}\n" + definition(property, 1),
		"another kind":            "kind: Other\n" + definition(property, 1),
		"versions in a list":      "kind: CustomResourceDefinition\nspec:\n- versions:\n  - a\n",
	} {
		if compare(t, &outlines, text) {
			t.Errorf("%s: outlined", name)
		}
	}
}

func TestAnEditOfAnOutlineIsMadeWholeWithTheSameNodes(t *testing.T) {
	root, _ := new(outline.Reader).Read(new(blockyaml.Reader), definition(property, 1), 0)
	rest, edited := outline.RestOf(root), node.WithPath(root, node.String(source.Pos{}, "b"), "spec", "group")
	versions := func(root *yaml.Node) *yaml.Node { return node.Get(rest.Whole(root), "spec", "versions") }
	if whole := rest.Whole(edited); whole != rest.Whole(edited) || node.Text(whole, "spec", "group") != "b" {
		t.Error("the edit is lost, or its tree is made twice")
	}
	if !node.IsList(versions(root)) || versions(root) != versions(edited) {
		t.Error("the two trees do not share their versions")
	}
	if _, err := emit.Append(nil, edited, new(diag.Reporter)); err == nil {
		t.Error("an outline was printed as if it were whole")
	}
}

func TestAnEditThatIsDroppedIsNotKept(t *testing.T) {
	root, _ := new(outline.Reader).Read(new(blockyaml.Reader), definition(property, 1), 0)
	rest, value := outline.RestOf(root), node.String(source.Pos{}, "b")
	rest.Whole(node.With(root, "a", value))
	dropped := weak.Make(value)
	if runtime.GC(); dropped.Value() != nil {
		t.Error("the value is still in memory")
	}
	runtime.KeepAlive(rest)
}

func FuzzOutline(f *testing.F) {
	f.Add(property, "", uint8(20))
	f.Add("- a: >\n    b\n\n    c\n- - 'd\n\n    e'\n", "    - f\n", uint8(33))
	f.Add("      - a: |+\n          b\n", "\n    # c\n", uint8(0))
	var outlines outline.Reader
	f.Fuzz(func(t *testing.T, text, more string, copies uint8) {
		compare(t, &outlines, definition(text, int(copies%40)))
		compare(t, &outlines, header+text)
		compare(t, &outlines, repeated(text, more))
	})
}
