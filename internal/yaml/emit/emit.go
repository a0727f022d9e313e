// Package emit prints trees as kustomize does.
//
// kustomize writes an object with yaml v3, reads it into Go values, writes those
// as JSON, reads that with yaml v2 and writes it once more. Append gives the same
// bytes in one walk of the nodes, and fails where those steps do. Tests hold it
// to the libraries. It departs from them in two ways: keys that are not strings
// are printed as strings, and keys that have no stable order there have one here.
package emit

import (
	"errors"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/scalar"
)

// Append appends root to dst as one YAML document, with no --- line. On failure
// it returns dst as it was.
func Append(dst []byte, root *yaml.Node, rep *diag.Reporter) ([]byte, error) {
	p := printer{out: dst, rep: rep, at: source.Of(root)}
	if err := p.root(root); err != nil {
		return dst, err
	}
	return p.out, nil
}

func (p *printer) root(n *yaml.Node) error {
	if isCollection(n) {
		p.inline(n, scalar.Place{}, 0)
	} else {
		p.scalar(n, scalar.Place{}, cursor{indent: step})
	}
	return errors.Join(p.errs...)
}

// step is the width of one level of indentation.
const step = 2

// printer writes a document. Each of its methods for a node ends the line.
type printer struct {
	out  []byte
	rep  *diag.Reporter
	errs []error
	// at is the place of the root, and padding the indentation that is not paid for yet.
	at      source.Pos
	padding int
	// gaps are where in out the values from Ahead belong. Such a value is an error unless takesPrinted is set.
	gaps         []gap
	takesPrinted bool
	// touched gives the loads in touch a use, so that they are compiled.
	touched int
}

const (
	unpaidPadding = 1 << 20
	maxErrors     = 100
)

// fail records an error, if there is one.
func (p *printer) fail(err error) {
	if err != nil && len(p.errs) < maxErrors {
		p.errs = append(p.errs, err)
	}
}

// cursor is the column at which a scalar starts, and that of any further lines.
type cursor struct{ column, indent int }

func isCollection(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode
}

// inline writes n from the current column, which is indent, as after a dash.
func (p *printer) inline(n *yaml.Node, at scalar.Place, indent int) {
	switch {
	case n.Kind == yaml.MappingNode:
		p.mapping(n, at, indent)
	case n.Kind != yaml.SequenceNode:
		p.scalar(n, at, cursor{indent, indent})
	case len(n.Content) == 0:
		p.write("[]\n")
	default:
		at = at.Inside(n)
		for i, item := range n.Content {
			if i > 0 {
				p.pad(indent)
			}
			p.write("- ")
			p.inline(item, at, indent+step)
		}
	}
}

func (p *printer) mapping(m *yaml.Node, at scalar.Place, indent int) {
	p.touch(m.Content)
	var buffer [16]scalar.Entry
	entries, err := scalar.Entries(buffer[:], m, at, scalar.NaturalV2, p.rep)
	if err != nil {
		p.fail(err)
	}
	if len(entries) == 0 {
		p.write("{}\n")
	}
	at = at.Inside(m)
	for i, entry := range entries {
		if i > 0 {
			p.pad(indent)
		}
		at.Key = entry.Key
		column := indent + len(entry.Key.Value)
		simple := true
		if name := entry.Key.Value; len(name) <= scalar.MaxSimpleKey && scalar.IsWord(name, entry.Traits) {
			p.write(name)
		} else {
			column, simple = p.key(entry, indent)
		}
		switch value := entry.Value; {
		case IsPrinted(value):
			p.printed(value, indent, simple && !at.InFlow)
		case !simple:
			p.afterLongKey(value, at, indent+step)
		case !isCollection(value):
			p.write(": ")
			p.scalar(value, at, cursor{column + len(": "), indent + step})
		case len(value.Content) == 0:
			p.write(": ")
			p.inline(value, at, indent)
		case value.Kind == yaml.MappingNode:
			p.write(":\n")
			p.pad(indent + step)
			p.mapping(value, at, indent+step)
		default:
			p.write(":\n")
			p.pad(indent)
			p.inline(value, at, indent)
		}
	}
}

