// Package gotemplate runs Go templates that a stranger may have written.
//
// A Dialect parses texts into a Set, once. A Set never changes, and serves any
// number of Executions at a time, each with Limits and functions of its own.
//
// text/template does the work, and cannot be interrupted. So all that a template
// does is paid for before it is done:
//   - A function comes with a Cost, which foresees a call's work and memory from its arguments.
//   - The parser's trees get calls that pay for the rest: loops, calls of templates,
//     printing and comparing. See instrument.go.
//
// The count depends on the template and its data alone, so a template that passes
// on one machine passes on all.
package gotemplate

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

// Dialect is one tool's template language.
type Dialect struct {
	// Functions holds all that templates may call, beside Go's builtins. Start from Sprig.
	Functions Library
	// Methods holds, by name, the Costs of those methods of the data whose work grows with their receiver.
	// A Cost gets the receiver as its only argument. Any other method must be quick on arguments of up to maxMethodText.
	Methods map[string]Cost
	// Left and Right replace {{ and }}.
	Left, Right string
	// MissingKey is the value of text/template's option missingkey: default, invalid, zero or error.
	MissingKey string
}

// Source is the text of a template, and of those that it defines.
type Source struct{ Name, Text string }

// Set is some parsed templates, which can call each other. It is safe for concurrent use.
type Set struct {
	dialect   Dialect
	templates map[string]*parsed
	spent     Limits
}

// Spent returns what it has taken to parse the Set.
func (s *Set) Spent() Limits { return s.spent }

// parsed is one template, ready to run.
type parsed struct {
	tree *parse.Tree
	// isBlank tells that it has only spaces and comments.
	isBlank bool
	// functions holds the names of those that it calls.
	functions []string
	// nodes is how many a call runs, apart from those that are paid for on the way. depth is how far they nest.
	nodes, depth int
}

// The limits of one Source, since the parser cannot be interrupted either.
const (
	// maxActions bounds how deep the parser recurses.
	maxActions = 50_000
	// memoryPerByteParsed is what the densest text takes.
	memoryPerByteParsed = 64
)

// Parse returns the Set of some sources, or an *Error. Of two templates with one name the later counts, unless it is blank.
func (d Dialect) Parse(limits Limits, sources ...Source) (*Set, error) {
	set := &Set{dialect: d, templates: map[string]*parsed{}}
	m := &meter{limits: limits}
	for _, source := range sources {
		templates, err := d.parse(source, m)
		if err != nil {
			return nil, err
		}
		for name, template := range templates {
			if !template.isBlank || set.templates[name] == nil {
				set.templates[name] = template
			}
		}
	}
	set.spent = m.spent
	return set, nil
}

func (d Dialect) parse(source Source, m *meter) (map[string]*parsed, error) {
	fail := func(line int, err error) error { return newError(Place{source.Name, line}, err.Error(), err) }
	if strings.Count(source.Text, d.leftDelimiter()) > maxActions {
		return nil, fail(0, limitf("the template has more than %d actions", maxActions))
	}
	// The parser looks each variable up in a list of all that are declared.
	lookups := float64(strings.Count(source.Text, ":=")) * float64(strings.Count(source.Text, "$"))
	length := float64(len(source.Text))
	if err := m.admit(Estimate{Work: 2*length + 8*lookups, Memory: memoryPerByteParsed * length}); err != nil {
		return nil, fail(0, err)
	}

	trees := map[string]*parse.Tree{}
	top := parse.New(source.Name)
	top.Mode = parse.SkipFuncCheck // instrument checks the names.
	if _, err := top.Parse(source.Text, d.Left, d.Right, trees); err != nil {
		return nil, parseError(source.Name, err)
	}
	templates := make(map[string]*parsed, len(trees))
	m.keep(length)
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		template, at, err := instrument(trees[name], d, m)
		if err != nil {
			return nil, fail(1+strings.Count(source.Text[:at], "\n"), err)
		}
		templates[name] = template
	}
	return templates, nil
}

func (d Dialect) leftDelimiter() string {
	if d.Left == "" {
		return "{{"
	}
	return d.Left
}
