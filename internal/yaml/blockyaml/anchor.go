package blockyaml

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// anchors is what a Reader knows of those in its text.
type anchors struct {
	areAllowed bool
	// byName holds nil for an anchor whose value has not ended yet.
	byName map[string]*yaml.Node
	// isUsed means that the text has an anchor or a merge key.
	isUsed bool
}

// ReadAnchored is Read, but also accepts anchors, aliases and merge keys, which it leaves as they are written.
// needsExpanding says whether there are any. An alias is never a key, nor a part of the value that it names.
func (r *Reader) ReadAnchored(text string, above int) (root *yaml.Node, needsExpanding, ok bool) {
	r.anchors = anchors{areAllowed: true}
	defer func() { r.anchors = anchors{} }()
	root, ok = r.Read(text, above)
	return root, r.anchors.isUsed, ok
}

// anchored reads an anchor, and with value what follows it. That then starts where the anchor does.
func (r *Reader) anchored(value func() *yaml.Node) *yaml.Node {
	line := r.line
	column := r.column() + 1
	name := r.anchorName()
	if c := r.at(r.pos); !r.anchors.areAllowed || c != ' ' && c != '\n' {
		r.decline()
		return r.newNode(yaml.ScalarNode, node.TagNull)
	}
	r.skipSpaces()
	if c := r.at(r.pos); c == '&' || c == '*' || c == '#' {
		r.decline()
	}
	if r.anchors.byName == nil {
		r.anchors.byName = map[string]*yaml.Node{}
	}
	r.anchors.isUsed = true
	r.anchors.byName[name] = nil

	n := value()
	n.Anchor = name
	n.Line = line
	n.Column = column
	isRedefinedInside := r.anchors.byName[name] != nil
	if !isRedefinedInside {
		r.anchors.byName[name] = n
	}
	return n
}

// afterAnchor reads the value of an anchor in a block map or list at column.
// On the anchor's line that is no key, and below it only a block map or list.
func (r *Reader) afterAnchor(column int, inMap bool) *yaml.Node {
	if r.at(r.pos) != '\n' {
		return r.value(column, false)
	}
	r.nextLine()
	if !r.continuesEntry(column, inMap) {
		r.decline()
	}
	n := r.value(column, true)
	if !isBlock(n) {
		r.decline()
	}
	return n
}

// alias reads one, and the spaces after it.
func (r *Reader) alias() *yaml.Node {
	n := r.newNode(yaml.AliasNode, "")
	n.Value = r.anchorName()
	n.Alias = r.anchors.byName[n.Value]
	switch c := r.at(r.pos); {
	case n.Alias == nil:
		r.decline()
	case c == ' ':
		r.skipSpaces()
	case c != '\n' && c != ',' && c != ']' && c != '}':
		r.decline()
	}
	return n
}

// anchorName reads a & or a *, and the name after it.
func (s *scanner) anchorName() string {
	s.pos++
	start := s.pos
	for isNameCharacter(s.at(s.pos)) {
		s.pos++
	}
	name := s.text[start:s.pos]
	if name == "" {
		s.decline()
	}
	return name
}

func isNameCharacter(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-'
}
