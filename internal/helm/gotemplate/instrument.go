package gotemplate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"text/template/parse"
)

const (
	// A branch of more nodes than lightBranch is paid for only if it is taken.
	lightBranch = 40
	// depthPerRange is high, since the time to pass an error up grows as the square of the loops around it.
	depthPerRange = 10
	// These are how much of a literal, and how many declared variables, take as long to go through as a node.
	bytesPerNode     = 256
	variablesPerNode = 16
)

// An instrumenter adds calls of the functions in instruments.go to one tree.
// Their names are no Dialect's, so a template cannot call them itself.
type instrumenter struct {
	dialect   Dialect
	functions map[string]bool
	// variables counts the declarations so far, and made the nodes.
	variables, made int
	depth, deepest  int

	err   error
	errAt parse.Pos
}

// instrument changes a new tree so that it pays for all that it does. An error comes with its place in the text.
func instrument(tree *parse.Tree, dialect Dialect, m *meter) (*parsed, parse.Pos, error) {
	const workPerNodeParsed, memoryPerNodeParsed = 400, 200
	in := &instrumenter{dialect: dialect, functions: map[string]bool{}}
	isBlank := parse.IsEmptyTree(tree.Root)
	nodes := in.list(tree.Root)
	if in.err == nil {
		m.keep(memoryPerNodeParsed * float64(in.made+1))
		in.err = m.admit(Estimate{Work: workPerNodeParsed * float64(in.made)})
	}
	functions := slices.Collect(maps.Keys(in.functions))
	return &parsed{tree: tree, isBlank: isBlank, functions: functions, nodes: nodes + 1, depth: in.deepest}, in.errAt, in.err
}

func (in *instrumenter) fail(at parse.Node, err error) {
	if in.err == nil {
		in.err = err
		in.errAt = at.Position()
	}
}

// nested runs work some levels further down.
func (in *instrumenter) nested(at parse.Node, levels int, work func()) {
	in.depth += levels
	in.deepest = max(in.deepest, in.depth)
	if in.depth > maxDepth {
		in.fail(at, LimitError("the template's actions are nested too deep"))
	} else {
		work()
	}
	in.depth -= levels
}

// list returns how many nodes one pass runs, apart from those that are paid for on the way. So do the methods below.
func (in *instrumenter) list(list *parse.ListNode) (nodes int) {
	if list == nil {
		return 0
	}
	instrumented := make([]parse.Node, 0, len(list.Nodes))
	for _, node := range list.Nodes {
		in.made++
		nodes++
		switch node := node.(type) {
		case *parse.ActionNode:
			nodes += in.action(node)
		case *parse.IfNode:
			nodes += in.condition(&node.BranchNode)
		case *parse.WithNode:
			nodes += in.condition(&node.BranchNode)
		case *parse.RangeNode:
			nodes += in.loop(node)
		case *parse.BreakNode, *parse.ContinueNode:
			nodes += 10 + in.depth // text/template panics for these.
		case *parse.TemplateNode:
			nodes += in.pipe(node.Pipe) + 10 + len(node.Name)/bytesPerNode
			name := text(node, node.Name)
			instrumented = append(instrumented, in.statement(node, enterTemplate, name), node, in.statement(node, leaveTemplate, name))
			continue
		}
		instrumented = append(instrumented, node)
	}
	list.Nodes = instrumented
	return nodes
}

func (in *instrumenter) action(action *parse.ActionNode) int {
	// The result of a function that gives a string has been paid for.
	last, isCall := action.Pipe.Cmds[len(action.Pipe.Cmds)-1].Args[0].(*parse.IdentifierNode)
	givesText := isCall && in.dialect.Functions[last.Ident].givesText()
	nodes := in.pipe(action.Pipe)
	if len(action.Pipe.Decl) == 0 && !givesText {
		action.Pipe.Cmds = append(action.Pipe.Cmds, in.call(action, payToPrint))
		nodes += 4
	}
	return nodes
}

