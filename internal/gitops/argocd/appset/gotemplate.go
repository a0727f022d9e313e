package appset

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

// goTemplates runs the Go templates of one ApplicationSet, one at a time.
type goTemplates struct {
	ctx     context.Context
	report  *diag.Reporter
	dialect gotemplate.Dialect
	parsed  map[string]*gotemplate.Set
	// workLeft is what remains of maxWorkInAll.
	workLeft gotemplate.Steps
}

func newGoTemplates(ctx context.Context, missingKey string, rep *diag.Reporter) *goTemplates {
	dialect := gotemplate.Dialect{Functions: functions(), MissingKey: missingKey}
	return &goTemplates{ctx: ctx, report: rep, dialect: dialect, parsed: map[string]*gotemplate.Set{}, workLeft: maxWorkInAll}
}

func (g *goTemplates) execute(text settings.Text, p parameters) (string, error) {
	set, err := g.parse(text.Value)
	if err != nil {
		return "", located(text, err)
	}
	execution := set.Start(g.ctx, g.limits(), nil)
	output, err := execution.Execute("", p)
	if err == nil && execution.HasChangedData() {
		// The row lives on with what the template has put into it, and other generators read it whole.
		var size gotemplate.Size
		if size, err = execution.SizeOf(p); err == nil {
			err = g.report.Spend(text.At, int64(size.Bytes()))
		}
	}
	g.spend(execution.Spent())
	if g.workLeft < 0 && err != nil {
		return "", errors.New("the templates take too many steps on all rows together")
	}
	return output, located(text, err)
}

func (g *goTemplates) parse(text string) (*gotemplate.Set, error) {
	if set := g.parsed[text]; set != nil {
		return set, nil
	}
	set, err := g.dialect.Parse(g.limits(), gotemplate.Source{Text: text})
	if err != nil {
		return nil, err
	}
	g.parsed[text] = set
	g.spend(set.Spent())
	return set, g.report.Spend(source.Pos{}, int64(set.Spent().Memory))
}

func (g *goTemplates) limits() gotemplate.Limits {
	return gotemplate.Limits{Work: min(maxWork, g.workLeft), Memory: maxMemory}
}

// spend leaves out the work of a call that was refused.
func (g *goTemplates) spend(spent gotemplate.Limits) { g.workLeft -= min(spent.Work, maxWork) }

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
