package yamledit

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// A span is a node as it is written. Its numbers are offsets into the text.
type span struct {
	node *yaml.Node
	// The anchor and tag lie between start and body. A block scalar or block
	// collection ends after a line break, and anything else before one.
	start, body, end int
	// target is what an alias stands for.
	target  *span
	entries []*entry
}

// An entry is a list item, or a key with its value.
type entry struct {
	// key is nil in a list.
	key, value *span
	// The blank lines and comments before the entry begin at gap. Those from
	// lead on are about the entry, and move with it.
	gap, lead int
	// start is at the dash or the key, and after is past the dash or the colon.
	start, after int
	// stop is past the entry's last line, or in brackets past its comma and comment.
	stop int
	// inBrackets means that the entry belongs to a flow collection.
	inBrackets bool
}

// resolved returns what s stands for.
func (s *span) resolved() *span { return cmp.Or(s.target, s) }

func (s *span) isCollection() bool {
	return s.node.Kind == yaml.MappingNode || s.node.Kind == yaml.SequenceNode
}

func (s *span) isBlockCollection() bool { return s.isCollection() && s.node.Style&yaml.FlowStyle == 0 }

func (s *span) isBlockScalar() bool { return s.node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// isBracketed reports whether s is a flow collection with brackets of its own.
func (s *span) isBracketed() bool {
	return s.isCollection() && !s.isBlockCollection() && (len(s.entries) == 0 || s.entries[0].start > s.body)
}

// walk calls visit for s and every span in it, in the order of the text.
func (s *span) walk(visit func(*span)) {
	visit(s)
	for _, e := range s.entries {
		if e.key != nil {
			e.key.walk(visit)
		}
		e.value.walk(visit)
	}
}

func (s *span) hasAnchor() (found bool) {
	s.walk(func(inner *span) { found = found || inner.node.Anchor != "" })
	return found
}

// isAbsent reports whether s is a null for which nothing is written.
func (s *span) isAbsent() bool { return s.node.Kind == yaml.ScalarNode && s.body == s.end }

// isMerge reports whether e is a "<<" entry.
func (e *entry) isMerge() bool { return e.key != nil && e.key.node.Tag == node.TagMerge }

// name returns the span by which an entry is recognised in an edited tree.
func (e *entry) name() *span { return cmp.Or(e.key, e.value).resolved() }
