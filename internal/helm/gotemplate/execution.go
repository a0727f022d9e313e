package gotemplate

import (
	"context"
	"fmt"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/kply/kply/internal/support/matchcost"
)

// The costs of running templates.
const (
	workPerNode = 100
	// memoryPerArgument pays for what the functions of Constant cost make, such as list.
	memoryPerArgument = 16
	// depthPerCall is for the frames of a call of a template, beside those of its actions.
	depthPerCall = 4
	// stepsBetweenChecks is how much work may pass before a cancellation is noticed.
	stepsBetweenChecks = 20_000
)

// Execution is one use of a Set, such as one release of a chart. All templates
// that it runs count against its Limits. It is not safe for concurrent use.
type Execution struct {
	meter
	ctx       context.Context
	nextCheck Steps
	set       *Set
	own       Library

	frame
	// out holds what all templates that are running have printed, one after another.
	out []byte
	// variables and operands are stacks.
	variables []variable
	operands  []any
	lineMap   *LineMap

	hasChangedData bool
	// These remember what has been looked up or compiled.
	functions map[string]*Function
	members   map[memberKey]member
	texts     map[string]*Parsed
	regexps   map[string]*matchcost.Regexp
	oneLiners map[string]*template.Template
}

// frame is the state of the template that is running.
type frame struct {
	running callable
	// scope holds the texts that ExecuteText is running, and that define templates.
	scope *scope
	// at is the node that an error is about, and calling the function that is at work, if any.
	at      parse.Node
	calling string
	// firstVariable is where its own begin.
	firstVariable int
	depth, calls  int
}

type scope struct {
	outer *scope
	Named
}

// Start returns an Execution. Its own functions, which may be nil, take the place of the Dialect's that have their names.
func (s *Set) Start(ctx context.Context, limits Limits, own Library) *Execution {
	return &Execution{
		meter: meter{limits: limits}, ctx: ctx, set: s, own: own,
		functions: map[string]*Function{}, members: map[memberKey]member{},
	}
}

// Context returns that of Start.
func (e *Execution) Context() context.Context { return e.ctx }

// Spent returns what the Execution has taken so far.
func (e *Execution) Spent() Limits { return e.spent }

// Pay is for a Bound function that counts its own work as it goes. All of the memory stays counted.
func (e *Execution) Pay(taken Estimate) error {
	e.keep(taken.Memory)
	return e.admit(Estimate{Work: taken.Work})
}

// Afford pays for work that a Bound function is about to do at a Cost, and checks that its memory fits.
// If it does not, the call ends.
func (e *Execution) Afford(cost Cost, arguments ...any) {
	given := Arguments{e, arguments}
	given.Afford(cost(given))
}

// HasChangedData reports whether a template has called a function that writes into a map.
// Its data may then hold itself, or be vast: see SizeOf.
func (e *Execution) HasChangedData() bool { return e.hasChangedData }

// SizeOf returns the Size of a value, or a LimitError if a copy would not fit.
func (e *Execution) SizeOf(value any) (Size, error) { return e.measure(value) }

func (e *Execution) measure(values ...any) (Size, error) {
	r := ruler{limit: e.left().Memory}
	for _, value := range values {
		r.add(value, 0)
	}
	if r.Depth > maxValueDepth {
		return r.Size, errValueTooDeep()
	}
	return r.Size, e.admit(Estimate{Work: workPerNodeMeasured * r.Nodes, Memory: r.Bytes()})
}

// Execute returns the output of a template. Functions may call it, as Helm's include does.
// A template's failure is an *Error.
func (e *Execution) Execute(name string, data any) (string, error) {
	called, ok := e.find(name)
	if !ok {
		return "", fmt.Errorf("there is no template %.200q", name)
	}
	return e.run(called, e.scope, data)
}

