package celrule

import (
	"errors"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types/ref"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/matchcost"
)

// The server's limits, in its units of cost.
const (
	maxRuleCost   = 1_000_000
	maxObjectCost = 10_000_000
)

// The server's costs do not bound the time: it relies on having refused the CRD
// of a rule that may be slow. So work is counted too, in steps.
const (
	maxObjectWork matchcost.Steps = 3e9
	// Each object has an allowance by its size, so that no number of ordinary objects passes a limit.
	allowancePerObject matchcost.Steps = 500_000
	allowancePerNode   matchcost.Steps = 10_000
	allowancePerByte   matchcost.Steps = 5000
	// maxOverdrawn bounds what all objects of a run take beyond that.
	maxOverdrawn matchcost.Steps = 4e9

	workPerNode       matchcost.Steps = 100
	workPerByteHashed matchcost.Steps = 0.125
)

// Budget is the account of one object. Once it has passed a limit it evaluates nothing more, as the server.
// It is not safe for concurrent use.
type Budget struct {
	environment *Environment
	cost        float64
	spent       matchcost.Steps
	// covered is how much work its allowance and its drafts on the Environment pay for.
	covered matchcost.Steps
	// longestMade is the length of the longest string that any evaluation has met.
	longestMade float64
	err         error
}

// NewBudget returns the Budget for an object.
func (env *Environment) NewBudget(object apiobject.Map) *Budget {
	return &Budget{environment: env, covered: allowancePerObject + allowance(object)}
}

func allowance(value any) matchcost.Steps {
	total := allowancePerNode
	switch value := value.(type) {
	case string:
		total += allowancePerByte * float64(len(value))
	case []any:
		for _, item := range value {
			total += allowance(item)
		}
	case apiobject.Map:
		for key, item := range value {
			total += allowancePerByte*float64(len(key)) + allowance(item)
		}
	}
	return total
}

// Err returns the error for the limit that has been passed, or nil.
func (b *Budget) Err() error { return b.err }

// work charges some steps to the object, and returns Err.
func (b *Budget) work(steps matchcost.Steps) error {
	b.spent += steps
	switch {
	case b.err != nil:
	case b.spent > maxObjectWork:
		b.err = ErrObjectWork
	case b.spent > b.covered:
		const leastDraft = 100_000 // Objects on other processors share the counter.
		draft := b.spent - b.covered + leastDraft
		b.covered += draft
		b.overdraw(draft)
	}
	return b.err
}

func (b *Budget) overdraw(steps matchcost.Steps) {
	if float64(b.environment.overdrawn.Add(int64(steps))) > maxOverdrawn {
		b.err = ErrRunWork
	}
}

type compiledRegexp struct {
	*matchcost.Regexp
	err error
}

// regexp has the run pay for compiling, since all its objects share the result.
func (b *Budget) regexp(expression string) (*matchcost.Regexp, error) {
	if b.work(workPerByteHashed*float64(len(expression))) != nil {
		return nil, b.err
	}
	compiled := b.environment.regexps.Get(expression, func() (compiledRegexp, bool) {
		if float64(b.environment.overdrawn.Load()) > maxOverdrawn {
			return compiledRegexp{err: ErrRunWork}, false
		}
		r, err := matchcost.Compile(expression)
		if err != nil {
			b.overdraw(min(matchcost.Parsing(expression), matchcost.Limit))
		} else {
			b.overdraw(r.Compiling)
		}
		return compiledRegexp{r, err}, true
	})
	switch {
	case errors.Is(compiled.err, ErrRunWork):
		b.err = ErrRunWork
	case errors.Is(compiled.err, matchcost.ErrTooCostly):
		b.err = ErrObjectWork
	}
	if b.err != nil {
		return nil, b.err
	}
	return compiled.Regexp, compiled.err
}

// Matches reports whether a regular expression matches a part of a text. It fails with Err, or if that does not compile.
func (b *Budget) Matches(expression, text string) (bool, error) {
	compiled, err := b.regexp(expression)
	if err == nil {
		err = b.work(compiled.Finding(text))
	}
	return err == nil && compiled.MatchString(text), err
}

// An evaluation is one run of one expression.
type evaluation struct {
	*Budget
	// callCost is the server's cost of its calls. cel-go counts that of the rest.
	callCost float64
	// longest is the length of the longest string so far.
	longest float64
	// variables start in fewVariables, which is enough for a rule of a CRD.
	variables    []binding
	fewVariables [1]binding
}

type binding struct {
	name  string
	value ref.Val
}

// evaluationVariable holds the evaluation, under a name that no expression can spell.
const evaluationVariable = "@evaluation"

// ResolveName implements cel.Activation.
func (e *evaluation) ResolveName(name string) (any, bool) {
	if name == evaluationVariable {
		return e, true
	}
	for _, variable := range e.variables {
		if variable.name == name {
			return variable.value, true
		}
	}
	return nil, false
}

// Parent implements cel.Activation.
func (*evaluation) Parent() cel.Activation { return nil }

// checkCost returns Err.
func (e *evaluation) checkCost(tracked uint64) error {
	switch cost := e.callCost + float64(tracked); {
	case e.err != nil:
	case cost > maxRuleCost:
		e.err = ErrRuleCost
	case e.cost+cost > maxObjectCost:
		e.err = ErrObjectCost
	}
	return e.err
}

// conclude adds the cost of a finished evaluation to that of its object, and returns Err.
func (e *evaluation) conclude(details *cel.EvalDetails) error {
	var tracked uint64
	if cost := details.ActualCost(); cost != nil {
		tracked = *cost
	}
	err := e.checkCost(tracked)
	e.cost += e.callCost + float64(tracked)
	e.longestMade = max(e.longestMade, e.longest)
	return err
}