// afterLongKey writes the value of a key that has a ? before it. A list is
// indented there, which Ahead has not allowed for in what it printed inside it.
func (p *printer) afterLongKey(value *yaml.Node, at scalar.Place, indent int) {
	gaps := len(p.gaps)
	p.inline(value, at, indent)
	if len(p.gaps) > gaps {
		p.fail(errMisplaced)
	}
}

// printed ends the line of a key at indent, and leaves a gap for a value that was printed ahead.
func (p *printer) printed(value *yaml.Node, indent int, fits bool) {
	if !fits || !p.takesPrinted {
		p.fail(errMisplaced)
	}
	if value.Kind&yaml.MappingNode != 0 {
		indent += step
	}
	p.write(":\n")
	p.pad(indent)
	p.gaps = append(p.gaps, gap{len(p.out), value})
}

var errMisplaced = errors.New("a value that was printed ahead does not fit here")

// touch loads nodes and their texts ahead of use. A large tree is mostly outside
// the processor's caches, and in this loop the waits for memory overlap.
func (p *printer) touch(nodes []*yaml.Node) {
	sum := 0
	for _, n := range nodes {
		sum += int(n.Kind) + len(n.Content)
	}
	for _, n := range nodes {
		if n.Value != "" {
			sum += int(n.Value[0])
		}
	}
	p.touched = sum
}

// key writes a key. After a simple one it returns the column. One that is too
// long or has several lines is written after a ?, up to where its value starts.
func (p *printer) key(entry scalar.Entry, indent int) (column int, simple bool) {
	s := entry.Key.Value
	traits := entry.Traits
	if traits&scalar.Unprintable != 0 || len(s) > scalar.MaxSimpleKey {
		if err := checkKey(entry.Key); err != nil {
			p.fail(err)
		}
	}
	if len(s) > scalar.MaxSimpleKey || hasBreak(s, traits) {
		p.write("? ")
		p.text(s, traits, cursor{indent + step, indent + step})
		p.pad(indent)
		p.write(": ")
		return 0, false
	}
	start := len(p.out)
	if style := scalar.V2.Style(s, traits); style == 0 {
		p.write(s)
	} else {
		p.quoted(s, style)
	}
	return indent + width(p.out[start:], traits), true
}

func (p *printer) scalar(n *yaml.Node, at scalar.Place, from cursor) {
	if scalar.IsVerbatim(n) {
		switch traits := scalar.Scan(n.Value); {
		case from.column+len(n.Value) <= lineWidth && scalar.IsWord(n.Value, traits):
			p.out = append(append(p.out, n.Value...), '\n')
			return
		case traits&(scalar.Unprintable|scalar.Invalid) == 0:
			p.text(n.Value, traits, from)
			return
		}
	}
	v, err := scalar.Read(n, at, p.rep)
	switch {
	case err != nil:
		p.fail(err)
	case v.Kind == scalar.String:
		s, err := reread(n, v.Text)
		if err != nil {
			p.fail(at.Blame(err))
		}
		p.text(s, scalar.Scan(s), from)
	case v.Kind == scalar.Number && !v.Integer:
		p.out = append(appendFloat(p.out, v.Text), '\n')
	default:
		p.out = append(append(p.out, v.Text...), '\n')
	}
}

// appendFloat prints a float from its JSON text, in which a whole one has
// become an integer.
func appendFloat(dst []byte, text string) []byte {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return strconv.AppendInt(dst, i, 10)
	}
	if _, err := strconv.ParseUint(text, 10, 64); err == nil {
		return append(dst, text...)
	}
	f, _ := strconv.ParseFloat(text, 64)
	return strconv.AppendFloat(dst, f, 'g', -1, 64)
}

func (p *printer) write(s string) { p.out = append(p.out, s...) }

func (p *printer) pad(n int) {
	// Indentation is all that a tree has not paid for: a deep string has it on every line.
	p.padding += n
	if p.padding > unpaidPadding {
		if p.errs == nil {
			p.fail(p.rep.Spend(p.at, int64(p.padding)*budget.PerByte))
		}
		if p.errs != nil {
			return
		}
		p.padding = 0
	}
	// Appending a constant is a few moves, where any other length is a call.
	out := p.out
	end := len(p.out) + n
	for len(out) < end {
		out = append(out, "                "...)
	}
	p.out = out[:end]
}
