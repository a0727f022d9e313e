// Package gotemplate runs Go templates that a stranger may have written.
//
// A Dialect parses texts into a Set, once. A Set never changes, and serves any
// number of Executions at a time, each with Limits and functions of its own.
//
// The syntax and its trees are text/template's. They are run here, with the same results, since
// text/template cannot be interrupted, and spends most of its time on reflection.
// All that a template does is paid for before it is done: a function comes with a
// Cost, which foresees a call's work and memory from its arguments.
//
// The count depends on the template and its data alone, so a template that passes
// on one machine passes on all.
package gotemplate

// Dialect is one tool's template language.
type Dialect struct {
	// Functions holds all that templates may call, beside Go's builtins. Start from Sprig.
	Functions Library
	// Methods holds, by name, the Costs of those methods of the data whose work grows with their receiver.
	// A Cost gets the receiver, and then the arguments. Any other method must be quick on arguments of up to maxMethodText.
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
	templates map[string]callable
	spent     Limits
}

// Spent returns what it has taken Parse to make the Set.
func (s *Set) Spent() Limits { return s.spent }

// callable is a template, with the Source that it is in.
type callable struct {
	*definition
	source string
}

// Parse returns the Set of some sources, or an *Error. Of two templates with one name the later counts, unless it is blank.
func (d Dialect) Parse(limits Limits, sources ...Source) (*Set, error) {
	m := &meter{limits: limits}
	texts := make([]Named, len(sources))
	for i, source := range sources {
		parsed, err := d.parse(source, m)
		if err != nil {
			return nil, err
		}
		texts[i] = Named{source.Name, parsed}
	}
	set := d.Link(texts...)
	set.spent = m.spent
	return set, nil
}

// ParseOne is Parse for a text that is to be in several Sets. Its name serves only the error.
func (d Dialect) ParseOne(limits Limits, source Source) (*Parsed, error) {
	return d.parse(source, &meter{limits: limits})
}

// Named is a text under the name that it has in one Set.
type Named struct {
	Name string
	*Parsed
}

// Link returns the Set of some texts that d has parsed, as Parse would.
func (d Dialect) Link(texts ...Named) *Set {
	count := len(texts)
	for _, text := range texts {
		count += len(text.defined)
	}
	set := &Set{dialect: d, templates: make(map[string]callable, count)}
	add := func(name string, template callable) {
		if !template.isBlank || set.templates[name].definition == nil {
			set.templates[name] = template
		}
	}
	for _, text := range texts {
		add(text.Name, callable{text.top, text.Name})
		for name, defined := range text.defined {
			add(name, callable{defined, text.Name})
		}
	}
	return set
}

func (d Dialect) leftDelimiter() string {
	if d.Left == "" {
		return "{{"
	}
	return d.Left
}
