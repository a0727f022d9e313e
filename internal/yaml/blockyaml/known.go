package blockyaml

// Generated schemas spell out a type wherever it is used, so most of their text
// repeats. A part that a Condenser has met before is compared, and not read.

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// knownPart is the value of a key, as it was written and condensed.
type knownPart struct {
	// text reaches from the colon to the start of the line of the next token.
	text                 string
	column, lines, nodes int
	parents              []yaml.Kind
	condensed            *yaml.Node
}

// prefixSize is how many bytes of a part's text it is looked up by.
const prefixSize = 512

// remember notes the part that reaches from start to the current line.
func (r *Reader) remember(start mark, column int, condensed *yaml.Node, nodes int) {
	if r.indent == atEnd || r.origin-start.pos < prefixSize {
		return
	}
	part := &knownPart{
		text: r.text[start.pos:r.origin], column: column, lines: r.line - start.line, nodes: nodes,
		parents: make([]yaml.Kind, len(r.parents)), condensed: condensed,
	}
	for i, parent := range r.parents {
		part.parents[i] = parent.Kind
	}
	c := r.condenser
	if c.known == nil {
		c.known = map[string]*knownPart{}
	}
	c.known[part.text[:prefixSize]] = part
}

// skipKnown moves from the colon of a key at column past a known part, and
// returns what stands for it. If there is none, it stays and returns nil.
func (r *Reader) skipKnown(column int) *yaml.Node {
	rest := r.text[r.pos:]
	part := r.condenser.known[rest[:min(len(rest), prefixSize)]]
	if part == nil || part.column != column || !strings.HasPrefix(rest, part.text) ||
		!slices.EqualFunc(part.parents, r.parents, func(kind yaml.Kind, parent *yaml.Node) bool { return kind == parent.Kind }) {
		return nil
	}
	// The value must end here too: the next line has a token that cannot belong to it.
	next := r.scanner
	next.pos = r.pos + len(part.text)
	next.origin = next.pos
	next.line = r.line + part.lines
	next.skipSpaces()
	next.indent = next.column()
	if c := next.at(next.pos); c == '\n' || c == '#' || c == '\t' || next.indent > column || next.indent == column && c == '-' {
		return nil
	}
	r.scanner = next
	r.findToken()
	r.count(part.nodes)
	return part.condensed
}
