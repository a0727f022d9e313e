package resourceset

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// placer gives each node that a template has printed its place: that of an input which it only copies, or else that in the template.
type placer struct {
	template
	input *input
	// file is what was printed, and lineMap holds the line of the template for each of its own.
	file    *source.File
	lineMap []int
}

func (p placer) placed(document *yaml.Node) *yaml.Node {
	return p.copied(document, p.written, p.text.At, "")
}

// copied returns n with its places. written is what stands for it in an item of resources, around is the place of what holds it,
// and key is its own.
func (p placer) copied(n, written *yaml.Node, around source.Pos, key string) *yaml.Node {
	at, action := p.origin(n, written, around)
	// An id stays where the object is, since many share one input.
	if node.IsScalar(n) && strings.Contains(action, leftDelimiter) && !slices.Contains([]string{"kind", "name", "namespace"}, key) {
		at = p.input.placeOf(n.Value, action).Or(at).AsSecretAs(at)
	}

	content := make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		inner := "kind" // A key is no value.
		if node.IsList(n) {
			inner = key
		} else if i%2 == 1 {
			inner = n.Content[i-1].Value
		}
		content[i] = p.copied(child, counterpart(n, i, written), at, inner)
	}
	return at.Stamp(node.WithContent(n, content))
}

// origin returns the place and the text of the piece of the template that has printed a node.
func (p placer) origin(n, written *yaml.Node, around source.Pos) (at source.Pos, text string) {
	if p.written != nil {
		return source.Of(written).Or(around), node.Text(written)
	}
	line := n.Line - p.file.LineBase()
	text = p.lines[p.lineInTemplate(line)-1]
	at = p.placeOfLine(line)
	for _, piece := range p.secrets {
		if node.IsScalar(n) && strings.Contains(text, piece.Value) && strings.Contains(n.Value, piece.Value) {
			at = at.Secret()
		}
	}
	return at, text
}

// counterpart returns what stands in written for a child of n. One action may have printed all of them.
func counterpart(n *yaml.Node, i int, written *yaml.Node) *yaml.Node {
	switch {
	case node.IsScalar(written):
		return written
	case node.IsList(n) && node.IsList(written) && i < len(written.Content):
		return written.Content[i]
	case node.IsMap(n) && node.IsMap(written):
		if value := node.Index(written, n.Content[i-i%2].Value); value >= 0 {
			return written.Content[value-1+i%2]
		}
	}
	return nil
}

func (p placer) lineInTemplate(printed int) int {
	if printed < 1 || len(p.lineMap) == 0 {
		return 1
	}
	return p.lineMap[min(printed, len(p.lineMap))-1]
}

// placeOfLine returns where a line that was printed is written, as far as the template is written line by line.
func (p placer) placeOfLine(printed int) source.Pos {
	if p.text.Style != yaml.LiteralStyle {
		return p.text.At
	}
	return p.text.At.Below(p.lineInTemplate(printed))
}