// ExecuteMapped is Execute that also tells where the output came from. No function may call it.
func (e *Execution) ExecuteMapped(name string, data any) (string, *LineMap, error) {
	lineMap := &LineMap{}
	e.lineMap = lineMap
	defer func() { e.lineMap = nil }()
	output, err := e.Execute(name, data)
	if err != nil {
		return "", nil, err
	}
	called, _ := e.find(name)
	lineMap.template = called.text
	lineMap.output = output
	return output, lineMap, nil
}

// ExecuteText is Execute for a template that is not in the Set, as for Helm's tpl.
// What the text defines holds only until it ends.
func (e *Execution) ExecuteText(source Source, data any) (string, error) {
	if err := e.admit(Estimate{Work: float64(len(source.Name) + len(source.Text))}); err != nil {
		return "", newError(Place{Source: source.Name}, err.Error(), err)
	}
	if !strings.Contains(source.Text, e.set.dialect.leftDelimiter()) {
		return source.Text, nil
	}
	parsed := e.texts[source.Text]
	if parsed == nil {
		var err error
		parsed, err = e.set.dialect.parse(source, &e.meter)
		if err != nil {
			return "", err
		}
		if e.texts == nil {
			e.texts = map[string]*Parsed{}
		}
		e.texts[source.Text] = parsed
	}
	within := e.scope
	if len(parsed.defined) > 0 {
		within = &scope{e.scope, Named{source.Name, parsed}}
	}
	return e.run(callable{parsed.top, source.Name}, within, data)
}

// run ends the panic by which a template fails.
func (e *Execution) run(called callable, within *scope, data any) (output string, err error) {
	caller := e.frame
	start := len(e.out)
	variables := len(e.variables)
	operands := len(e.operands)
	defer func() {
		if failure := recover(); failure != nil {
			err = e.located(failure)
		}
		e.frame = caller
		e.out = e.out[:start]
		e.variables = e.variables[:variables]
		e.operands = e.operands[:operands]
	}()
	e.scope = within
	e.enter(called, orMissing(data))
	e.must(e.admit(Estimate{Memory: float64(len(e.out) - start)}))
	return string(e.out[start:]), nil
}

// enter runs a template, and leaves its frame behind.
func (e *Execution) enter(called callable, dot any) {
	e.frame = frame{
		running: called, scope: e.scope, at: called.root,
		firstVariable: len(e.variables), depth: e.depth + depthPerCall, calls: e.calls + 1,
	}
	e.checkpoint()
	e.variables = append(e.variables, variable{"$", dot})
	e.list(called.root, dot)
	e.variables = e.variables[:e.firstVariable]
}

// checkpoint stands wherever a template can repeat itself. In between, work is only counted.
func (e *Execution) checkpoint() {
	if e.depth > maxDepth {
		panic(LimitError("templates call each other too deep"))
	}
	e.must(e.admit(Estimate{Work: 3 * workPerNode}))
	if e.spent.Work >= e.nextCheck {
		e.nextCheck = e.spent.Work + stepsBetweenChecks
		e.must(context.Cause(e.ctx))
	}
}

func (e *Execution) must(err error) {
	if err != nil {
		panic(err)
	}
}

func (e *Execution) failf(at parse.Node, format string, args ...any) {
	e.at = at
	panic(fmt.Errorf(format, args...))
}

// find returns the template of a name. As in a Set, one that is blank hides no other.
func (e *Execution) find(name string) (found callable, ok bool) {
	e.spent.Work += float64(len(name))
	var blank callable
	for s := e.scope; s != nil; s = s.outer {
		e.spent.Work += workPerNode + float64(len(name))
		defined := s.defined[name]
		if defined != nil && !defined.isBlank {
			return callable{defined, s.Name}, true
		}
		if defined != nil && blank.definition == nil {
			blank = callable{defined, s.Name}
		}
	}
	found, ok = e.set.templates[name]
	if ok && (!found.isBlank || blank.definition == nil) {
		return found, true
	}
	return blank, blank.definition != nil
}
