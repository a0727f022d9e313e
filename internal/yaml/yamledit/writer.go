package yamledit

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// A writer prints a wanted tree from the top down, copying the old text
// wherever it still says the right thing.
type writer struct {
	*Document
	text     lines
	root     *span
	newline  string
	style    style
	cautious bool

	// movable holds the block entries, which may turn up anywhere in the tree.
	// One with an anchor may not, since a copy would define it a second time.
	movable map[origin]*entry
	// placed holds the entries that the new text has, somewhere.
	placed map[*entry]bool
	// intact holds the anchors that were last printed with their old value.
	intact map[string]*span
}

// An origin is the position of a key, or of a list item.
type origin struct {
	at    source.Pos
	isKey bool
}

// A part is an entry of a collection that is about to be printed.
type part struct {
	key, value *yaml.Node
	// from is its old text, if it has any, and index its old place in this collection, or -1.
	from  *entry
	index int
	// A part without a value is a "<<", or a key that one overrides. It stays as
	// it is unless broken, and otherwise gives way to what was inherited through it.
	broken    bool
	inherited []part
}

func newWriter(d *Document, text lines, newline string, cautious bool) *writer {
	w := &writer{
		Document: d, text: text, root: scan(text, d.written), newline: newline, cautious: cautious,
		movable: map[origin]*entry{}, placed: map[*entry]bool{},
	}
	w.style = styleOf(text, w.root)
	w.root.walk(func(s *span) {
		for _, e := range s.entries {
			if !e.inBrackets && e.name() == cmp.Or(e.key, e.value) && !e.value.hasAnchor() {
				w.movable[w.originOf(e)] = e
			}
		}
	})
	return w
}

func (w *writer) position(s *span) source.Pos { return w.file.Pos(s.node.Line, s.node.Column) }

func (w *writer) originOf(e *entry) origin { return origin{w.position(e.name()), e.key != nil} }

func (w *writer) document(want *yaml.Node) string {
	// An entry that moves takes its comments along, and one that goes leaves
	// them behind. The first pass learns which is which.
	w.pass(want)
	return w.pass(want)
}

func (w *writer) pass(want *yaml.Node) string {
	w.intact = map[string]*span{}
	t, s := w.text, w.root
	switch {
	case s.isBlockCollection():
		first := s.entries[0]
		return t.slice(0, first.gap) + w.block(s, want, t.column(first.start)) + t.slice(w.endOfComments(s.end), len(t))
	case s.isBracketed() && len(s.entries) > 0:
		return t.slice(0, s.body) + w.flow(s, want) + t.slice(s.end, len(t))
	case s.isBracketed():
		return t.slice(0, s.body) + w.newFlow(want, w.newline) + t.slice(s.end, len(t))
	}
	// The document is empty or null.
	rest := s.end
	if rest > 0 {
		rest = t.next(rest)
	}
	end := w.endOfComments(rest)
	before := t.slice(0, s.start) + t.slice(s.end, rest)
	if isBlank(before) {
		before = ""
	}
	return before + t.slice(rest, end) + w.block(nil, want, 0) + t.slice(end, len(t))
}

// endOfComments passes the comment lines that start at an offset, and the blank lines among them.
func (w *writer) endOfComments(at int) int {
	for {
		next := w.text.skip(at, blanks)
		if !w.text.has(next, "#") {
			return at
		}
		at = w.text.next(next)
	}
}

// keeps reports whether the old text of s can stand for want as it is.
func (w *writer) keeps(s *span, want *yaml.Node) bool {
	target := s.resolved()
	if !w.old[want] || source.Of(want) != w.position(target) || want.Kind != target.node.Kind {
		delete(w.intact, s.node.Anchor)
		return false
	}
	return w.aliasesHold(s)
}

// aliasesHold reports whether every alias in s still stands for what it did.
func (w *writer) aliasesHold(s *span) bool {
	hold := true
	s.walk(func(inner *span) {
		if inner.target != nil {
			hold = hold && w.intact[inner.target.node.Anchor] == inner.target
		} else if hold && inner.node.Anchor != "" {
			w.intact[inner.node.Anchor] = inner
		}
	})
	return hold
}