func (in *instrumenter) condition(branch *parse.BranchNode) int {
	nodes := in.pipe(branch.Pipe)
	in.nested(branch, 1, func() { nodes += max(in.branch(branch.List), in.branch(branch.ElseList)) })
	return nodes
}

func (in *instrumenter) branch(list *parse.ListNode) int {
	nodes := in.list(list)
	if nodes <= lightBranch {
		return nodes
	}
	in.payAtStart(list, nodes)
	return 0
}

func (in *instrumenter) loop(loop *parse.RangeNode) int {
	nodes := in.pipe(loop.Pipe) + 4
	loop.Pipe.Cmds = append(loop.Pipe.Cmds, in.call(loop, payToRange))
	in.nested(loop, depthPerRange, func() {
		assigning := len(loop.Pipe.Decl) * in.variables / variablesPerNode
		in.payAtStart(loop.List, in.list(loop.List)+assigning)
		nodes += in.branch(loop.ElseList)
	})
	return nodes
}

func (in *instrumenter) payAtStart(list *parse.ListNode, nodes int) {
	nodes += 4 // To pay takes time too.
	count := &parse.NumberNode{NodeType: parse.NodeNumber, Pos: list.Pos, IsInt: true, Int64: int64(nodes), Text: strconv.Itoa(nodes)}
	list.Nodes = slices.Insert(list.Nodes, 0, in.statement(list, payToRun, count))
}

func (in *instrumenter) pipe(pipe *parse.PipeNode) (nodes int) {
	if pipe == nil {
		return 0
	}
	commands := make([]*parse.CommandNode, 0, len(pipe.Cmds))
	for i, command := range pipe.Cmds {
		in.nested(command, 1, func() {
			for n := range command.Args {
				nodes += in.operand(&command.Args[n])
			}
		})
		isPiped := i > 0
		onArguments, onResult := guardsOf(command, isPiped)
		if onArguments != "" {
			nodes += 4 * len(command.Args)
			in.guardArguments(command, onArguments)
		}
		if onArguments != "" && isPiped {
			commands = append(commands, in.call(command, onArguments))
		}
		commands = append(commands, command)
		if onResult != "" {
			commands = append(commands, in.call(command, onResult))
		}
	}
	pipe.Cmds = commands
	for _, variable := range pipe.Decl {
		nodes += in.lookUp(variable.Ident[0])
	}
	if !pipe.IsAssign {
		in.variables += len(pipe.Decl)
	}
	return nodes
}

func (in *instrumenter) lookUp(variable string) int {
	return 1 + in.variables*(1+len(variable)/bytesPerNode)/variablesPerNode
}

func (in *instrumenter) operand(place *parse.Node) int {
	in.made++
	switch node := (*place).(type) {
	case *parse.IdentifierNode:
		if _, isKnown := in.dialect.Functions[node.Ident]; isKnown || isBuiltin(node.Ident) {
			in.functions[node.Ident] = true
		} else {
			in.fail(node, fmt.Errorf("function %q not defined", node.Ident))
		}
		return 4
	case *parse.StringNode:
		return 1 + len(node.Text)/bytesPerNode
	case *parse.NumberNode:
		return 1 + len(node.Text)/16
	case *parse.PipeNode:
		return in.pipe(node)
	case *parse.FieldNode:
		return in.fields(place, &parse.DotNode{NodeType: parse.NodeDot, Pos: node.Pos}, node.Ident)
	case *parse.VariableNode:
		variable := &parse.VariableNode{NodeType: parse.NodeVariable, Pos: node.Pos, Ident: node.Ident[:1]}
		return in.lookUp(node.Ident[0]) + in.fields(place, variable, node.Ident[1:])
	case *parse.ChainNode:
		nodes := in.operand(&node.Node)
		return nodes + in.fields(place, node.Node, node.Field)
	}
	return 1
}

