package blockyaml

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// A scanner moves through a text. Every byte that is not an indicator, a space
// or a line break is vetted, once, by skipText or skipCharacter.
type scanner struct {
	text      string
	pos, line int
	// origin is where the line would start if all its characters so far were one
	// byte long.
	origin int
	// indent is the column, from 0, of the first token of the line, or atEnd.
	indent int
	// declined is set together with a move to the end, which stops every loop.
	declined   bool
	anyComment bool
	// lineComment is the last comment that followed a token, and headComment the
	// last run of lines that held only comments.
	lineComment, headComment comment
}

// A comment is one or more lines of the text, from a # on. line is the last of
// them, and they all start at column.
type comment struct {
	text         string
	line, column int
}

// atEnd is the indentation of the end of the text: less than that of any token.
const atEnd = -1

type mark struct{ pos, line int }

func (s *scanner) mark() mark { return mark{s.pos, s.line} }

func (s *scanner) column() int { return s.pos - s.origin }

func (s *scanner) decline() {
	s.pos = len(s.text)
	s.indent = atEnd
	s.declined = true
}

// at returns a byte of the text, which seems to be followed by line breaks.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return '\n'
}

// atIndicator reports whether c is next, and a space or line break after it.
func (s *scanner) atIndicator(c byte) bool {
	next := s.at(s.pos + 1)
	return s.at(s.pos) == c && (next == ' ' || next == '\n')
}

// atMarker reports whether a line may start with a document marker here.
func (s *scanner) atMarker() bool {
	rest := s.text[s.pos:]
	return s.pos == s.origin && (strings.HasPrefix(rest, "---") || strings.HasPrefix(rest, "..."))
}

// startDocument moves to the first token, past a "---" line.
func (s *scanner) startDocument() {
	s.skipBlankLines()
	s.skipComments()
	if s.indent == 0 && strings.HasPrefix(s.text[s.pos:], "--") {
		s.pos += 2
		if !s.atIndicator('-') {
			s.decline()
			return
		}
		s.pos++
		s.nextLine()
	}
	s.findToken()
}

// nextLine moves to the first token after this line, which may hold no more.
func (s *scanner) nextLine() {
	s.endLine()
	s.skipBlankLines()
	s.findToken()
}

// endLine moves past trailing spaces and a comment, to the start of the next line.
func (s *scanner) endLine() {
	if s.at(s.pos) != '\n' {
		s.skipSpaces()
		if s.at(s.pos) == '#' {
			s.lineComment = comment{text: s.skipComment(), line: s.line}
		} else if s.at(s.pos) != '\n' {
			s.decline()
		}
	}
	s.breakLine()
}

// breakLine moves past the line break at the current place.
func (s *scanner) breakLine() {
	s.pos = min(s.pos+1, len(s.text))
	s.origin = s.pos
	s.line++
}

// skipBlankLines moves from within the indentation of a line to the next
// character that is no space or line break.
func (s *scanner) skipBlankLines() {
	for {
		s.skipSpaces()
		if s.pos == len(s.text) {
			s.indent = atEnd
			return
		}
		if s.text[s.pos] != '\n' {
			s.indent = s.column()
			return
		}
		s.breakLine()
	}
}

// findToken goes on from skipBlankLines to the first token of a line.
func (s *scanner) findToken() {
	if s.at(s.pos) == '#' {
		s.skipComments()
	}
	if s.indent == 0 && s.atMarker() {
		s.decline()
	}
}

func (s *scanner) skipComments() {
	for start := s.pos; s.at(s.pos) == '#'; {
		column := s.column()
		if s.headComment.line != s.line-1 || s.headComment.column != column {
			start = s.pos
		}
		s.skipComment()
		s.headComment = comment{s.text[start:s.pos], s.line, column}
		s.breakLine()
		s.skipBlankLines()
	}
}

func (s *scanner) skipComment() string {
	start := s.pos
	s.skipToBreak()
	text := s.text[start:s.pos]
	if !s.anyComment && strings.HasPrefix(strings.TrimLeft(text, "# \t"), "{") {
		s.decline()
	}
	return text
}

func (s *scanner) skipToBreak() {
	for s.skipText('\n', '\n') == '\t' {
		s.pos++
	}
}

// The scanner looks at eight bytes at a time, as one word.
const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func word(b string) uint64 {
	_ = b[7]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

func (s *scanner) skipSpaces() {
	text, i := s.text, s.pos
	for ; i+8 <= len(text); i += 8 {
		if others := word(text[i:i+8]) ^ ' '*eachByte; others != 0 {
			s.pos = i + bits.TrailingZeros64(others)/8
			return
		}
	}
	for i < len(text) && text[i] == ' ' {
		i++
	}
	s.pos = i
}

// skipText moves to the next a, b, tab or line break, and returns it. It
// declines at a character that YAML forbids or takes for a line break.
func (s *scanner) skipText(a, b byte) byte {
	text, i := s.text, s.pos
	as, bs := uint64(a)*eachByte, uint64(b)*eachByte
	for {
		for ; i+8 <= len(text); i += 8 {
			// A byte gets its high bit if it is below a space, DEL or above, a or
			// b. Borrows and carries disturb only the bytes after such a one.
			w := word(text[i : i+8])
			if stops := ((w - ' '*eachByte) | (w + eachByte) | w | ((w ^ as) - eachByte) | ((w ^ bs) - eachByte)) & highBits; stops != 0 {
				i += bits.TrailingZeros64(stops) / 8
				break
			}
		}
		s.pos = i
		if c := s.at(i); c == '\n' || c == a || c == b || c == '\t' {
			return c
		}
		s.skipCharacter()
		i = s.pos
	}
}

// skipCharacter moves past one printable character, or declines.
func (s *scanner) skipCharacter() {
	r, size := utf8.DecodeRuneInString(s.text[s.pos:])
	ascii := ' ' <= r && r <= '~'
	wide := size > 1 && r >= 0xA0 && r != '\u2028' && r != '\u2029' && r != '\uFEFF' && r != 0xFFFE && r != 0xFFFF
	if !ascii && !wide {
		s.decline()
		return
	}
	s.pos += size
	s.origin += size - 1
}
