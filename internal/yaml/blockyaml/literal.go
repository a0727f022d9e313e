package blockyaml

import (
	"bytes"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// blockScalar reads a literal or folded block inside a map or list at column
// parent, and moves to the next token.
func (r *Reader) blockScalar(parent int) *yaml.Node {
	n := r.newNode(yaml.ScalarNode, node.TagString)
	n.Style = yaml.LiteralStyle
	if r.text[r.pos] == '>' {
		n.Style = yaml.FoldedStyle
	}
	chomp, indent := r.blockHeader(parent)
	if r.declined {
		return n
	}

	// Each line keeps its break, unless that is folded.
	text := r.buffer[:0]
	empty := r.skipEmptyLines(indent)
	for foldable := false; r.column() == indent && r.pos < len(r.text); empty = r.skipEmptyLines(indent) {
		start := r.pos
		if n.Style == yaml.FoldedStyle {
			flush := r.text[start] != ' ' && r.text[start] != '\t'
			if foldable && flush {
				text = dropBreak(text)
				if empty == 0 {
					text = append(text, ' ')
				}
			}
			foldable = flush
		}
		text = appendBreaks(text, empty)
		r.skipToBreak()
		r.breakLine()
		text = append(text, r.text[start:r.pos]...)
	}
	switch chomp {
	case '+':
		text = appendBreaks(text, empty)
	case '-':
		text = dropBreak(text)
	}
	r.buffer = text
	n.Value = r.buffered()

	r.skipBlankLines()
	r.findToken()
	return n
}

func dropBreak(text []byte) []byte { return bytes.TrimSuffix(text, []byte{'\n'}) }

func appendBreaks(text []byte, count int) []byte {
	for range count {
		text = append(text, '\n')
	}
	return text
}

// blockHeader reads the line of a | or >. It returns the chomping indicator, or
// 0, and the indentation of the block.
func (s *scanner) blockHeader(parent int) (chomp byte, indent int) {
	for s.pos++; ; s.pos++ {
		if c := s.at(s.pos); chomp == 0 && (c == '+' || c == '-') {
			chomp = c
		} else if indent == 0 && '1' <= c && c <= '9' {
			indent = max(parent, 0) + int(c-'0')
		} else {
			break
		}
	}
	s.endLine()
	if indent > 0 {
		return chomp, indent
	}
	// The deepest of the first line of text and the empty lines above it decides.
	ahead := *s
	for {
		ahead.skipSpaces()
		indent = max(indent, ahead.column())
		if ahead.pos == len(s.text) || s.text[ahead.pos] != '\n' {
			break
		}
		ahead.breakLine()
	}
	if ahead.at(ahead.pos) == '\t' {
		s.decline()
	}
	return chomp, max(indent, parent+1, 1)
}

// skipEmptyLines moves from the start of a line past at most indent spaces of
// the next line that holds more than these, and returns how many lines it passed.
func (s *scanner) skipEmptyLines(indent int) int {
	for empty := 0; ; empty++ {
		s.skipSpaces()
		s.pos = min(s.pos, s.origin+indent)
		if s.pos == len(s.text) || s.text[s.pos] != '\n' {
			return empty
		}
		s.breakLine()
	}
}
