package gotemplate

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"
	"text/template"

	"github.com/kply/kply/internal/support/matchcost"
)

// The costs of running templates.
const (
	workPerNode = 100
	// memoryPerNodeRun pays for what the functions of Constant cost make, such as list.
	memoryPerNodeRun = 8
	workPerBinding   = 1000
	// depthPerCall is for the frames of a call of a template, beside those of its actions.
	depthPerCall = 4
)

// Execution is one use of a Set, such as one release of a chart. All templates
// that it runs count against its Limits. It is not safe for concurrent use.
type Execution struct {
	meter
	ctx   context.Context
	set   *Set
	own   Library
	scope *scope
	depth int

	hasChangedData bool
	// texts holds what ExecuteText has parsed.
	texts   map[Source]map[string]*parsed
	regexps map[string]*matchcost.Regexp
}

// A scope is the templates that can be called: those of the Set, and those that texts define.
// text/template is told of each template and each function when it is first needed, so an Execution pays only for what it uses.
type scope struct {
	outer     *scope
	templates map[string]*parsed

	runner *template.Template
	known  map[*parsed]*template.Template
	bound  map[string]bool
}

// Start returns an Execution. Its own functions, which may be nil, take the place of
// the Dialect's that have their names and types.
func (s *Set) Start(ctx context.Context, limits Limits, own Library) *Execution {
	e := &Execution{meter: meter{limits: limits}, ctx: ctx, set: s, own: own}
	e.scope = e.newScope(nil, s.templates)
	return e
}

func (e *Execution) newScope(outer *scope, templates map[string]*parsed) *scope {
	runner := template.New("").Option("missingkey=" + cmp.Or(e.set.dialect.MissingKey, "default"))
	return &scope{outer: outer, templates: templates, runner: runner, known: map[*parsed]*template.Template{}, bound: map[string]bool{}}
}

// Spent returns what the Execution has taken so far.
func (e *Execution) Spent() Limits { return e.spent }

// HasChangedData reports whether a template has called a function that writes into a map.
// Its data may then hold itself, or be vast: see SizeOf.
func (e *Execution) HasChangedData() bool { return e.hasChangedData }

// SizeOf returns the Size of a value, or a LimitError if a copy would not fit.
func (e *Execution) SizeOf(value any) (Size, error) { return e.measure(reflect.ValueOf(value)) }

func (e *Execution) measure(values ...reflect.Value) (Size, error) {
	r := ruler{limit: e.left().Memory}
	for _, value := range values {
		r.addValue(value, 0)
	}
	if r.Depth > maxValueDepth {
		return r.Size, errValueTooDeep()
	}
	return r.Size, e.admit(Estimate{Work: workPerNodeMeasured * r.Nodes, Memory: r.Bytes()})
}

// Execute returns the output of a template. Functions may call it, as Helm's include does.
// A template's failure is an *Error.
func (e *Execution) Execute(name string, data any) (string, error) {
	called := e.scope.find(name)
	if called == nil {
		return "", fmt.Errorf("there is no template %.200q", name)
	}
	return e.run(called, data)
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
	templates, isParsed := e.texts[source]
	if !isParsed {
		var err error
		if templates, err = e.set.dialect.parse(source, &e.meter); err != nil {
			return "", err
		}
		if e.texts == nil {
			e.texts = map[Source]map[string]*parsed{}
		}
		e.texts[source] = templates
	}
	if len(templates) > 1 {
		outer := e.scope
		e.scope = e.newScope(outer, templates)
		defer func() { e.scope = outer }()
	}
	return e.run(templates[source.Name], data)
}

func (e *Execution) run(called *parsed, data any) (string, error) {
	defer func(depth int) { e.depth = depth }(e.depth)
	out := output{meter: &e.meter}
	runner, err := e.enter(called)
	if err == nil {
		err = runner.Execute(&out, data)
	}
	if err == nil {
		err = e.admit(Estimate{})
	}
	if err != nil {
		return "", executionError(called.tree.ParseName, err)
	}
	return out.text.String(), nil
}

// enter pays for a call of a template, and makes it ready to run.
func (e *Execution) enter(called *parsed) (*template.Template, error) {
	e.depth += called.depth + depthPerCall
	if e.depth > maxDepth {
		return nil, LimitError("templates call each other too deep")
	}
	runner := e.scope.known[called]
	if runner == nil {
		functions := template.FuncMap{}
		for _, name := range called.functions {
			if e.scope.bound[name] {
				continue
			}
			e.scope.bound[name] = true
			if function := e.bind(name); function != nil {
				functions[name] = function
			}
		}
		e.spent.Work += workPerBinding * float64(1+len(called.functions))
		runner = e.scope.runner.Funcs(functions).New(called.tree.Name)
		runner.Tree = called.tree
		e.scope.known[called] = runner
	}
	return runner, e.runNodes(called.nodes)
}

func (e *Execution) runNodes(count int) error {
	e.spent.Memory += memoryPerNodeRun * float64(count)
	return cmp.Or(e.admit(Estimate{Work: workPerNode * float64(count)}), context.Cause(e.ctx))
}

// find returns nil if there is no such template. As in a Set, one that is blank hides no other.
func (s *scope) find(name string) *parsed {
	var blank *parsed
	for ; s != nil; s = s.outer {
		found := s.templates[name]
		if found != nil && !found.isBlank {
			return found
		}
		blank = cmp.Or(blank, found)
	}
	return blank
}

// output drops what does not fit. The next call that pays then fails, and unlike a write it has a line.
type output struct {
	meter *meter
	text  strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	o.meter.keep(2 * float64(len(data))) // A buffer grows by copying.
	if o.meter.left().Memory < 0 {
		return len(data), nil
	}
	return o.text.Write(data)
}
