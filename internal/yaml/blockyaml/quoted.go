package blockyaml

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// quoted reads a scalar in single or double quotes, and the spaces after it.
func (r *Reader) quoted() *yaml.Node {
	n := r.newNode(yaml.ScalarNode, node.TagString)
	quote := r.text[r.pos]
	escape := byte('\\')
	n.Style = yaml.DoubleQuotedStyle
	if quote == '\'' {
		n.Style = yaml.SingleQuotedStyle
		escape = quote
	}
	r.pos++
	r.buffer = r.buffer[:0]
	for start := r.pos; !r.declined; start = r.pos {
		c := r.skipText(quote, escape)
		for c == '\t' {
			r.pos++
			c = r.skipText(quote, escape)
		}
		text := r.text[start:r.pos]
		switch {
		case c == '\n':
			r.buffer = append(r.buffer, strings.TrimRight(text, " \t")...)
			r.fold(r.skipQuotedBreaks())
		case c == '\\':
			r.buffer = append(r.buffer, text...)
			r.unescape()
		case c == '\'' && r.at(r.pos+1) == '\'':
			r.buffer = append(append(r.buffer, text...), '\'')
			r.pos += 2
		default:
			n.Value = text
			if len(r.buffer) > 0 {
				r.buffer = append(r.buffer, text...)
				n.Value = r.buffered()
			}
			r.pos++
			r.skipSpaces()
			return n
		}
	}
	return n
}

// skipQuotedBreaks moves from a line break to the next text of a quoted scalar,
// and returns how many breaks it passed.
func (s *scanner) skipQuotedBreaks() int {
	last := s.line
	s.breakLine()
	s.skipBlankLines()
	if s.indent == atEnd || s.at(s.pos) == '\t' || s.atMarker() {
		s.decline()
	}
	return s.line - last
}

// unescape adds to the buffer what the escape at the current place stands for.
func (r *Reader) unescape() {
	const (
		letters  = "\"\\nt0abvfre '\t"
		meanings = "\"\\\n\t\x00\a\b\v\f\r\x1b '\t"
	)
	r.pos++
	switch c := r.at(r.pos); c {
	case '\n':
		if breaks := r.skipQuotedBreaks(); breaks > 1 {
			r.fold(breaks)
		}
	case 'x':
		r.unescapeCode(2)
	case 'u':
		r.unescapeCode(4)
	case 'U':
		r.unescapeCode(8)
	default:
		i := strings.IndexByte(letters, c)
		if i < 0 {
			r.decline()
			return
		}
		r.buffer = append(r.buffer, meanings[i])
		r.pos++
	}
}

func (r *Reader) unescapeCode(digits int) {
	end := min(r.pos+1+digits, len(r.text))
	code, err := strconv.ParseUint(r.text[r.pos+1:end], 16, 31)
	if err != nil || !utf8.ValidRune(rune(code)) {
		r.decline()
		return
	}
	r.buffer = utf8.AppendRune(r.buffer, rune(code))
	r.pos = end
}
