package yamledit

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// block returns the lines of a block collection that was written as s, or is new if s is nil.
// Gaps stay where they were, and the entries that survive fill the places between them.
func (w *writer) block(s *span, want *yaml.Node, indent int) string {
	parts := w.parts(s, want)
	survives := survivors(s, parts)
	var out strings.Builder
	next := 0
	inGap := false
	passRemoved := func() {
		for ; next < len(survives) && !survives[next]; next++ {
			out.WriteString(w.loose(w.remains(s.entries[next]), indent))
		}
	}
	// A key that is added to the root goes below the comments at its end, which are mostly about the last field.
	closing := ""
	if s == w.root {
		closing = w.loose(w.text.slice(s.end, w.endOfComments(s.end)), indent)
	}
	for _, p := range parts {
		passRemoved()
		switch {
		case next == len(survives):
			out.WriteString(closing)
			closing = ""
		case !inGap && (p.index >= 0 || next == 0):
			e := s.entries[next]
			out.WriteString(w.loose(w.text.slice(e.gap, e.lead), indent))
			inGap = true
		}
		if p.index >= 0 {
			next++
			inGap = false
		}
		out.WriteString(w.blockPart(p, indent))
	}
	passRemoved()
	return out.String() + closing
}

// blockPart returns the lines of p, with the comments that lead it.
func (w *writer) blockPart(p part, indent int) string {
	if p.from == nil {
		p.from = w.movable[origin{source.Of(cmp.Or(p.key, p.value)), p.key != nil}]
	}
	e := p.from
	switch {
	case e == nil && p.key == nil:
		return spaces(indent) + "-" + w.newBlock(p, indent)
	case e == nil:
		return spaces(indent) + w.scalar(p.key, 0, false) + ":" + w.newBlock(p, indent)
	}
	w.placed[e] = true
	column := w.text.column(e.start)
	var out strings.Builder
	out.WriteString(w.loose(w.text.slice(e.lead, w.text.start(e.start)), column))
	switch {
	case p.value != nil:
		out.WriteString(spaces(column) + w.head(p) + w.blockValue(p, column))
	case w.stays(p):
		out.WriteString(spaces(column) + w.text.slice(e.start, e.stop))
	default:
		for _, inherited := range p.inherited {
			out.WriteString(w.blockPart(inherited, column))
		}
	}
	return shift(out.String(), indent-column)
}

// blockValue returns what follows the head of p, which has an old text.
func (w *writer) blockValue(p part, indent int) string {
	t := w.text
	e := p.from
	s := p.from.value
	edited := s.node.Kind == p.value.Kind && len(s.entries) > 0 && len(p.value.Content) > 0
	switch {
	case w.keeps(s, p.value):
		return t.slice(e.after, e.stop)
	case edited && s.isBlockCollection():
		first := s.entries[0]
		body := w.block(s, p.value, t.column(first.start))
		if !t.startsLine(first.start) {
			body = strings.TrimLeft(body, " ")
		}
		return t.slice(e.after, first.gap) + body
	case edited:
		return t.slice(e.after, s.body) + w.flow(s, p.value) + t.slice(s.end, e.stop)
	case node.IsScalar(p.value) && !w.isLiteral(p.value) && !s.isCollection() && !s.isBlockScalar():
		return w.leadIn(e) + w.scalar(p.value, s.node.Style, false) + t.slice(s.end, e.stop)
	}
	fresh := lines(w.newBlock(p, indent))
	first := fresh.slice(0, fresh.end(0)) + w.lineComment(e) + w.newline
	rest := fresh.slice(fresh.next(0), len(fresh))
	comments := w.loose(w.commentsIn(e), indent)
	if p.key != nil && !node.IsScalar(p.value) {
		rest = comments + rest
	} else {
		rest += comments
	}
	return first + rest
}

// lineComment returns the comment at the end of the first line of e, or else of its last.
func (w *writer) lineComment(e *entry) string {
	t := w.text
	s := e.value
	rest := s.end
	switch {
	case s.start >= t.end(e.after) && t.has(t.skip(e.after, " \t"), "#"):
		rest = e.after
	case s.isBlockScalar():
		rest = t.skip(s.body, blockHeader)
	case s.isBlockCollection():
		return ""
	}
	if comment := t.slice(rest, t.end(rest)); isComment(comment) {
		return comment
	}
	return ""
}

// remains returns the lines that an entry leaves behind when it is taken from its place.
func (w *writer) remains(e *entry) string {
	if w.placed[e] {
		return w.text.slice(e.gap, e.lead)
	}
	return w.text.slice(e.gap, w.text.start(e.start)) + w.commentsIn(e)
}

// commentsIn returns the whole lines of comment in an entry whose value is not printed again.
func (w *writer) commentsIn(e *entry) string {
	s := e.value
	var all strings.Builder
	end := e.after
	for _, inner := range s.entries {
		if w.placed[inner] {
			all.WriteString(w.commentLines(end, inner.lead))
		} else {
			all.WriteString(w.commentLines(end, inner.start) + w.commentsIn(inner))
		}
		end = inner.stop
	}
	if s.isCollection() {
		return all.String() + w.commentLines(end, s.end)
	}
	return w.commentLines(end, s.body)
}

// commentLines returns the lines between two offsets that hold only a comment.
func (w *writer) commentLines(from, to int) string {
	if !strings.Contains(w.text.slice(from, to), "#") {
		return "" // This spares each entry in brackets a search for the ends of its line.
	}
	var all strings.Builder
	for at := from; at < to; at = w.text.next(at) {
		if line := w.text.slice(at, w.text.next(at)); w.text.column(at) == 0 && isComment(line) {
			all.WriteString(line)
		}
	}
	return all.String()
}

// loose returns lines that belong to no value. If w is cautious, none is
// indented so far that a block scalar above could take it in.
func (w *writer) loose(text string, indent int) string {
	if !w.cautious {
		return text
	}
	var all strings.Builder
	for _, line := range lines(text).split() {
		all.WriteString(shift(line, min(indent-indentOf(line), 0)))
	}
	return all.String()
}
