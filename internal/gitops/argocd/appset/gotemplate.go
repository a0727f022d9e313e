package appset

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
)

// The limits of one template, on one row.
const (
	// maxText bounds its output, and the size of each value that a function gives it.
	maxText = 4 << 20
	// maxSteps bounds the turns of its loops, and its calls of other templates.
	maxSteps = 100_000
)

// stepFunction is called at the start of every loop body and template.
const stepFunction = "kplyStep"

// goTemplates runs the Go templates of one ApplicationSet, one at a time.
type goTemplates struct {
	// base holds the functions.
	base    *template.Template
	options []string
	parsed  map[string]*template.Template
	// step is an action that calls stepFunction.
	step  parse.Node
	steps int
}

func newGoTemplates(ctx context.Context, options []string) *goTemplates {
	g := &goTemplates{options: options, parsed: map[string]*template.Template{}}
	g.base = template.New("").Funcs(functions()).Funcs(template.FuncMap{stepFunction: func() (string, error) {
		if g.steps++; g.steps > maxSteps {
			return "", limit(fmt.Sprintf("the template takes more than %d steps", maxSteps))
		}
		return "", context.Cause(ctx)
	}})
	g.step = template.Must(template.Must(g.base.Clone()).Parse("{{" + stepFunction + "}}")).Root.Nodes[0]
	return g
}

func (g *goTemplates) execute(text settings.Text, p parameters) (string, error) {
	t, err := g.parse(text.Value)
	var out boundedText
	if g.steps = 0; err == nil {
		err = t.Execute(&out, p)
	}
	if err != nil {
		return "", located(text, err)
	}
	return out.String(), nil
}

func (g *goTemplates) parse(text string) (*template.Template, error) {
	if t := g.parsed[text]; t != nil {
		return t, nil
	}
	t, err := g.base.Clone()
	if err != nil {
		return nil, err
	}
	if t, err = t.Option(g.options...).Parse(text); err != nil {
		return nil, err
	}
	for _, defined := range t.Templates() {
		countSteps(defined.Root, g.step, true)
	}
	g.parsed[text] = t
	return t, nil
}

// countSteps puts step into each loop of a list, since a loop that prints and calls nothing cannot be stopped from outside.
func countSteps(list *parse.ListNode, step parse.Node, isStep bool) {
	if list == nil {
		return
	}
	for _, n := range list.Nodes {
		var branch *parse.BranchNode
		switch n := n.(type) {
		case *parse.IfNode:
			branch = &n.BranchNode
		case *parse.WithNode:
			branch = &n.BranchNode
		case *parse.RangeNode:
			branch = &n.BranchNode
		default:
			continue
		}
		countSteps(branch.List, step, branch.NodeType == parse.NodeRange)
		countSteps(branch.ElseList, step, false)
	}
	if isStep {
		list.Nodes = append([]parse.Node{step}, list.Nodes...)
	}
}

// located turns "template: :LINE:COLUMN: executing ..." into an error at that line.
func located(text settings.Text, err error) error {
	if passed, ok := errors.AsType[limit](err); ok {
		return passed
	}
	if refused, ok := errors.AsType[*diag.Problem](err); ok {
		return refused
	}
	place, message, ok := strings.Cut(strings.TrimPrefix(err.Error(), "template: :"), " ")
	number, _, _ := strings.Cut(place, ":")
	line, notNumber := strconv.Atoi(number)
	if !ok || notNumber != nil {
		return err
	}
	if text.Style&yaml.LiteralStyle != 0 {
		text.At = text.At.Below(line)
	}
	return diag.Errorf(text.At, "the template fails: %s", strings.TrimPrefix(message, `executing "" `))
}

// limit is the error for a limit that a template passes.
type limit string

func (l limit) Error() string { return string(l) }

func tooLarge() error {
	return limit(fmt.Sprintf("the template makes a value of more than %d MiB", maxText>>20))
}

// boundedText refuses to grow past maxText.
type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > maxText {
		return 0, tooLarge()
	}
	return b.text.Write(data)
}

func (b *boundedText) String() string { return b.text.String() }
