package emit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// Document is the text of one tree, in pieces, so that what was printed ahead is not copied.
type Document []string

// Len returns the length of the text.
func (d Document) Len() (length int) {
	for _, piece := range d {
		length += len(piece)
	}
	return length
}

// AppendTo appends the text to dst.
func (d Document) AppendTo(dst []byte) []byte {
	dst = slices.Grow(dst, d.Len())
	for _, piece := range d {
		dst = append(dst, piece...)
	}
	return dst
}

// Equal reports whether two Documents have the same text, however it is cut.
func (d Document) Equal(other Document) bool {
	return slices.Equal(d, other) || len(d)+len(other) > 2 && strings.Join(d, "") == strings.Join(other, "")
}

// A Printer prints one tree after another through the same buffer. The zero Printer is ready for use.
type Printer struct{ buffer []byte }

// Document is Append for a tree that may hold nodes from Ahead.
func (pr *Printer) Document(root *yaml.Node, rep *diag.Reporter) (Document, error) {
	const usualSize = 2 << 10
	p := printer{out: slices.Grow(pr.buffer[:0], usualSize), rep: rep, at: source.Of(root), takesPrinted: true}
	err := p.root(root)
	pr.buffer = p.out
	if err != nil {
		return nil, err
	}
	if err := rep.Spend(source.Pos{}, int64(len(p.out))); err != nil {
		return nil, err
	}
	if p.gaps == nil {
		return Document{string(p.out)}, nil
	}
	document := appendPieces(nil, p.pieces())
	return document, rep.Spend(source.Pos{}, int64(document.Len()-len(p.out)))
}

// Ahead prints the value of a key before the rest of its tree. It returns a node
// that stands for the value in that place, and that only a Printer can read. value and
// its parents, from the root on, must be block maps and lists. If printing has
// anything to report, the result is nil.
func (pr *Printer) Ahead(value *yaml.Node, parents []*yaml.Node, rep *diag.Reporter) *yaml.Node {
	indent := 0
	for i, parent := range parents {
		child := value
		if i+1 < len(parents) {
			child = parents[i+1]
		}
		// A list is not indented under its key.
		if node.IsList(parent) || node.IsMap(child) {
			indent += step
		}
	}
	p := printer{out: pr.buffer[:0], rep: rep.Fork(), at: source.Of(value), takesPrinted: true}
	p.inline(value, scalar.Place{Nested: true}, indent)
	pr.buffer = p.out
	if p.errs != nil || p.rep.Codes() != nil || rep.Spend(p.at, int64(len(p.out))) != nil {
		return nil
	}
	return p.at.Stamp(&yaml.Node{Kind: printedKind | value.Kind, Content: p.pieces()})
}

// printedKind is added to the Kind of a map or list that was printed ahead. Its
// Content is then its text: scalars, and other such nodes.
const printedKind yaml.Kind = 1 << 16

// IsPrinted reports whether n came from Ahead.
func IsPrinted(n *yaml.Node) bool { return n != nil && n.Kind&printedKind != 0 }

// TextOf returns the text that a node from Ahead stands for.
func TextOf(printed *yaml.Node) string { return strings.Join(appendPieces(nil, printed.Content), "") }

// A gap is a place in a printer's output where the text of a printed node belongs.
type gap struct {
	offset  int
	printed *yaml.Node
}

// pieces returns the output and what fills its gaps, in order.
func (p *printer) pieces() []*yaml.Node {
	text := string(p.out)
	start := 0
	pieces := make([]*yaml.Node, 0, 2*len(p.gaps)+1)
	for _, g := range p.gaps {
		pieces = append(pieces, node.String(p.at, text[start:g.offset]), g.printed)
		start = g.offset
	}
	if start < len(text) {
		pieces = append(pieces, node.String(p.at, text[start:]))
	}
	return pieces
}

func appendPieces(d Document, pieces []*yaml.Node) Document {
	for _, piece := range pieces {
		if IsPrinted(piece) {
			d = appendPieces(d, piece.Content)
		} else {
			d = append(d, piece.Value)
		}
	}
	return d
}
