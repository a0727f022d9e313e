// Package blockyaml is a fast, strict reader for the YAML that manifests are
// written in: maps, lists and scalars of every style, and comments.
//
// If it accepts a text, each node has the Kind, Tag, Style, Value, Line and
// Column that go.yaml.in/yaml/v3 gives it. It never reports an error: it
// declines the text, and the caller asks the library.
//
// Of comments it keeps those that can change a build: the one that ends the line
// of a key or of a scalar outside brackets, and those right above a scalar in a
// block list.
//
// Besides all that is not valid, it declines tags, explicit keys, directives, a
// second document, a scalar as the whole document, tabs between tokens, nesting
// past MaxDepth, and comments that start with "{", from which kustomize reads
// schemas. Only ReadAnchored accepts anchors, aliases and merge keys.
package blockyaml

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// MaxDepth is how deep the maps and lists of an accepted text may nest.
const MaxDepth = 128

// maxKeyLength is how far the library looks for the colon after a key.
const maxKeyLength = 1024

const mergeKey = "<<"

// A Reader reads documents, one at a time, into slabs that they share. The zero
// Reader is ready for use.
type Reader struct {
	// Pay, if set, is told of each block of nodes that has been allocated. If it
	// returns false, the text is declined.
	Pay  func(nodes int) bool
	paid int
	// AnyComment accepts those that start with "{", for a text that kustomize does not read.
	AnyComment bool

	scanner
	nodes slab[yaml.Node]
	links slab[*yaml.Node]

	// parents holds the maps and lists that have not ended yet, and open their children.
	parents, open []*yaml.Node
	// buffer holds a scalar that is not a substring of the text.
	buffer  []byte
	anchors anchors

	// condenser is set until its value has been read, and keys lead to the current place on the way there.
	condenser  *Condenser
	keys       []string
	condensing bool
}

// Read returns the content of the document in text, or nil if it is empty. The
// first line gets the number above+1. If ok is false, the text was declined.
func (r *Reader) Read(text string, above int) (root *yaml.Node, ok bool) {
	r.scanner = scanner{text: text, line: above + 1, anyComment: r.AnyComment}
	r.startDocument()
	if r.indent != atEnd {
		root = r.value(atEnd, true)
	}
	if r.declined || r.indent != atEnd || node.IsScalar(root) {
		return nil, false
	}
	return root, true
}

// Recycle lets r use again the memory of all that it has read. Nothing may point to those nodes any more.
func (r *Reader) Recycle() {
	r.nodes.recycle()
	r.links.recycle()
}

// value reads what starts at the current token, inside a map or list at column
// parent, and moves to the first token of the next line. A block map or list may
// start here only if mayOpen is set.
func (r *Reader) value(parent int, mayOpen bool) *yaml.Node {
	start := r.mark()
	var n *yaml.Node
	switch c := r.at(r.pos); {
	case c == '-' && mayOpen && r.atIndicator('-'):
		return r.list()
	case c == '|' || c == '>':
		return r.blockScalar(parent)
	case c == '[' || c == '{':
		n = r.flowCollection()
		r.nextLine()
		return n
	case c == '*':
		n = r.alias()
		r.nextLine()
		return n
	case c == '"' || c == '\'':
		n = r.quoted()
	default:
		n = r.plain()
	}
	switch {
	case mayOpen && r.atIndicator(':'):
		return r.mapping(n, start)
	case n.Style == 0:
		r.continuePlain(n, parent)
	default:
		r.nextLine()
	}
	if r.lineComment.line == n.Line {
		n.LineComment = r.lineComment.text
	}
	return n
}

// mapping reads a block map whose first key, from start on, has been read.
func (r *Reader) mapping(key *yaml.Node, start mark) *yaml.Node {
	column := key.Column - 1
	m := r.nodes.one()
	m.Kind = yaml.MappingNode
	m.Tag = node.TagMap
	m.Line = key.Line
	m.Column = key.Column
	from := r.enter(m)
	for {
		if !r.atIndicator(':') || !r.acceptsKey(key, start) {
			r.decline()
			break
		}
		var value *yaml.Node
		if r.condenser == nil {
			value = r.entry(column, key)
		} else {
			value = r.condensedEntry(column, key)
		}
		r.open = append(r.open, key)
		r.add(value)
		if r.indent != column {
			break
		}
		start = r.mark()
		if c := r.at(r.pos); c == '"' || c == '\'' {
			key = r.quoted()
		} else {
			key = r.plain()
		}
	}
	if r.indent > column {
		r.decline()
	}
	return r.leave(m, from)
}

