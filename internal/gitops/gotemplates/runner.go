// Package gotemplates runs the Go templates that a unit has in its own definition, within the limits of one unit.
package gotemplates

import (
	"context"
	"errors"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

const (
	// These bound one string of a template, on one row.
	maxWork   gotemplate.Steps = 5e8
	maxMemory                  = 64 << 20
	// maxWorkInAll bounds all strings on all rows.
	maxWorkInAll = 10 * maxWork
)

// Runner runs the templates of one unit, one at a time.
type Runner struct {
	ctx     context.Context
	report  *diag.Reporter
	dialect gotemplate.Dialect
	parsed  map[string]*gotemplate.Set
	// workLeft is what remains of maxWorkInAll.
	workLeft gotemplate.Steps
}

// New returns a Runner that spends the memory of rep.
func New(ctx context.Context, dialect gotemplate.Dialect, rep *diag.Reporter) *Runner {
	return &Runner{ctx: ctx, report: rep, dialect: dialect, parsed: map[string]*gotemplate.Set{}, workLeft: maxWorkInAll}
}

// Output is what a template has printed.
type Output struct {
	Text  string
	Lines *gotemplate.LineMap
	// HasChangedRow means that the template has written into its data.
	HasChangedRow bool
}

// Execute runs a text on a row. own may be nil, and takes the place of the dialect's functions that have its names.
func (r *Runner) Execute(text settings.Text, row any, own gotemplate.Library) (Output, error) {
	set, err := r.parse(text.Value)
	if err != nil {
		return Output{}, located(text, err)
	}
	execution := set.Start(r.ctx, r.limits(), own)
	printed, lines, err := execution.ExecuteMapped("", row)
	if err == nil && execution.HasChangedData() {
		// The row lives on with what the template has put into it, and others read it whole.
		var size gotemplate.Size
		size, err = execution.SizeOf(row)
		if err == nil {
			err = r.report.Spend(text.At, int64(size.Bytes()))
		}
	}
	r.spend(execution.Spent())
	if r.workLeft < 0 && err != nil {
		return Output{}, errors.New("the templates take too many steps on all rows together")
	}
	return Output{Text: printed, Lines: lines, HasChangedRow: execution.HasChangedData()}, located(text, err)
}

func (r *Runner) parse(text string) (*gotemplate.Set, error) {
	if set := r.parsed[text]; set != nil {
		return set, nil
	}
	set, err := r.dialect.Parse(r.limits(), gotemplate.Source{Text: text})
	if err != nil {
		return nil, err
	}
	r.parsed[text] = set
	r.spend(set.Spent())
	return set, r.report.Spend(source.Pos{}, int64(set.Spent().Memory))
}

func (r *Runner) limits() gotemplate.Limits {
	return gotemplate.Limits{Work: min(maxWork, r.workLeft), Memory: maxMemory}
}

// spend leaves out the work of a call that was refused.
func (r *Runner) spend(spent gotemplate.Limits) { r.workLeft -= min(spent.Work, maxWork) }

// located puts a template's error at its line, where the text is written line by line.
func located(text settings.Text, err error) error {
	if refused, ok := errors.AsType[*diag.Problem](err); ok {
		return refused
	}
	failure, ok := errors.AsType[*gotemplate.Error](err)
	if !ok {
		return err
	}
	if text.Style&yaml.LiteralStyle != 0 {
		text.At = text.At.Below(failure.Line)
	}
	if limit, ok := errors.AsType[gotemplate.LimitError](err); ok {
		return diag.Errorf(text.At, "%w", limit)
	}
	return diag.Errorf(text.At, "the template fails: %s", failure.Message)
}
