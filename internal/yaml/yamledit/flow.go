package yamledit

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A flowWriter prints the inside of one pair of brackets.
type flowWriter struct {
	*writer
	// opening goes before the first entry, and between before any other.
	opening, between string
	cells            []cell
}

// A cell is an entry with what surrounds it, less its comma.
type cell struct{ before, body, comment string }

// flow returns the text, from bracket to bracket, of a flow collection that was
// written as s and had entries.
func (w *writer) flow(s *span, want *yaml.Node) string {
	t := w.text
	last := s.entries[len(s.entries)-1]
	f := flowWriter{writer: w, opening: w.spacing(s.entries[0]), between: w.spacing(last)}
	if len(s.entries) == 1 && !hasBreak(f.between) {
		f.between = " "
	}
	parts := w.parts(s, want)
	survives := survivors(s, parts)
	next := 0
	remains := ""
	passRemoved := func() {
		for ; next < len(survives) && !survives[next]; next++ {
			remains += w.above(s.entries[next]) + w.flowComments(s.entries[next])
		}
	}
	for _, p := range parts {
		passRemoved()
		if p.index >= 0 {
			next++
		}
		remains = f.add(p, remains)
	}
	passRemoved()

	var out strings.Builder
	out.WriteString(t.slice(s.body, s.body+1))
	trailingComma := t.has(t.skip(last.value.end, blanks), ",")
	for i, c := range f.cells {
		out.WriteString(c.before + c.body)
		if i < len(f.cells)-1 || trailingComma {
			out.WriteString(",")
		}
		out.WriteString(c.comment)
	}
	return out.String() + remains + f.afterComment(remains, t.slice(last.stop, s.end))
}

// add appends the cells of p, the first after some comments. It returns those if p has no cells.
func (f *flowWriter) add(p part, comments string) (unused string) {
	c := cell{before: f.between}
	e := p.from
	if len(f.cells) == 0 {
		c.before = f.opening
	}
	if e != nil {
		comments += f.above(e)
		if own := f.spacing(e); hasBreak(own) || p.index > 0 && len(f.cells) > 0 {
			c.before = own
		}
		c.comment = f.commentAfter(e)
	}
	switch {
	case e == nil && p.key == nil:
		c.body = f.newFlow(p.value, c.before)
	case e == nil:
		c.body = f.scalar(p.key, 0, true) + ": " + f.newFlow(p.value, c.before)
	case p.value != nil:
		value, replaced := f.flowValue(p, c.before)
		c.body = f.head(p) + value
		if replaced {
			comments += f.flowComments(e)
		}
	case f.stays(p):
		c.body = f.text.slice(e.start, e.value.end)
	default:
		for _, inherited := range p.inherited {
			comments = f.add(inherited, comments)
		}
		return comments
	}
	c.before = comments + f.afterComment(comments, c.before)
	f.cells = append(f.cells, c)
	return ""
}

// afterComment returns text, on a new line if a comment is the last thing before it.
func (f *flowWriter) afterComment(comments, text string) string {
	commented := comments != "" || len(f.cells) > 0 && f.cells[len(f.cells)-1].comment != ""
	if !commented || hasBreak(text) {
		return text
	}
	return f.newline + spaces(f.style.mapIndent) + text
}

// flowValue returns what follows the head of p, and whether the old value had to go as a whole.
func (w *writer) flowValue(p part, before string) (text string, replaced bool) {
	e := p.from
	s := p.from.value
	switch {
	case w.keeps(s, p.value):
		return w.text.slice(e.after, s.end), false
	case s.isBracketed() && s.node.Kind == p.value.Kind && len(s.entries) > 0 && len(p.value.Content) > 0:
		return w.text.slice(e.after, s.body) + w.flow(s, p.value), false
	case p.value.Kind == yaml.ScalarNode:
		return w.leadIn(e) + w.scalar(p.value, s.node.Style, true), s.isCollection()
	}
	return w.leadIn(e) + w.newFlow(p.value, before), s.isCollection()
}

// flowComments is commentsIn with the line breaks before the lines, as in above.
func (w *writer) flowComments(e *entry) string {
	if comments := w.commentsIn(e); comments != "" {
		return w.newline + strings.TrimRight(comments, breaks)
	}
	return ""
}

// spacing returns the white space right before e, with the line break if e starts a line.
func (w *writer) spacing(e *entry) string {
	return w.text.slice(e.gap+len(w.above(e)), e.start)
}

// above returns the comments and blank lines before e, up to the last line break.
func (w *writer) above(e *entry) string {
	if hasBreak(w.text.slice(e.gap, e.start)) {
		return w.text.slice(e.gap, w.text.end(w.text.previous(w.text.start(e.start))))
	}
	return ""
}

// commentAfter returns the comment that follows e, with the white space before it.
func (w *writer) commentAfter(e *entry) string {
	rest := w.text.slice(e.value.end, e.stop)
	i := strings.IndexByte(rest, '#')
	if i < 0 {
		return ""
	}
	space := rest[len(strings.TrimRight(rest[:i], blanks)):i]
	return cmp.Or(space, " ") + lines(rest).slice(i, lines(rest).end(i))
}

func hasBreak(text string) bool { return strings.ContainsAny(text, breaks) }
