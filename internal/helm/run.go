package helm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
)

// limits bounds the parsing of one template, and all that one run of a release does.
// Of 500 public charts, the most demanding took 6e9 steps, for three RSA keys, and 43 MB.
func limits() gotemplate.Limits { return gotemplate.Limits{Work: 1.5e10, Memory: 512 << 20} }

// noValue is what Go prints for a missing value. Helm takes it out afterwards, wherever it came from.
const noValue = "<no value>"

// A run is one execution of a release's templates.
type run struct {
	release *Release
	chance  *chance
	// isFirst means that it is no probe.
	isFirst bool
	// upTo, if set, is the last template to execute. With isAlone it is the only one.
	upTo    string
	isAlone bool

	// current is what the template that is being executed prints.
	current *output
	// includes is how many calls of include are under way.
	includes int
	// asked holds the APIs that the first run has asked for.
	asked map[string]bool
}

type runKey struct{}

// runOf lets a function of the templates find its run.
func runOf(e *gotemplate.Execution) *run { return e.Context().Value(runKey{}).(*run) }

// outcome is what a run has printed.
type outcome struct {
	root *member
	// outputs is in the order of execution.
	outputs []*output
	byName  map[string]*output
	chance  *chance
	asked   map[string]bool
	// work is what the templates have taken.
	work gotemplate.Steps
}

// output is what one template has printed, or why it has not.
type output struct {
	*template
	// name is that of the template in the release, such as shop/charts/db/templates/service.yaml.
	name string
	text string
	err  error
	// lineMap is kept, with the lines that it gives, only in the first run and until its nodes are placed.
	lineMap *gotemplate.LineMap
	lines   []int
	// looksUp means that it has called lookup.
	looksUp bool

	documents []*document
}

func (o *outcome) firstFailure() *output {
	for _, each := range o.outputs {
		if each.err != nil {
			return each
		}
	}
	return nil
}

// placed is a template in a release, with the data that it gets.
type placed struct {
	*template
	name, basePath string
	top            Values
	// depth is how many folders it is in.
	depth int
}

// execute fails only if no template can run. The failure of one is in its output.
func (r *run) execute(ctx context.Context, root *member, merged map[string]any) (*outcome, error) {
	shared, err := r.sharedData(root.helm)
	if err != nil {
		return nil, err
	}
	count := 0
	root.each(func(c *Chart) { count += len(c.templates) })
	byName := make(map[string]placed, count)
	root.place(byName, shared, Values(merged))
	// Helm's order decides which of two definitions counts, and what one template sees of another's changes to the values.
	templates := slices.AppendSeq(make([]placed, 0, len(byName)), maps.Values(byName))
	slices.SortFunc(templates, func(a, b placed) int {
		return cmp.Or(b.depth-a.depth, strings.Compare(b.name, a.name))
	})
	set, err := link(root.Chart, templates)
	if err != nil {
		return nil, err
	}
	execution := set.Start(context.WithValue(ctx, runKey{}, r), limits(), nil)
	result := &outcome{root: root, byName: map[string]*output{}, chance: r.chance, asked: r.asked}
	for _, t := range templates {
		if strings.HasPrefix(path.Base(t.name), "_") || r.isAlone && t.name != r.upTo {
			continue
		}
		printed := r.print(execution, t)
		printed.err = locate(printed.err, byName)
		result.outputs = append(result.outputs, printed)
		result.byName[t.name] = printed
		if t.name == r.upTo || printed.err != nil && r.isFirst {
			break
		}
	}
	result.work = execution.Spent().Work
	return result, context.Cause(ctx)
}

func (r *run) print(execution *gotemplate.Execution, t placed) *output {
	printed := &output{template: t.template, name: t.name}
	r.current = printed
	r.includes = 0
	t.top["Template"] = Values{"Name": t.name, "BasePath": t.basePath}
	if r.isFirst {
		printed.text, printed.lineMap, printed.err = execution.ExecuteMapped(t.name, t.top)
	} else {
		printed.text, printed.err = execution.Execute(t.name, t.top)
	}
	printed.text = strings.ReplaceAll(printed.text, noValue, "")
	if strings.HasSuffix(t.name, "NOTES.txt") { // It can fail, but is no object.
		printed.text = ""
	}
	return printed
}

// place adds the templates of m and of all below it, and returns the data that its own get.
func (m *member) place(byName map[string]placed, shared Values, own Values) Values {
	subcharts := map[string]any{}
	top := maps.Clone(shared)
	top["Chart"] = m.chartObject()
	top["Files"] = maps.Clone(m.files)
	top["Values"] = own
	top["Subcharts"] = subcharts
	for _, each := range m.members {
		below, err := own.Table(each.name)
		if err != nil { // Its name has a dot.
			below = Values{}
		}
		subcharts[each.name] = each.place(byName, shared, below)
	}
	dir := m.path()
	basePath := dir + "/templates"
	for _, t := range m.templates {
		if !m.metadata.isLibrary() || strings.HasPrefix(path.Base(t.name), "_") {
			name := dir + "/" + t.name
			byName[name] = placed{t, name, basePath, top, strings.Count(name, "/")}
		}
	}
	return top
}

func link(c *Chart, templates []placed) (*gotemplate.Set, error) {
	texts := make([]gotemplate.Named, len(templates))
	errs := make([]error, len(templates))
	var memory atomic.Int64
	isTooLarge := func() bool { return float64(memory.Load()) > limits().Memory }
	parallel.Each(len(templates), func(i int) {
		if isTooLarge() {
			return
		}
		texts[i].Name = templates[i].name
		texts[i].Parsed, errs[i] = templates[i].parse()
		if errs[i] == nil {
			memory.Add(int64(texts[i].Memory()))
		}
	})
	if isTooLarge() {
		return nil, diag.Errorf(c.metadataFile.Pos(0, 0),
			"the chart's templates need more than %.0f MiB of memory", limits().Memory/(1<<20))
	}
	for i, err := range errs {
		if failure, ok := errors.AsType[*gotemplate.Error](err); ok {
			return nil, diag.Errorf(templates[i].file.Pos(failure.Line, 0), "%s", failure.Message)
		}
	}
	return c.loader.dialect(c.helm).Link(texts...), nil
}

// An ExecutionError is that of a template which has stopped on its way. With other values it may not.
type ExecutionError string

func (e ExecutionError) Error() string { return string(e) }

// maxCallers is how many of the calls that led to a failure are shown, beside the first.
const maxCallers = 3

// locate places the failure of a template, if err is one, in the chart's files.
func locate(err error, byName map[string]placed) error {
	failure, ok := errors.AsType[*gotemplate.Error](err)
	if !ok {
		return err
	}
	message := failure.Message
	if refused, ok := errors.AsType[refusal](err); ok {
		message = refused.Error()
	}
	if failure.Source == tplSource {
		message = "in a text given to tpl, " + message
	}
	places := slices.DeleteFunc(append([]gotemplate.Place{failure.Place}, failure.Callers...), func(p gotemplate.Place) bool {
		return p.Source == tplSource
	})
	places = slices.Compact(places)
	var problem *diag.Problem
	for i, place := range places {
		at := byName[place.Source].file.Pos(place.Line, 0)
		if i == 0 {
			problem = diag.Errorf(at, "%w", ExecutionError(message))
		} else if i <= maxCallers || i == len(places)-1 {
			problem.Also(at, "it is called from here")
		}
	}
	if problem == nil {
		return errors.New(message)
	}
	return problem
}