// stays reports whether a part without a value is printed as it is.
func (w *writer) stays(p part) bool { return !p.broken && w.aliasesHold(p.from.value) }

// parts pairs the content of want with the entries of s, which may be nil.
func (w *writer) parts(s *span, want *yaml.Node) []part {
	var entries []*entry
	if s != nil {
		entries = s.entries
	}
	unused := map[origin][]int{}
	for i, e := range entries {
		unused[w.originOf(e)] = append(unused[w.originOf(e)], i)
	}
	var parts []part
	for content := want.Content; len(content) > 0; content = content[1:] {
		p := part{index: -1}
		from := origin{source.Of(content[0]), node.IsMap(want)}
		if from.isKey {
			p.key, content = content[0], content[1:]
		}
		p.value = content[0]
		if indexes := unused[from]; len(indexes) > 0 {
			p.from = entries[indexes[0]]
			p.index = indexes[0]
			unused[from] = indexes[1:]
		}
		parts = append(parts, p)
	}
	if slices.ContainsFunc(entries, (*entry).isMerge) {
		return w.withMerges(parts, entries, want)
	}
	return parts
}

// withMerges puts back the "<<" entries of a map in place of what they bring.
// New keys go last, where they override it.
func (w *writer) withMerges(parts []part, entries []*entry, want *yaml.Node) []part {
	var own, others []part
	for _, p := range parts {
		if p.from != nil {
			own = append(own, p)
		} else {
			others = append(others, p)
		}
	}
	overridden := map[string]bool{}
	for i, e := range slices.Backward(entries) {
		if !e.isMerge() {
			if name := e.name().node.Value; overridden[name] && node.Index(want, name) >= 0 {
				own = append(own, part{from: e, index: i})
			}
			continue
		}
		merge := part{from: e, index: i}
		offers(e.value, func(name string) {
			overridden[name] = true
			merge.broken = merge.broken || node.Index(want, name) < 0
			j := slices.IndexFunc(others, func(p part) bool { return p.key.Value == name && w.old[p.key] && w.old[p.value] })
			if j >= 0 {
				merge.inherited = append(merge.inherited, others[j].anew())
				others = slices.Delete(others, j, j+1)
			}
		})
		own = append(own, merge)
	}
	slices.SortFunc(own, func(a, b part) int { return a.index - b.index })
	for _, p := range others {
		own = append(own, p.anew())
	}
	return own
}

// anew returns p with a key that was written nowhere, and so brings no text along.
func (p part) anew() part {
	p.key = node.Relocated(p.key, source.Pos{})
	return p
}

// offers calls visit for each key that a "<<" with the value s brings.
func offers(s *span, visit func(name string)) {
	for _, e := range s.resolved().entries {
		if e.key == nil || e.isMerge() {
			offers(e.value, visit)
		} else {
			visit(e.name().node.Value)
		}
	}
}

// survivors tells for each entry of s whether it is among parts.
func survivors(s *span, parts []part) []bool {
	if s == nil {
		return nil
	}
	survives := make([]bool, len(s.entries))
	for _, p := range parts {
		if p.index >= 0 {
			survives[p.index] = true
		}
	}
	return survives
}

// head returns the text of p up to and including its dash or colon.
func (w *writer) head(p part) string {
	e := p.from
	if e.key == nil || w.keeps(e.key, p.key) {
		return w.text.slice(e.start, e.after)
	}
	return w.text.slice(e.start, e.key.start) + w.scalar(p.key, e.key.node.Style, e.inBrackets) + w.text.slice(e.key.end, e.after)
}

// leadIn returns the text between the head of e and a value that replaces its own on the spot.
func (w *writer) leadIn(e *entry) string {
	switch s := e.value; {
	case s.isAbsent() && e.key != nil && e.after == e.key.end:
		return ": "
	case s.isAbsent():
		return " "
	case s.node.Style&yaml.TaggedStyle != 0:
		return w.text.slice(e.after, s.start)
	default:
		return w.text.slice(e.after, s.body)
	}
}