// fields takes a node that reads some names from a receiver. It makes .A.Method.B into (.A | pay "Method").Method.B.
func (in *instrumenter) fields(place *parse.Node, receiver parse.Node, names []string) (nodes int) {
	at := *place
	chain := func(names []string) parse.Node {
		if len(names) == 0 {
			return receiver
		}
		return &parse.ChainNode{NodeType: parse.NodeChain, Pos: at.Position(), Node: receiver, Field: names}
	}
	start, guards := 0, 0
	for i, name := range names {
		nodes += 2 + len(name)/bytesPerNode
		if in.dialect.Methods[name] != nil {
			receiver = in.piped(chain(names[start:i]), payForReceiver, text(at, name))
			start = i
			guards++
		}
	}
	if guards > 0 {
		in.nested(at, guards, func() { *place = chain(names[start:]) })
	}
	return nodes + 5*guards
}

// guardsOf returns the instruments for a command that no Cost covers: a builtin whose time grows with its operands, or a method.
func guardsOf(command *parse.CommandNode, isPiped bool) (onArguments, onResult string) {
	arguments := command.Args[1:]
	switch callee := command.Args[0].(type) {
	case *parse.FieldNode, *parse.VariableNode, *parse.ChainNode:
		if isPiped || len(arguments) > 0 {
			return checkMethodArgument, payForResult
		}
	case *parse.IdentifierNode:
		// To compare with a literal takes no longer than to read it.
		if isComparison(callee.Ident) && variableOperands(arguments, isPiped) > 1 {
			return payToCompare, ""
		}
		if callee.Ident == "index" && len(arguments) > 0 && variableOperands(arguments[1:], isPiped) > 0 {
			return payToHash, ""
		}
	}
	return "", ""
}

func variableOperands(arguments []parse.Node, isPiped bool) (count int) {
	for _, argument := range arguments {
		if !isLiteral(argument) {
			count++
		}
	}
	if isPiped {
		count++
	}
	return count
}

func isLiteral(node parse.Node) bool {
	return slices.Contains([]parse.NodeType{parse.NodeString, parse.NodeNumber, parse.NodeBool, parse.NodeNil}, node.Type())
}

func (in *instrumenter) guardArguments(command *parse.CommandNode, guard string) {
	for i := 1; i < len(command.Args); i++ {
		argument := command.Args[i]
		literal, isText := argument.(*parse.StringNode)
		if !isLiteral(argument) || isText && len(literal.Text) > maxMethodText {
			command.Args[i] = in.piped(argument, guard)
		}
	}
}

// piped returns (node | function arguments).
func (in *instrumenter) piped(node parse.Node, function string, arguments ...parse.Node) parse.Node {
	first := &parse.CommandNode{NodeType: parse.NodeCommand, Pos: node.Position(), Args: []parse.Node{node}}
	return pipeOf(first, in.call(node, function, arguments...))
}

// statement returns {{if function argument}}{{end}}, which is quicker than to print nothing.
func (in *instrumenter) statement(at parse.Node, function string, argument parse.Node) parse.Node {
	call := pipeOf(in.call(at, function, argument))
	return &parse.IfNode{BranchNode: parse.BranchNode{NodeType: parse.NodeIf, Pos: at.Position(), Pipe: call, List: new(parse.ListNode)}}
}

func (in *instrumenter) call(at parse.Node, function string, arguments ...parse.Node) *parse.CommandNode {
	in.made += 2
	in.functions[function] = true
	callee := parse.NewIdentifier(function).SetPos(at.Position())
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at.Position(), Args: append([]parse.Node{callee}, arguments...)}
}

func pipeOf(commands ...*parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: commands[0].Pos, Cmds: commands}
}

func text(at parse.Node, value string) parse.Node {
	return &parse.StringNode{NodeType: parse.NodeString, Pos: at.Position(), Quoted: strconv.Quote(value), Text: value}
}
