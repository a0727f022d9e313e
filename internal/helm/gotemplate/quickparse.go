package gotemplate

// Most charts are parsed for one release only, and text/template's parser then takes longer than all
// the rest. The one here makes the same trees of the syntax that charts are written in. It reports
// no error: it declines the text, and that parser is asked.

import (
	"slices"
	"strings"
	"text/template/parse"
	"unsafe"
)

// maxQuickDepth is how far actions and parentheses may nest in a text that is not declined.
const maxQuickDepth = 200

type quickParser struct {
	text string
	pos  int
	// hasDeclined is set together with a move to the end, which stops every loop.
	hasDeclined bool

	roots map[string]*parse.ListNode
	// variables holds those that are in scope.
	variables    []string
	depth, loops int

	// These are stacks of what belongs to the nodes that have not ended yet.
	nodes    []parse.Node
	commands []*parse.CommandNode
	names    []string
}

// parseQuickly returns the templates of a text by name, or nil if it declines.
func parseQuickly(text string) map[string]*parse.ListNode {
	p := &quickParser{text: text, roots: map[string]*parse.ListNode{}, variables: []string{"$"}}
	top, ending := p.list()
	if ending != "" || p.hasDeclined {
		return nil
	}
	p.roots[topName] = top
	return p.roots
}

func (p *quickParser) require(holds bool) {
	if !holds {
		p.hasDeclined = true
		p.pos = len(p.text)
	}
}

// popped takes the top of a stack, from an index on, and returns a copy of just its size.
func popped[T any](stack *[]T, from int) []T {
	top := make([]T, len(*stack)-from)
	copy(top, (*stack)[from:])
	*stack = (*stack)[:from]
	return top
}

// list reads up to the end of the text, or up to and including the word else or end, which it returns.
func (p *quickParser) list() (list *parse.ListNode, ending string) {
	list = &parse.ListNode{NodeType: parse.NodeList, Pos: parse.Pos(p.pos)}
	from := len(p.nodes)
	p.depth++
	p.require(p.depth < maxQuickDepth)
	for ending == "" && p.textUpToAction() {
		ending = p.action()
	}
	p.depth--
	list.Nodes = popped(&p.nodes, from)
	return list, ending
}

// textUpToAction moves past the next {{ and its dash, and reports whether there is one.
func (p *quickParser) textUpToAction() bool {
	start := p.pos
	text, rest, found := strings.Cut(p.text[start:], "{{")
	p.pos = len(p.text) - len(rest)
	if len(rest) > 1 && rest[0] == '-' && isBlank(rest[1]) {
		p.pos += len("- ")
		for text != "" && isBlank(text[len(text)-1]) {
			text = text[:len(text)-1]
		}
	}
	if text != "" {
		// Nothing writes to the bytes.
		shared := unsafe.Slice(unsafe.StringData(text), len(text))
		p.nodes = append(p.nodes, &parse.TextNode{NodeType: parse.NodeText, Pos: parse.Pos(start), Text: shared})
	}
	return found
}

// action reads one from its first token on, with all that it encloses. Of an else or an end it reads and returns only that word.
func (p *quickParser) action() (ending string) {
	if p.skip("/*") {
		_, rest, isClosed := strings.Cut(p.text[p.pos:], "*/")
		p.pos = len(p.text) - len(rest)
		p.require(isClosed && (strings.HasPrefix(rest, "}}") || len(rest) > 1 && rest[1] == '-'))
		p.closeAction()
		return ""
	}
	p.skipBlanks()
	at := parse.Pos(p.pos)
	var node parse.Node
	switch keyword := p.word(); keyword {
	case "else", "end":
		return keyword
	case "define":
		p.define()
		return ""
	case "if", "with", "range":
		node = p.control(keyword)
	case "template":
		node = p.templateCall()
	case "break", "continue":
		p.require(p.loops > 0)
		p.closeAction()
		node = &parse.BreakNode{NodeType: parse.NodeBreak, Pos: at}
		if keyword == "continue" {
			node = &parse.ContinueNode{NodeType: parse.NodeContinue, Pos: at}
		}
	default:
		p.pos -= len(keyword)
		node = &parse.ActionNode{NodeType: parse.NodeAction, Pos: at, Pipe: p.pipeline(1)}
		p.closeAction()
	}
	p.nodes = append(p.nodes, node)
	return ""
}

// closeAction moves past }}, and with a dash before that, past the blanks after it.
func (p *quickParser) closeAction() {
	p.skipBlanks()
	if p.atTrimmingEnd() {
		p.pos += len("-}}")
		p.skipBlanks()
		return
	}
	p.require(p.skip("}}"))
}

func (p *quickParser) atTrimmingEnd() bool {
	return strings.HasPrefix(p.text[p.pos:], "-}}") && isBlank(p.text[p.pos-1])
}

