package yamledit

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A scanner finds where nodes end, which the parser does not tell. It walks a
// text that is known to be valid, led by the parsed tree, so it checks nothing.
type scanner struct {
	text    lines
	at      int
	anchors map[*yaml.Node]*span
}

// scan returns the span of the first document's root.
func scan(text lines, root *yaml.Node) *span {
	s := scanner{text: text, anchors: map[*yaml.Node]*span{}}
	for s.skipBlanks(); s.peek() == '%'; s.skipBlanks() {
		s.at = text.next(s.at)
	}
	if text.isMarker(s.at, "---") {
		s.at += len("---")
	} else {
		s.at = 0
	}
	found := s.node(root, false)
	if found.isBlockCollection() {
		// The comments at the top are about the file.
		first := found.entries[0]
		first.lead = text.start(first.start)
	}
	return found
}

func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return 0
}

func (s *scanner) advance() { s.at = min(s.at+1, len(s.text)) }

// skipBlanks passes white space, line breaks and comments.
func (s *scanner) skipBlanks() {
	for s.at = s.text.skip(s.at, blanks); s.peek() == '#'; s.at = s.text.skip(s.at, blanks) {
		s.at = s.text.next(s.at)
	}
}

// accept passes an indicator if it comes next.
func (s *scanner) accept(indicator byte) bool {
	from := s.at
	s.skipBlanks()
	if s.peek() == indicator {
		s.advance()
		return true
	}
	s.at = from
	return false
}

func (s *scanner) node(n *yaml.Node, inBrackets bool) *span {
	absent := n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
	if absent && n.Anchor == "" && n.Style == 0 {
		return &span{node: n, start: s.at, body: s.at, end: s.at}
	}
	s.skipBlanks()
	found := &span{node: n, start: s.at}
	if n.Anchor != "" {
		s.anchors[n] = found
	}
	s.properties(n)
	if !absent {
		s.skipBlanks()
	}
	found.body = s.at
	switch {
	case absent:
	case n.Kind == yaml.AliasNode:
		found.target = s.anchors[n.Alias]
		s.at = min(s.at+len("*")+len(n.Value), len(s.text))
	case found.isCollection():
		s.collection(found, inBrackets)
	case found.isBlockScalar():
		s.blockScalar(n.Value)
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		s.quoted()
	default:
		s.words(n.Value)
	}
	found.end = s.at
	return found
}

// properties passes the anchor and the tag of n, but not those of its first key.
func (s *scanner) properties(n *yaml.Node) {
	anchored := n.Anchor != ""
	tagged := n.Style&yaml.TaggedStyle != 0 || n.Kind == yaml.ScalarNode && n.Value != ""
	for {
		switch {
		case anchored && s.accept('&'):
			anchored = false
			s.at = min(s.at+len(n.Anchor), len(s.text))
		case tagged && s.accept('!'):
			tagged = false
			s.at = s.text.find(s.at, blanks)
		default:
			return
		}
	}
}

// words passes an unquoted scalar. Folding changes only the blanks in it.
func (s *scanner) words(value string) {
	for _, r := range value {
		if !strings.ContainsRune(blanks, r) {
			s.at = min(s.text.skip(s.at, blanks)+utf8.RuneLen(r), len(s.text))
		}
	}
}

func (s *scanner) blockScalar(value string) {
	s.at = s.text.end(s.at)
	s.words(value)
	s.at = s.text.next(s.at)
	// Blank lines that the value ends in are part of it.
	words := strings.TrimRight(value, blanks)
	rest := value[len(words):]
	if words != "" {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	for range strings.Lines(rest) {
		s.at = s.text.next(s.at)
	}
}

func (s *scanner) quoted() {
	quote := s.peek()
	for s.advance(); s.at < len(s.text); {
		c := s.peek()
		s.advance()
		switch {
		case c == '\\' && quote == '"', c == '\'' && quote == '\'' && s.peek() == '\'':
			s.advance()
		case c == quote:
			return
		}
	}
}

func (s *scanner) collection(found *span, inBrackets bool) {
	n := found.node
	// In [a: b] the inner map has no brackets of its own.
	bracketed := !found.isBlockCollection() && (n.Kind == yaml.SequenceNode || s.peek() == '{')
	if bracketed {
		s.advance()
	}
	for content := n.Content; len(content) > 0; content = content[1:] {
		e := &entry{gap: s.at, inBrackets: inBrackets || bracketed}
		s.skipBlanks()
		e.lead, e.start = s.at, s.at
		if !e.inBrackets {
			s.lookAbove(e, len(found.entries) == 0)
		}
		if n.Kind == yaml.MappingNode {
			if !strings.HasPrefix(content[0].Value, "?") {
				s.accept('?')
			}
			e.key = s.node(content[0], e.inBrackets)
			content = content[1:]
			s.accept(':')
		} else if !bracketed {
			s.accept('-')
		}
		e.after = s.at
		e.value = s.node(content[0], e.inBrackets)
		s.finish(e, bracketed)
		found.entries = append(found.entries, e)
	}
	if bracketed {
		s.skipBlanks()
		s.advance()
	}
}

// lookAbove finds the gap and the lead of a block entry.
func (s *scanner) lookAbove(e *entry, first bool) {
	if !s.text.startsLine(e.start) {
		return
	}
	floor := e.gap
	if first {
		floor = 0
	}
	e.gap = s.text.start(e.start)
	for e.lead = e.gap; e.gap > floor; {
		above := s.text.previous(e.gap)
		line := s.text.slice(above, e.gap)
		if !isComment(line) && !isBlank(line) {
			return
		}
		// A comment that is indented further is about the entry above.
		if e.lead == e.gap && isComment(line) && indentOf(line) <= s.text.column(e.start) {
			e.lead = above
		}
		e.gap = above
	}
}

// finish passes what follows a value and still belongs to its entry.
func (s *scanner) finish(e *entry, bracketed bool) {
	switch {
	case bracketed:
		s.accept(',')
		if rest := s.text.skip(s.at, " \t"); s.text.has(rest, "#") {
			s.at = s.text.end(rest)
		}
	case !e.inBrackets && !e.value.isBlockCollection() && !e.value.isBlockScalar():
		s.at = s.text.next(s.at)
	}
	e.stop = s.at
}
