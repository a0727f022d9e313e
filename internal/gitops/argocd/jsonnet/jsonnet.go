// Package jsonnet evaluates programs that a stranger may have written, with go-jsonnet.
//
// Imports come from one tree, through a gitops.Folder, so they stay in it and count
// as the unit's inputs. Every step is counted: see meter.go. No message quotes a line
// of a program, since any of them may end up in a Secret.
package jsonnet

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	gojsonnet "github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Variable is an external variable or a top-level argument.
type Variable struct {
	Name  string
	Value settings.Text
	// Code means that Value is Jsonnet, and not a string.
	Code bool
}

// Arguments is what a program is given. Of two Variables with one name the later counts.
type Arguments struct{ External, TopLevel []Variable }

// Evaluator runs the programs of one source. They share their parsed files and their limits.
type Evaluator struct {
	run      *gitops.Run
	vm       *gojsonnet.VM
	importer *importer
	meter    *meter
	// code holds where each Variable was written, by the name that go-jsonnet gives it as a file.
	code map[string]source.Pos
}

// New returns an Evaluator for the tree whose root is top. An import is sought beside
// the file that has it, and then in the libraries, from the last to the first.
func New(ctx context.Context, run *gitops.Run, top *gitops.Folder, libraries []string) (*Evaluator, error) {
	e := &Evaluator{run: run, vm: gojsonnet.MakeVM(), meter: newMeter(ctx), code: map[string]source.Pos{}}
	e.importer = &importer{ctx: ctx, evaluator: e, top: top, libraries: libraries, files: map[string]*file{}}
	e.vm.Importer(e.importer)
	e.vm.SetTraceOut(io.Discard)
	return e, observe(e.vm, e.meter)
}

// Evaluate returns the value of a program, whose name starts at the root of the tree.
func (e *Evaluator) Evaluate(name string, arguments Arguments) (*yaml.Node, error) {
	e.give(arguments)
	e.meter.restart()
	e.importer.failure = nil

	main, err := e.importer.load(name)
	if err != nil {
		return nil, err
	}
	start := main.positions.Pos(1, 0)
	if err := e.importer.payForParsing(main); err != nil {
		return nil, diag.At(start, err)
	}
	// An absolute path stands for the root of the tree here alone.
	e.importer.main = "/" + name
	program, _, err := e.vm.ImportAST("", e.importer.main)
	e.importer.main = ""
	if err != nil {
		return nil, e.located(err, start)
	}

	text, err := e.vm.Evaluate(program)
	if err != nil {
		return nil, e.located(err, start)
	}
	if err := e.run.Report.Spend(start, budget.PerByte*int64(len(text))); err != nil {
		return nil, err
	}
	// The reader takes only what begins with a bracket.
	values, err := yamlread.InlineJSON(node.String(start, "["+text+"]"), nil, e.run.Report)
	if err != nil {
		return nil, err
	}
	return e.fieldsEvaluated().placed(values.Content[0], start), nil
}

func (e *Evaluator) give(arguments Arguments) {
	set := func(variables []Variable, kind string, asText, asCode func(name, value string)) {
		for _, v := range variables {
			e.code["<"+kind+":"+v.Name+">"] = v.Value.At
			if v.Code {
				asCode(v.Name, v.Value.Value)
			} else {
				asText(v.Name, v.Value.Value)
			}
		}
	}
	// This also drops the values of the imports, which belong to the program before.
	e.vm.ExtReset()
	set(arguments.External, "extvar", e.vm.ExtVar, e.vm.ExtCode)
	e.vm.TLAReset()
	set(arguments.TopLevel, "top-level-arg", e.vm.TLAVar, e.vm.TLACode)
}

// placeOf returns nowhere for the standard library, and for code that go-jsonnet has made up.
func (e *Evaluator) placeOf(at ast.LocationRange) source.Pos {
	if !at.IsSet() || at.File == nil {
		return source.Pos{}
	}
	name := string(at.File.DiagnosticFileName)
	if f := e.importer.files[name]; f != nil {
		return f.positions.Pos(at.Begin.Line, at.Begin.Column)
	}
	return e.code[name]
}

// innermost returns the place of the last expression under way that the user has written.
func (e *Evaluator) innermost() source.Pos {
	for _, f := range slices.Backward(e.meter.frames) {
		if at := e.placeOf(*f.node.Loc()); at.Known() {
			return at
		}
	}
	return source.Pos{}
}

// syntaxError is go-jsonnet's type for them, which it does not export.
type syntaxError interface {
	error
	Loc() ast.LocationRange
}

// located puts an error of go-jsonnet at its cause, or else at the start of the program.
func (e *Evaluator) located(err error, start source.Pos) error {
	if e.meter.failure != nil {
		return diag.At(e.innermost().Or(start), e.meter.failure)
	}
	if e.importer.failure != nil {
		return diag.At(start, e.importer.failure)
	}
	if syntax, ok := errors.AsType[syntaxError](err); ok {
		at := syntax.Loc()
		message := strings.TrimSpace(strings.TrimPrefix(syntax.Error(), at.String()))
		return diag.Errorf(e.placeOf(at).Or(start), "this is no valid Jsonnet: %s", withoutStrings(message))
	}
	failure, ok := errors.AsType[gojsonnet.RuntimeError](err)
	if !ok {
		headline, _, _ := strings.Cut(err.Error(), "\n")
		return diag.Errorf(start, "the Jsonnet program fails: %s", headline)
	}
	// Of a library that cannot be parsed, go-jsonnet passes on only the message.
	if cause := e.importer.syntaxErrorOfLast(e.vm); cause != nil {
		return e.located(cause, start)
	}
	return e.runtimeError(failure, start)
}

// withoutStrings takes the text out of each string token that a message shows.
func withoutStrings(message string) string {
	return regexp.MustCompile(`(?s)\(\w*STRING\w*, ".*"\)`).ReplaceAllString(message, "a string")
}

func (e *Evaluator) runtimeError(failure gojsonnet.RuntimeError, start source.Pos) error {
	const maxMessage, maxPlaces = 4 << 10, 4
	var places []source.Pos
	for _, frame := range slices.Backward(failure.StackTrace) {
		at := e.placeOf(frame.Loc)
		if at.Known() && len(places) < maxPlaces && !slices.Contains(places, at) {
			places = append(places, at)
		}
	}
	if places == nil {
		places = []source.Pos{start}
	}
	message := failure.Msg
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "..."
	}
	problem := diag.Errorf(places[0], "the Jsonnet program fails: %s", message)
	for _, at := range places[1:] {
		problem.Also(at, "it is reached from here")
	}
	return problem
}
