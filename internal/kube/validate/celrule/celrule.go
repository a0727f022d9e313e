// Package celrule evaluates the x-kubernetes-validations of a CRD.
//
// It stands on cel-go's parser and interpreter alone: the packages cel and ext
// would cost every run of kply as much again to start. So rules are not type
// checked, which the server has done on taking the CRD, and the functions that
// Kubernetes adds to CEL are those of functions.go and parsed.go.
package celrule

import (
	"errors"
	"strings"
	"sync"

	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/containers"
	"cel.dev/cel-go/common/cost"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
	"cel.dev/cel-go/parser"

	"github.com/kply/kply/internal/support/memo"
)

// The server refuses an object for the first two of these. The others leave the question open.
var (
	ErrFalse       = errors.New("the rule does not hold")
	ErrAbsentField = errors.New("the rule reads a field that is not set")
	ErrTransition  = errors.New("the rule reads oldSelf")
	ErrUnsupported = errors.New("the rule cannot be evaluated")
)

// costLimit ends an evaluation. It is the server's limit for one rule.
const costLimit = 1_000_000

// unconvertible starts the error of a call such as duration("soon").
const unconvertible = "type conversion error from 'string'"

// Compiler evaluates rules, and compiles each once. The zero Compiler is ready for concurrent use.
type Compiler struct {
	once        sync.Once
	parser      *parser.Parser
	functions   interpreter.Dispatcher
	interpreter interpreter.Interpreter
	broken      error

	programs memo.Map[string, program]
}

type program struct {
	interpreter.Interpretable
	err error
}

// Evaluate returns nil if a rule holds, and otherwise one of the package's errors.
func (c *Compiler) Evaluate(rule string, self Subject) (err error) {
	defer func() {
		if recover() != nil { // That is how the interpreter stops at the cost limit.
			err = ErrUnsupported
		}
	}()
	p := c.programs.Get(rule, func() (program, bool) { return c.compile(rule), true })
	if p.err != nil {
		return p.err
	}
	variables, err := interpreter.NewActivation(map[string]any{"self": self.value})
	if err != nil {
		return ErrUnsupported
	}
	switch result := p.Eval(variables); {
	case result == types.True:
		return nil
	case self.inexact:
		return ErrUnsupported
	case result == types.False:
		return ErrFalse
	case failsWith(result, "no such key"):
		return ErrAbsentField
	case failsWith(result, unconvertible), failsWith(result, "index out of bounds"), failsWith(result, "division by zero"):
		return ErrFalse
	}
	return ErrUnsupported
}

func failsWith(result ref.Val, prefix string) bool {
	err, ok := result.(*types.Err)
	return ok && strings.HasPrefix(err.Error(), prefix)
}

func (c *Compiler) prepare() {
	var err error
	c.parser, err = parser.NewParser(parser.Macros(parser.AllMacros...), parser.EnableOptionalSyntax(true), parser.EnablePrattParser(true))
	c.functions, c.broken = newDispatcher()
	c.broken = errors.Join(c.broken, err)
	registry := types.NewEmptyRegistry()
	c.broken = errors.Join(c.broken, registry.RegisterType(types.IntType, types.StringType, types.BoolType, types.DoubleType, types.ListType, types.MapType))
	attributes := interpreter.NewAttributeFactory(containers.DefaultContainer, registry, registry)
	c.interpreter = interpreter.NewInterpreter(c.functions, containers.DefaultContainer, registry, registry, attributes)
}

func (c *Compiler) compile(rule string) program {
	if c.once.Do(c.prepare); c.broken != nil {
		return program{err: ErrUnsupported}
	}
	tree, faults := c.parser.Parse(common.NewTextSource(rule))
	if len(faults.GetErrors()) > 0 {
		return program{err: ErrUnsupported}
	}
	if err := c.obstacle(tree); err != nil {
		return program{err: err}
	}
	tracker := func() (*cost.Tracker, error) { return cost.NewTracker(sizeCost{}, cost.TrackerLimit(costLimit)) }
	planned, err := c.interpreter.NewInterpretable(tree,
		interpreter.CompileRegexConstants(interpreter.MatchesRegexOptimization),
		interpreter.CostObserver(interpreter.CostTrackerFactory(tracker)))
	if err != nil {
		return program{err: ErrUnsupported}
	}
	return program{Interpretable: planned}
}

// obstacle says why a rule cannot be evaluated, if so.
func (c *Compiler) obstacle(tree *ast.AST) error {
	var transition, unsupported bool
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		transition = transition || e.Kind() == ast.IdentKind && e.AsIdent() == "oldSelf"
		unsupported = unsupported || e.Kind() == ast.CallKind && !c.knows(e.AsCall())
	}))
	switch {
	case transition:
		return ErrTransition
	case unsupported:
		return ErrUnsupported
	}
	return nil
}

func (c *Compiler) knows(call ast.CallExpr) bool {
	name := call.FunctionName()
	if call.IsMemberFunction() && call.Target().Kind() == ast.IdentKind {
		if _, ok := c.functions.FindOverload(call.Target().AsIdent() + "." + name); ok {
			return true
		}
	}
	_, ok := c.functions.FindOverload(name)
	isOperator := strings.ContainsAny(name, "_@") // The interpreter has these in itself.
	return ok || isOperator
}

// sizeCost charges a call for the size of its result, so that no rule builds a huge one.
type sizeCost struct{}

func (sizeCost) CallCost(_, _ string, _ []ref.Val, result ref.Val) *uint64 {
	charge := uint64(1)
	switch r := result.(type) {
	case types.String:
		charge += uint64(len(r) / 10)
	case traits.Sizer:
		size, _ := r.Size().(types.Int)
		charge += uint64(size / 10)
	}
	return &charge
}
