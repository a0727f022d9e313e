package blockyaml

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// plain reads the first line of a plain scalar outside brackets.
func (r *Reader) plain() *yaml.Node {
	n := r.newNode(yaml.ScalarNode, "")
	if c := r.at(r.pos); (c|0x20)-'a' >= 26 && !r.startsPlain(c) { // Most start with a letter.
		r.decline()
	}
	setPlain(n, r.plainLine())
	return n
}

func setPlain(n *yaml.Node, text string) {
	n.Value = text
	n.Tag = scalar.PlainTag(text)
	if text == mergeKey {
		n.Tag = node.TagMerge
	}
}

// startsPlain reports whether c, at the current place, can start a plain scalar.
func (s *scanner) startsPlain(c byte) bool {
	switch c {
	case '-', '?', ':':
		return !s.atIndicator(c)
	case ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '\'', '"', '%', '@', '`', '\n':
		return false
	}
	return true
}

// plainLine moves to the next ": ", comment or line break, and returns the text
// before it.
func (s *scanner) plainLine() string {
	start := s.pos
	for {
		c := s.skipText(':', '#')
		if c == '\n' || c == ':' && s.atIndicator(':') || c == '#' && s.at(s.pos-1) == ' ' {
			return trimSpaces(s.text[start:s.pos])
		}
		if c == '\t' {
			s.decline()
			return ""
		}
		s.pos++
	}
}

// continuePlain adds to the plain scalar n the lines below it that are indented
// past parent, and moves to the next token.
func (r *Reader) continuePlain(n *yaml.Node, parent int) {
	r.buffer = r.buffer[:0]
	for {
		if r.at(r.pos) != '\n' {
			r.nextLine()
			break
		}
		last := r.line
		r.breakLine()
		r.skipBlankLines()
		if r.indent <= parent || r.at(r.pos) == '#' || parent == atEnd {
			r.findToken()
			break
		}
		if len(r.buffer) == 0 {
			r.buffer = append(r.buffer, n.Value...)
		}
		r.fold(r.line - last)
		r.buffer = append(r.buffer, r.plainLine()...)
	}
	if len(r.buffer) > 0 {
		setPlain(n, r.buffered())
	}
}

// fold adds to the buffer what a run of line breaks in a scalar stands for.
func (r *Reader) fold(breaks int) {
	if breaks == 1 {
		r.buffer = append(r.buffer, ' ')
	}
	r.buffer = appendBreaks(r.buffer, breaks-1)
}

func trimSpaces(text string) string {
	for text != "" && text[len(text)-1] == ' ' {
		text = text[:len(text)-1]
	}
	return text
}
