package celrule

import (
	"maps"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/cost"
	"cel.dev/cel-go/common/decls"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/parser"
)

// language is CEL with the libraries of the API server, in its versions.
type language struct {
	env    *cel.Env
	parser *parser.Parser
	// declared holds cel-go's functions, and own those of Kubernetes.
	declared map[string]*decls.FunctionDecl
	own      map[string]function
	prices   map[string]price
}

func newLanguage() (*language, error) {
	env, err := cel.NewEnv(
		cel.OptionalTypes(),
		ext.Strings(ext.StringsVersion(2), ext.StringsMaxPrecision(maxPrecision)),
		ext.Lists(ext.ListsVersion(3)),
		ext.Sets(),
		ext.TwoVarComprehensions(),
	)
	if err != nil {
		return nil, err
	}
	l := &language{env: env, declared: env.Functions(), own: map[string]function{}, prices: prices()}
	for _, library := range []map[string]function{
		listFunctions(), quantityFunctions(), orderFunctions(), urlFunctions(), addressFunctions(), semverFunctions(), formatFunctions(),
	} {
		maps.Copy(l.own, library)
	}
	// The Env's own parser is many times slower.
	l.parser, err = parser.NewParser(parser.Macros(env.Macros()...), parser.EnableOptionalSyntax(true), parser.EnablePrattParser(true))
	return l, err
}

func (l *language) compile(expression string) *program {
	tree, faults := l.parser.Parse(common.NewTextSource(expression))
	if len(faults.GetErrors()) > 0 {
		return new(program)
	}
	l.qualifyOwn(tree.Expr())
	p := &program{tree: tree}
	survey := surveyor{language: l, bound: map[string]int{}, loops: map[int64]loop{}}
	survey.variables = map[string]bool{}
	survey.visit(tree.Expr())
	p.shape = survey.shape
	if survey.err != nil {
		return p
	}
	p.Program, _ = l.env.PlanProgram(tree, // It is nil on failure.
		cel.CustomDecoratorV2(l.metering(survey.loops)),
		cel.EvalOptions(cel.OptOptimize),
		cel.CostLimit(maxRuleCost),
		cel.CostTrackerOptions(cost.TrackerPresenceTestHasCost(false)),
	)
	return p
}

// qualifyOwn makes plain calls of those such as format.named, which to the parser are methods of a variable.
func (l *language) qualifyOwn(root ast.Expr) {
	ast.PostOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		call := e.AsCall()
		if e.Kind() != ast.CallKind || !call.IsMemberFunction() {
			return
		}
		if qualified := call.Target().AsIdent() + "." + call.FunctionName(); l.own[qualified] != nil {
			factory := ast.NewExprFactory()
			arguments := call.Args()
			if len(arguments) == 0 { // cel-go plans no call without arguments to a function that it does not know.
				arguments = []ast.Expr{factory.NewLiteral(call.Target().ID(), types.NullValue)}
			}
			e.SetKindCase(factory.NewCall(e.ID(), qualified, arguments...))
		}
	}))
}

// shape is what an expression is made of.
type shape struct {
	loop
	// longest is the length of its longest string.
	longest float64
	// variables holds those that it expects.
	variables map[string]bool
}

// loop is what one pass through some nodes does, beside its calls.
type loop struct {
	// lookups counts the nodes that hash a key.
	nodes, lookups float64
}

// A surveyor finds the shape of an expression.
type surveyor struct {
	*language
	shape
	// bound counts the loops around the node that have each variable.
	bound map[string]int
	// loops holds them by the id of their condition.
	loops map[int64]loop
	err   error
}

func (s *surveyor) visit(expressions ...ast.Expr) {
	for _, e := range expressions {
		s.nodes++
		switch e.Kind() {
		case ast.LiteralKind:
			s.longest = max(s.longest, textLength(e.AsLiteral()))
		case ast.IdentKind:
			if _, isType := s.env.CELTypeProvider().FindIdent(e.AsIdent()); !isType && s.bound[e.AsIdent()] == 0 {
				s.variables[e.AsIdent()] = true
			}
		case ast.SelectKind:
			s.nodes += float64(len(e.AsSelect().FieldName()) / 100)
			s.visit(e.AsSelect().Operand())
		case ast.ListKind:
			s.visit(e.AsList().Elements()...)
		case ast.MapKind:
			for _, entry := range e.AsMap().Entries() {
				s.lookups++
				s.visit(entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
			}
		case ast.CallKind:
			s.visitCall(e.AsCall())
		case ast.ComprehensionKind:
			s.visitLoop(e.AsComprehension())
		default:
			s.err = ErrUnsupported
		}
	}
}

func (s *surveyor) visitCall(call ast.CallExpr) {
	name := call.FunctionName()
	if call.IsMemberFunction() {
		// To the parser, sets.contains is a method of a variable.
		if qualified := call.Target().AsIdent() + "." + name; s.declared[qualified] != nil {
			name = qualified
		} else {
			s.visit(call.Target())
		}
	}
	if name == operators.Index || name == operators.OptIndex {
		s.lookups++
	}
	if s.prices[name] == nil && !isInterpreted(name) {
		s.err = ErrUnsupported
	}
	s.visit(call.Args()...)
}

func (s *surveyor) visitLoop(c ast.ComprehensionExpr) {
	s.visit(c.IterRange(), c.AccuInit())
	variables := []string{c.IterVar(), c.IterVar2(), c.AccuVar()}
	for _, name := range variables {
		s.bound[name]++
	}
	outer := s.loop
	s.loop = loop{}
	s.visit(c.LoopCondition(), c.LoopStep())
	s.loops[c.LoopCondition().ID()] = s.loop
	s.loop = outer
	s.visit(c.Result())
	for _, name := range variables {
		s.bound[name]--
	}
}

// isInterpreted knows the functions that cel-go's interpreter has in itself. They take no longer than a node.
func isInterpreted(name string) bool {
	switch name {
	case operators.LogicalAnd, operators.LogicalOr, operators.Conditional, operators.NotStrictlyFalse,
		operators.Index, operators.OptIndex, operators.OptSelect, "or", "orValue":
		return true
	}
	return false
}

func textLength(value any) float64 {
	switch value := value.(type) {
	case types.String:
		return float64(len(value))
	case types.Bytes:
		return float64(len(value))
	}
	return 0
}
