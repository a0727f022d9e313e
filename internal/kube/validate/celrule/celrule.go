// Package celrule evaluates CEL as the API server does, for the x-kubernetes-validations of a CRD and for admission policies.
//
// Expressions are not type checked: the server does that on taking the CRD. Nor
// can they be trusted to be cheap, so every call is paid for before it is made.
// budget.go has the limits, and prices.go the costs.
package celrule

import (
	"errors"
	"sync"
	"sync/atomic"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/kply/kply/internal/support/memo"
)

// The server refuses an object for these.
var (
	ErrFalse       = errors.New("the rule does not hold")
	ErrAbsentField = errors.New("the rule reads a field that is not set")
	ErrFailed      = errors.New("the rule fails")
	ErrRuleCost    = errors.New("the rule passes the API server's limit on its cost")
	ErrObjectCost  = errors.New("the rules pass the API server's limit on their cost for one object")
)

// These leave the question open.
var (
	ErrTransition  = errors.New("the rule reads oldSelf")
	ErrUnsupported = errors.New("the rule cannot be evaluated")
	ErrObjectWork  = errors.New("the rules and patterns take too many steps for one object")
	ErrRunWork     = errors.New("the rules and patterns take too many steps for all objects together")
)

// Environment compiles each expression once, and holds the limit for all objects of a run.
// The zero Environment is ready for concurrent use.
type Environment struct {
	once     sync.Once
	language *language
	broken   error

	programs memo.Map[string, *program]
	regexps  memo.Map[string, compiledRegexp]
	held     memo.Map[part, bill]
	// overdrawn is the work of all objects beyond their allowances.
	overdrawn atomic.Int64
}

// Check returns nil if a rule holds, and otherwise one of the package's errors.
func (b *Budget) Check(rule string, self Subject) error {
	if p := b.environment.program(rule); p.variables["oldSelf"] {
		return ErrTransition
	}
	err := b.Test(rule, map[string]Subject{"self": self})
	if err != nil && self.inexact && b.Err() == nil {
		return ErrUnsupported
	}
	return err
}

// Evaluate returns the value of an expression, or one of the package's errors.
func (b *Budget) Evaluate(expression string, variables map[string]Subject) (ref.Val, error) {
	p := b.environment.program(expression)
	if b.err != nil {
		return nil, b.err
	}
	if p.Program == nil {
		return nil, ErrUnsupported
	}
	e := &evaluation{Budget: b, longest: p.longest}
	e.variables = e.fewVariables[:0]
	for name, subject := range variables {
		e.variables = append(e.variables, binding{name, subject.value})
		e.longest = max(e.longest, subject.longest)
	}
	if b.work(workPerNode*p.nodes+p.lookups*e.longest*workPerByteHashed) != nil {
		return nil, b.err
	}
	result, details, err := p.Eval(e)
	if e.conclude(details) != nil {
		return nil, b.err
	}
	if err == nil {
		return result, nil
	}
	for name := range p.variables {
		if variables[name].value == nil {
			return nil, ErrUnsupported
		}
	}
	return nil, p.classify(result)
}

// classify tells by where an error arose whether the server meets it too. Any other comes of a type that the server would not allow.
func (p *program) classify(result ref.Val) error {
	failure, ok := result.(*types.Err)
	if !ok {
		return ErrUnsupported
	}
	if origin, ok := errors.AsType[callError](failure); ok {
		return origin.reason
	}
	hasFailed := func(e ast.NavigableExpr) bool { return e.ID() == failure.NodeID() }
	for _, node := range ast.MatchDescendants(ast.NavigateAST(p.tree), hasFailed) {
		function := node.AsCall().FunctionName()
		switch {
		case node.Kind() == ast.SelectKind, function == operators.Conditional:
			return ErrAbsentField
		case function == operators.Index:
			return ErrFailed
		}
	}
	return ErrUnsupported
}

// A program has no cel.Program if its expression cannot be evaluated.
type program struct {
	cel.Program
	tree *ast.AST
	shape
}

func (env *Environment) program(expression string) *program {
	return env.programs.Get(expression, func() (*program, bool) {
		env.once.Do(func() { env.language, env.broken = newLanguage() })
		if env.broken != nil {
			return new(program), true
		}
		return env.language.compile(expression), true
	})
}
