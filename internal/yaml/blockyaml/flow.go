package blockyaml

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// flowCollection reads a map or list in brackets, where indentation means nothing.
func (r *Reader) flowCollection() *yaml.Node {
	n := r.newNode(yaml.SequenceNode, node.TagList)
	closing := byte(']')
	if r.text[r.pos] == '{' {
		n.Kind = yaml.MappingNode
		n.Tag = node.TagMap
		closing = '}'
	}
	n.Style = yaml.FlowStyle
	r.pos++
	from := r.enter(n)
	for !r.declined {
		if r.nextInFlow() == closing {
			r.pos++
			break
		}
		if n.Kind == yaml.MappingNode {
			r.flowKey()
		}
		r.add(r.flowValue())
		if c := r.nextInFlow(); c == ',' {
			r.pos++
		} else if c != closing {
			r.decline()
		}
	}
	return r.leave(n, from)
}

// flowKey reads a key and its colon, and moves to the value.
func (r *Reader) flowKey() {
	start := r.mark()
	key := r.flowValue()
	r.open = append(r.open, key)
	if r.at(r.pos) != ':' || key.Kind != yaml.ScalarNode || !r.acceptsKey(key, start) {
		r.decline()
		return
	}
	r.pos++
	r.nextInFlow()
}

func (r *Reader) flowValue() *yaml.Node {
	c := r.at(r.pos)
	switch c {
	case '[', '{':
		return r.flowCollection()
	case '"', '\'':
		return r.quoted()
	case '&':
		return r.anchored(r.flowValue)
	case '*':
		return r.alias()
	}
	n := r.newNode(yaml.ScalarNode, "")
	if c == '?' || c == ':' || !r.startsPlain(c) {
		r.decline()
	}
	setPlain(n, r.flowPlain())
	return n
}

// flowPlain reads one line of a plain scalar in brackets. If the scalar goes
// on, the caller finds no comma or bracket next, and declines.
func (s *scanner) flowPlain() string {
	start := s.pos
	for {
		c := s.at(s.pos)
		switch c {
		case ',', '?', '[', ']', '{', '}', '\n':
			return trimSpaces(s.text[start:s.pos])
		}
		if s.atIndicator(':') || c == '#' && s.at(s.pos-1) == ' ' {
			return trimSpaces(s.text[start:s.pos])
		}
		s.skipCharacter()
	}
}

// nextInFlow moves to the next token, on whatever line, and returns its first byte.
func (s *scanner) nextInFlow() byte {
	s.skipSpaces()
	if c := s.at(s.pos); c == '\n' || c == '#' {
		s.nextLine()
	}
	return s.at(s.pos)
}
