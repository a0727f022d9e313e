package gotemplate

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

func isBlank(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isInWord(c byte) bool { return (c|0x20)-'a' < 26 || isDigit(c) || c == '_' }

// at returns the next byte, or 0 at the end.
func (p *quickParser) at() byte {
	if p.pos < len(p.text) {
		return p.text[p.pos]
	}
	return 0
}

func (p *quickParser) skip(token string) bool {
	isThere := strings.HasPrefix(p.text[p.pos:], token)
	if isThere {
		p.pos += len(token)
	}
	return isThere
}

func (p *quickParser) skipBlanks() {
	for isBlank(p.at()) {
		p.pos++
	}
}

// word reads a name, which may be empty.
func (p *quickParser) word() string {
	start := p.pos
	for isInWord(p.at()) {
		p.pos++
	}
	if p.pos == start {
		return ""
	}
	word := p.text[start:p.pos]
	c := p.at()
	p.require(isBlank(c) || strings.IndexByte(".,|:()}", c) >= 0)
	return word
}

func (p *quickParser) operand() parse.Node {
	start := p.pos
	at := parse.Pos(start)
	from := len(p.names)
	switch c := p.at(); {
	case c == '.' && (start+1 == len(p.text) || !isInWord(p.text[start+1])):
		p.pos++
		return &parse.DotNode{NodeType: parse.NodeDot, Pos: at}
	case c == '.':
		return &parse.FieldNode{NodeType: parse.NodeField, Pos: at, Ident: p.fields(from)}
	case c == '$':
		p.pos++
		p.word()
		p.names = append(p.names, p.text[start:p.pos])
		p.require(slices.Contains(p.variables, p.names[from]))
		return &parse.VariableNode{NodeType: parse.NodeVariable, Pos: at, Ident: p.fields(from)}
	case c == '"' || c == '`':
		return p.quoted()
	case c == '-' || isDigit(c):
		return p.number()
	case c == '(':
		p.pos++
		p.depth++
		p.require(p.depth < maxQuickDepth)
		pipe := p.pipeline(1)
		p.depth--
		p.require(p.skip(")"))
		return p.chained(pipe)
	}
	switch name := p.word(); name {
	case "true", "false":
		return &parse.BoolNode{NodeType: parse.NodeBool, Pos: at, True: name == "true"}
	case "nil":
		return &parse.NilNode{NodeType: parse.NodeNil, Pos: at}
	case "", "block", "break", "continue", "define", "else", "end", "if", "range", "template", "with":
		p.require(false)
		return nil
	default:
		return p.chained(&parse.IdentifierNode{NodeType: parse.NodeIdentifier, Pos: at, Ident: name})
	}
}

// fields reads names with a dot before each, and returns them with those on the stack from an index on.
func (p *quickParser) fields(from int) []string {
	for p.skip(".") {
		name := p.word()
		p.require(name != "" && !isDigit(name[0]))
		p.names = append(p.names, name)
	}
	return popped(&p.names, from)
}

// chained returns a node with the fields that follow it, if any do.
func (p *quickParser) chained(node parse.Node) parse.Node {
	if p.at() != '.' {
		return node
	}
	at := parse.Pos(p.pos)
	return &parse.ChainNode{NodeType: parse.NodeChain, Pos: at, Node: node, Field: p.fields(len(p.names))}
}

func (p *quickParser) quoted() *parse.StringNode {
	start := p.pos
	quote := p.at()
	end := start + 1
	for end < len(p.text) && p.text[end] != quote {
		if p.text[end] == '\\' && quote == '"' {
			end++
		}
		end++
	}
	p.pos = min(end+1, len(p.text))
	written := p.text[start:p.pos]
	text, err := strconv.Unquote(written)
	p.require(err == nil && quote != '\'')
	return &parse.StringNode{NodeType: parse.NodeString, Pos: parse.Pos(start), Quoted: written, Text: text}
}

// number takes only those that are spelled as Go prints them, and that a float holds exactly.
func (p *quickParser) number() parse.Node {
	const longest = 15
	start := p.pos
	p.skip("-")
	for isDigit(p.at()) || p.at() == '.' {
		p.pos++
	}
	text := p.text[start:p.pos]
	value, err := strconv.ParseFloat(text, 64)
	isPlain := strconv.FormatFloat(value, 'f', -1, 64) == strings.TrimSuffix(text, ".0")
	p.require(err == nil && isPlain && len(text) <= longest && (value != 0 || text[0] != '-'))
	n := &parse.NumberNode{NodeType: parse.NodeNumber, Pos: parse.Pos(start), Text: text, IsFloat: true, Float64: value}
	if value == math.Trunc(value) {
		n.IsInt, n.Int64 = true, int64(value)
	}
	if n.IsInt && value >= 0 {
		n.IsUint, n.Uint64 = true, uint64(value)
	}
	return n
}