func (p *quickParser) control(keyword string) parse.Node {
	declared := len(p.variables)
	var branch parse.BranchNode
	var ending string
	if keyword == "range" {
		branch.Pipe = p.pipeline(2)
		p.loops++
	} else {
		branch.Pipe = p.pipeline(1)
	}
	p.closeAction()
	branch.Pos = branch.Pipe.Pos
	branch.List, ending = p.list()
	if keyword == "range" {
		p.loops--
	}
	if ending == "else" {
		branch.ElseList = p.otherwise(keyword)
	} else {
		p.require(ending == "end")
		p.closeAction()
	}
	p.variables = p.variables[:declared]
	switch keyword {
	case "if":
		branch.NodeType = parse.NodeIf
		return &parse.IfNode{BranchNode: branch}
	case "with":
		branch.NodeType = parse.NodeWith
		return &parse.WithNode{BranchNode: branch}
	}
	branch.NodeType = parse.NodeRange
	return &parse.RangeNode{BranchNode: branch}
}

// otherwise reads from an else to the end of its action, which an "else if" shares.
func (p *quickParser) otherwise(keyword string) *parse.ListNode {
	p.skipBlanks()
	at := parse.Pos(p.pos)
	if next := p.word(); next != "" {
		p.depth++
		p.require(next == keyword && keyword != "range" && p.depth < maxQuickDepth)
		chained := p.control(keyword)
		p.depth--
		return &parse.ListNode{NodeType: parse.NodeList, Pos: at, Nodes: []parse.Node{chained}}
	}
	p.closeAction()
	list, ending := p.list()
	p.require(ending == "end")
	p.closeAction()
	return list
}

func (p *quickParser) define() {
	p.skipBlanks()
	name := p.quoted().Text
	p.closeAction()
	p.require(p.depth == 1 && p.roots[name] == nil && name != topName)
	outer := p.variables
	p.variables = []string{"$"}
	root, ending := p.list()
	p.require(ending == "end")
	p.closeAction()
	p.variables = outer
	p.roots[name] = root
}

func (p *quickParser) templateCall() parse.Node {
	p.skipBlanks()
	name := p.quoted()
	call := &parse.TemplateNode{NodeType: parse.NodeTemplate, Pos: name.Pos, Name: name.Text}
	p.skipBlanks()
	if !p.atEndOfPipeline() {
		call.Pipe = p.pipeline(1)
	}
	p.closeAction()
	return call
}

// pipeline stops before its closing token.
func (p *quickParser) pipeline(maxDeclared int) *parse.PipeNode {
	p.skipBlanks()
	pipe := &parse.PipeNode{NodeType: parse.NodePipe, Pos: parse.Pos(p.pos)}
	p.declarations(pipe, maxDeclared)
	from := len(p.commands)
	for more := true; more; more = p.skip("|") {
		command := p.command()
		if len(p.commands) > from && !p.hasDeclined {
			p.require(!isLiteral(command.Args[0]))
		}
		p.commands = append(p.commands, command)
	}
	pipe.Cmds = popped(&p.commands, from)
	return pipe
}

func isLiteral(node parse.Node) bool {
	return slices.Contains([]parse.NodeType{parse.NodeString, parse.NodeNumber, parse.NodeBool, parse.NodeNil, parse.NodeDot}, node.Type())
}

// declarations reads those that start a pipeline, if any do.
func (p *quickParser) declarations(pipe *parse.PipeNode, most int) {
	for p.at() == '$' {
		start := p.pos
		p.pos++
		p.word()
		name := p.text[start:p.pos]
		p.skipBlanks()
		hasBlank := p.pos > start+len(name)
		pipe.IsAssign = hasBlank && p.skip("=")
		isLast := pipe.IsAssign || p.skip(":=")
		if !isLast && !p.skip(",") {
			p.pos = start
			p.require(pipe.Decl == nil)
			return
		}
		pipe.Decl = append(pipe.Decl, &parse.VariableNode{NodeType: parse.NodeVariable, Pos: parse.Pos(start), Ident: []string{name}})
		p.variables = append(p.variables, name)
		p.require(len(pipe.Decl) <= most)
		if isLast {
			return
		}
		p.skipBlanks()
	}
	p.require(pipe.Decl == nil)
}

// command stops before the | or the closing token after it.
func (p *quickParser) command() *parse.CommandNode {
	p.skipBlanks()
	command := &parse.CommandNode{NodeType: parse.NodeCommand, Pos: parse.Pos(p.pos)}
	from := len(p.nodes)
	for !p.hasDeclined {
		operand := p.operand()
		p.nodes = append(p.nodes, operand)
		end := p.pos
		p.skipBlanks()
		if p.at() == '|' || p.atEndOfPipeline() {
			break
		}
		p.require(p.pos > end)
	}
	command.Args = popped(&p.nodes, from)
	return command
}

func (p *quickParser) atEndOfPipeline() bool {
	c := p.at()
	return c == ')' || c == '}' || c == '-' && p.atTrimmingEnd()
}
