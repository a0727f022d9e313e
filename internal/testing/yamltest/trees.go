// Package yamltest serves the tests of the packages that build on scalar. It runs
// their case files, and draws trees with every mix of tag, style and text that
// parsing and transforming can leave behind.
package yamltest

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/kply/kply/internal/yaml/node"
)

// Check is rapid.Check with a fixed seed and a number of cases, unless the flags
// -rapid.seed and -rapid.checks say otherwise.
func Check(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(cases), "rapid.nofailfile": "true"}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// Words are texts that some reader takes for something other than a string, or nearly.
func Words() []string {
	return append(strings.Fields(`word ~ null Null nULL true False yes No on OFF y n 0 -0 +1 007 08 0755 0o17 0o-7 -0o7
		0b101 0b-1 -0b1 0x1F 0X_f 1_000 _1 1_ 1.0 1.10 -0.0 .5 ._5 .5_0 -.5 1. . 1e3 1E+3 1e-7 1e19 1e20 1e21 1e400 0x1p3
		100000 1000000 1000000.5 +inf +Infinity .inf -.Inf .NaN +.nan 1.2.3 100m 1Gi --flag - --- ... 9007199254740993
		9223372036854775807 9223372036854775808 18446744073709551616 -9223372036854775809 12:30 1:60 -1:2.5_ 2001-01-01
		2001-1-2T3:4:5Z 2001-01-01T10:00:00Z 2001-01-01t10:00:00.50+02:00 2001-13-01 2001-01-01T00:00:00+24:00
		<< [a] {a} #a a#b *a &a !a 'a' "1" a: ? = é YQ== /w== CWEKYg==`),
		"", "2001-01-01 10:00:00", "a: b", "- a", " 1", "1 # c", "a\nb", "\t1")
}

func pick[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

func oneIn(t *rapid.T, n int, label string) bool { return rapid.IntRange(1, n).Draw(t, label) == n }

// Text draws a word, or a text of pieces that matter to quoting and folding.
func Text(t *rapid.T) string {
	if oneIn(t, 3, "word") {
		return pick(t, "text", Words()...)
	}
	pieces := []string{"a", " ", "some words to fill a line", " ", "unbroken-run-of-some-length-to-pass-the-margin"}
	for _, group := range [][]string{
		{"\n", "\n", "\n\n", "\n  "},
		{"  ", "'", `"`, `\`, ":", "#", "-", "?", ",", "<", "---"},
		{"é", "語語語語語語語語語語", "\u00A0", "\uFFFD"},
		{"\t", "\r", "\x00", "\x1B", "😀", "\uFEFF"},
		{"\u2028", "\u2029", "\u0085"},
	} {
		if oneIn(t, 3, "group") {
			pieces = append(pieces, group...)
		}
	}
	if oneIn(t, 40, "unprintable") {
		pieces = append(pieces, "\x7F", "\u0090", "\uFFFE", "\xFF")
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 24).Draw(t, "pieces"), "")
}

// Scalar draws a scalar.
func Scalar(t *rapid.T) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: Text(t)}
	n.Style = pick(t, "style", 0, 0, 0, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle, yaml.LiteralStyle, yaml.FoldedStyle, yaml.FlowStyle)
	n.Tag = pick(t, "tag", (&yaml.Node{Kind: yaml.ScalarNode, Value: n.Value}).ShortTag(), node.TagString, "")
	if oneIn(t, 12, "odd tag") {
		n.Tag = pick(t, "tag", node.TagInt, node.TagFloat, node.TagBool, node.TagNull, node.TagTimestamp,
			node.TagBinary, node.TagMap, "!own", "!", "tag:yaml.org,2002:str")
	}
	if oneIn(t, 8, "tagged") {
		n.Style |= yaml.TaggedStyle
	}
	return n
}

// key draws mostly strings. Odd keys have no digits, since the libraries sort some
// keys with digits differently from run to run.
func key(t *rapid.T) *yaml.Node {
	if oneIn(t, 6, "odd key") {
		if n := Scalar(t); !strings.ContainsAny(n.Value, "0123456789") {
			return n
		}
	}
	name := pick(t, "key", "a", "b", "B", "_c", "a-b", "a2", "a10", "a02", "1", "1a", "é", "on", "", "a b", "a/b", "~",
		strings.Repeat("long key ", 9), strings.Repeat("k", 128), strings.Repeat("long key ", 15)+"s")
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: node.TagString, Value: name}
}

// Object draws a map with one key, over a number of levels. Odd keys at the root
// are left out because kustomize and its libraries differ on them.
func Object(t *rapid.T, depth int) *yaml.Node {
	root := collection(t, yaml.MappingNode)
	root.Content = []*yaml.Node{{Kind: yaml.ScalarNode, Value: "spec"}, mapping(t, depth)}
	return root
}

func mapping(t *rapid.T, depth int) *yaml.Node {
	m := collection(t, yaml.MappingNode)
	seen := map[string]bool{}
	for range rapid.IntRange(0, 4).Draw(t, "entries") {
		if k := key(t); !seen[k.Value] || oneIn(t, 10, "repeat") {
			seen[k.Value] = true
			m.Content = append(m.Content, k, tree(t, depth-1))
		}
	}
	return m
}

// tree draws a scalar, or a collection of up to a number of levels.
func tree(t *rapid.T, depth int) *yaml.Node {
	switch {
	case depth == 0 || oneIn(t, 2, "scalar"):
		return Scalar(t)
	case oneIn(t, 2, "map"):
		return mapping(t, depth)
	}
	list := collection(t, yaml.SequenceNode)
	for range rapid.IntRange(0, 3).Draw(t, "items") {
		list.Content = append(list.Content, tree(t, depth-1))
	}
	return list
}

func collection(t *rapid.T, kind yaml.Kind) *yaml.Node {
	n := &yaml.Node{Kind: kind}
	n.Tag = pick(t, "tag", n.ShortTag(), n.ShortTag(), "", node.TagNull)
	if oneIn(t, 6, "flow") {
		n.Style = yaml.FlowStyle
	}
	return n
}

// Describe shows all that a tree holds but positions, one node to a line.
func Describe(n *yaml.Node) string {
	var out strings.Builder
	var describe func(n *yaml.Node, indent string)
	describe = func(n *yaml.Node, indent string) {
		fmt.Fprintf(&out, "\n%skind %d, tag %q, style %d: %q", indent, n.Kind, n.Tag, n.Style, n.Value)
		for _, child := range n.Content {
			describe(child, indent+"  ")
		}
	}
	describe(n, "")
	return out.String()
}
