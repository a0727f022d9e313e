package gotemplate

import (
	"fmt"
	"strings"
	"text/template/parse"
)

// Parsed is the templates of one text. It is safe for concurrent use.
type Parsed struct {
	top     *definition
	defined map[string]*definition
	memory  float64
}

// Memory returns about how many bytes it takes.
func (p *Parsed) Memory() float64 { return p.memory }

// definition is one template, ready to run.
type definition struct {
	root *parse.ListNode
	// text is all of the Source, which the positions of the nodes count in.
	text string
	// isBlank means that it has only spaces and comments.
	isBlank bool
}

// The limits of one Source, since the parser cannot be interrupted.
const (
	// maxActions bounds how deep the parser recurses.
	maxActions = 50_000
	// memoryPerByteParsed is what the densest text takes.
	memoryPerByteParsed = 64
)

// topName is what the parser calls the template outside every define. No text defines it by chance.
const topName = "\x00"

func (d Dialect) parse(source Source, m *meter) (*Parsed, error) {
	fail := func(line int, err error) error { return newError(Place{source.Name, line}, err.Error(), err) }
	if strings.Count(source.Text, d.leftDelimiter()) > maxActions {
		return nil, fail(0, limitf("the template has more than %d actions", maxActions))
	}
	// The parser looks each variable up in a list of all that are declared.
	lookups := float64(strings.Count(source.Text, ":=")) * float64(strings.Count(source.Text, "$"))
	length := float64(len(source.Text))
	if err := m.admit(Estimate{Work: 2*length + 8*lookups, Memory: memoryPerByteParsed * length}); err != nil {
		return nil, fail(0, err)
	}

	roots, err := d.parseTrees(source.Text)
	if err != nil {
		return nil, parseError(source.Name, err)
	}
	parsed := &Parsed{defined: make(map[string]*definition, len(roots)-1)}
	check := inspection{dialect: &d}
	for name, root := range roots {
		check.node(root, 0)
		defined := &definition{root: root, text: source.Text, isBlank: parse.IsEmptyTree(root)}
		if name == topName {
			parsed.top = defined
		} else {
			parsed.defined[name] = defined
		}
	}
	if check.err != nil {
		return nil, fail(lineAt(source.Text, check.errAt), check.err)
	}
	const workPerNodeParsed, memoryPerNodeParsed = 400, 200
	parsed.memory = length + memoryPerNodeParsed*check.nodes
	m.keep(parsed.memory)
	if err := m.admit(Estimate{Work: workPerNodeParsed * check.nodes}); err != nil {
		return nil, fail(0, err)
	}
	return parsed, nil
}

func (d Dialect) parseTrees(text string) (map[string]*parse.ListNode, error) {
	if d.Left == "" && d.Right == "" {
		if roots := parseQuickly(text); roots != nil {
			return roots, nil
		}
	}
	return d.parseByLibrary(text)
}

func (d Dialect) parseByLibrary(text string) (map[string]*parse.ListNode, error) {
	trees := map[string]*parse.Tree{}
	parser := parse.New(topName)
	parser.Mode = parse.SkipFuncCheck // The parser wants a map of another type.
	if _, err := parser.Parse(text, d.Left, d.Right, trees); err != nil {
		return nil, err
	}
	roots := make(map[string]*parse.ListNode, len(trees))
	for name, tree := range trees {
		roots[name] = tree.Root
	}
	return roots, nil
}

func lineAt(text string, at parse.Pos) int { return 1 + strings.Count(text[:at], "\n") }

// An inspection counts the nodes of some trees, and finds the first that cannot be run.
type inspection struct {
	dialect *Dialect
	nodes   float64
	err     error
	errAt   parse.Pos
}

func (in *inspection) fail(at parse.Node, err error) {
	if in.err == nil || at.Position() < in.errAt {
		in.err = err
		in.errAt = at.Position()
	}
}

func (in *inspection) node(node parse.Node, depth int) {
	in.nodes++
	if depth > maxDepth {
		in.fail(node, LimitError("the template's actions are nested too deep"))
		return
	}
	switch node := node.(type) {
	case *parse.ListNode:
		for _, inner := range node.Nodes {
			in.node(inner, depth)
		}
	case *parse.ActionNode:
		in.node(node.Pipe, depth)
	case *parse.IfNode:
		in.branch(&node.BranchNode, depth+1)
	case *parse.WithNode:
		in.branch(&node.BranchNode, depth+1)
	case *parse.RangeNode:
		in.branch(&node.BranchNode, depth+1)
	case *parse.TemplateNode:
		if node.Pipe != nil {
			in.node(node.Pipe, depth)
		}
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			for _, operand := range command.Args {
				in.node(operand, depth+1)
			}
		}
	case *parse.ChainNode:
		in.node(node.Node, depth)
	case *parse.IdentifierNode:
		if _, isKnown := in.dialect.Functions[node.Ident]; !isKnown && !isBuiltin(node.Ident) {
			in.fail(node, fmt.Errorf("function %q not defined", node.Ident))
		}
	}
}

func (in *inspection) branch(branch *parse.BranchNode, depth int) {
	in.node(branch.Pipe, depth)
	in.node(branch.List, depth)
	if branch.ElseList != nil {
		in.node(branch.ElseList, depth)
	}
}