// acceptsKey reports whether a scalar that reaches from start to the colon at the
// current place can be a key.
func (r *Reader) acceptsKey(key *yaml.Node, start mark) bool {
	if key.Value == mergeKey {
		if !r.anchors.areAllowed {
			return false
		}
		r.anchors.isUsed = true
	}
	return start.line == r.line && r.pos-start.pos < maxKeyLength
}

// list reads a block list from its first dash on.
func (r *Reader) list() *yaml.Node {
	column := r.column()
	list := r.newNode(yaml.SequenceNode, node.TagList)
	from := r.enter(list)
	for more := !r.declined; more; more = r.indent == column && r.atIndicator('-') {
		above := r.headComment
		startsLine := r.indent == column
		item := r.entry(column, nil)
		isRightBelow := startsLine && above.line == item.Line-1 && above.column == column
		if isRightBelow && item.Kind == yaml.ScalarNode && item.Tag != node.TagNull {
			item.HeadComment = unindented(above.text)
		}
		r.add(item)
	}
	if r.indent > column {
		r.decline()
	}
	return r.leave(list, from)
}

func unindented(comment string) string {
	var text strings.Builder
	for line := range strings.Lines(comment) {
		text.WriteString(strings.TrimLeft(line, " "))
	}
	return text.String()
}

// entry reads what follows the current colon or dash of a map or list at column.
// In a list, key is nil.
func (r *Reader) entry(column int, key *yaml.Node) *yaml.Node {
	inMap := key != nil
	r.pos++
	line, after := r.line, r.column()
	r.skipSpaces()
	switch c := r.at(r.pos); {
	case c == '&':
		return r.anchored(func() *yaml.Node { return r.afterAnchor(column, inMap) })
	case c != '\n' && c != '#':
		return r.value(column, !inMap)
	}
	r.nextLine()
	if inMap && r.lineComment.line == line {
		key.LineComment = r.lineComment.text
	}
	if r.continuesEntry(column, inMap) {
		return r.value(column, true)
	}
	null := r.nodes.one()
	null.Kind = yaml.ScalarNode
	null.Tag = node.TagNull
	null.Line = line
	null.Column = after + 1
	return null
}

// continuesEntry reports whether the line that starts here holds the value of an entry above it, in a map or list at column.
func (s *scanner) continuesEntry(column int, inMap bool) bool {
	return s.indent > column || inMap && s.indent == column && s.atIndicator('-')
}

// newNode returns a node at the current place.
func (r *Reader) newNode(kind yaml.Kind, tag string) *yaml.Node {
	n := r.nodes.one()
	n.Kind = kind
	n.Tag = tag
	n.Line = r.line
	n.Column = r.column() + 1
	return n
}

// enter begins the map or list n, and returns where its children start in r.open.
func (r *Reader) enter(n *yaml.Node) int {
	if r.open == nil {
		both := make([]*yaml.Node, 48)
		r.parents, r.open = both[:0:16], both[16:16]
	}
	r.parents = append(r.parents, n)
	if len(r.parents) > MaxDepth {
		r.decline()
	}
	return len(r.open)
}

// add gives the open map or list a value.
func (r *Reader) add(value *yaml.Node) {
	r.open = append(r.open, value)
	if r.condensing {
		r.count(2) // It may have a key.
	} else if r.nodes.total > r.paid {
		r.pay(r.nodes.total - r.paid)
		r.paid = r.nodes.total
	}
}

func (r *Reader) pay(nodes int) {
	if r.Pay != nil && !r.Pay(nodes) {
		r.decline()
	}
}

// leave ends the map or list n, and returns it.
func (r *Reader) leave(n *yaml.Node, from int) *yaml.Node {
	if children := r.open[from:]; len(children) > 0 {
		n.Content = r.links.take(len(children))
		copy(n.Content, children)
	}
	r.open = r.open[:from]
	r.parents = r.parents[:len(r.parents)-1]
	return n
}
