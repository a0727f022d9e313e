package emit_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/testing/yamltest"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
)

// printWithLibraries takes root the way that kustomize does.
func printWithLibraries(root *yaml.Node) ([]byte, error) {
	encoded, err := kyaml.NewRNode(root).MarshalJSON()
	if err != nil {
		return nil, err
	}
	return k8syaml.JSONToYAML(encoded)
}

type failer interface {
	Fatalf(format string, args ...any)
}

// compare holds Append and JSON to the libraries, in what they print and in what they refuse.
func compare(t failer, root *yaml.Node) {
	var rep diag.Reporter
	got, err := emit.Append(nil, root, &rep)
	portable := !slices.Contains(rep.Codes(), diag.NotPortable)
	want, wantErr := printWithLibraries(root)
	if (err == nil && portable) != (wantErr == nil) || wantErr == nil && !bytes.Equal(got, want) {
		t.Fatalf("Append gives %v, %v:\n%s\nthe libraries give %v:\n%s\nfor %s", err, rep.Codes(), got, wantErr, want, yamltest.Describe(root))
	}
	got, err = emit.JSON(nil, root)
	want, wantErr = kyaml.NewRNode(root).MarshalJSON()
	if portable && ((err == nil) != (wantErr == nil) || !bytes.Equal(got, want)) {
		t.Fatalf("JSON gives %v:\n%s\nkyaml gives %v:\n%s\nfor %s", err, got, wantErr, want, yamltest.Describe(root))
	}
}

func anyTree(t *rapid.T) { compare(t, yamltest.Object(t, 4)) }

func TestTreesMatchLibraries(t *testing.T) { yamltest.Check(t, 1000, anyTree) }

// nest puts n at some column and indentation.
func nest(n *yaml.Node, keyWidth, depth int) *yaml.Node {
	n = node.Map(source.Pos{}, node.String(source.Pos{}, strings.Repeat("k", keyWidth)), n)
	for range depth {
		n = node.Map(source.Pos{}, node.String(source.Pos{}, "k"), node.List(source.Pos{}, n))
	}
	return n
}

func TestScalarsMatchLibraries(t *testing.T) {
	yamltest.Check(t, 1000, func(t *rapid.T) {
		compare(t, nest(yamltest.Scalar(t), rapid.IntRange(1, 90).Draw(t, "key width"), rapid.IntRange(0, 45).Draw(t, "depth")))
	})
}

// TestShortBlocksMatchLibraries tries every short arrangement of lines and margins.
func TestShortBlocksMatchLibraries(t *testing.T) {
	texts := []string{""}
	for i := 0; len(texts[i]) < 5; i++ {
		for _, c := range "a \n\t" {
			texts = append(texts, texts[i]+string(c))
		}
	}
	for _, text := range texts {
		for _, style := range []yaml.Style{yaml.LiteralStyle, yaml.FoldedStyle} {
			compare(t, nest(&yaml.Node{Kind: yaml.ScalarNode, Tag: node.TagString, Style: style, Value: text}, 1, 0))
		}
	}
}

func FuzzTree(f *testing.F) {
	f.Add(bytes.Repeat([]byte("seed of some length"), 200))
	f.Fuzz(rapid.MakeFuzz(anyTree))
}

// FuzzScalar prints any text in any style, as a value and as a key.
func FuzzScalar(f *testing.F) {
	for i, word := range yamltest.Words() {
		f.Add(word, uint8(0), uint8(0), uint8(i))
	}
	f.Add("a\n  b\n\nc\n\n", uint8(yaml.FoldedStyle), uint8(1), uint8(3))
	f.Add(strings.Repeat("it's  a long é line ", 9), uint8(0), uint8(1), uint8(70))
	f.Add(strings.Repeat("k", 1022), uint8(0), uint8(1), uint8(0))
	f.Add(strings.Repeat("k", 1023), uint8(0), uint8(1), uint8(0))
	tags := []string{"", node.TagString, node.TagInt, node.TagFloat, node.TagBool, node.TagNull, node.TagTimestamp, node.TagBinary, "!own"}
	f.Fuzz(func(t *testing.T, text string, style, tag, place uint8) {
		n := &yaml.Node{Kind: yaml.ScalarNode, Value: text, Style: yaml.Style(style % 64), Tag: tags[int(tag)%len(tags)]}
		compare(t, nest(n, int(place%100), int(place/100)))
		compare(t, nest(node.Map(source.Pos{}, n, n), 1, int(place%50)))
		compare(t, nest(&yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{n}}, 1, 0))
	})
}

func TestCorpusMatchesLibraries(t *testing.T) {
	documents := yamltest.Corpus(t)
	for _, root := range documents {
		compare(t, root)
	}
	t.Logf("compared %d documents", len(documents))
}

func parse(t testing.TB, text string) *yaml.Node {
	t.Helper()
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return document.Content[0]
}
