package diag

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
)

// Subject names an object.
type Subject struct{ Kind, Namespace, Name string }

// named is an argument of a message that names an object.
type named interface {
	KindAndName() (kind, namespace, name string)
}

// SubjectOf returns the Subject for an id.
func SubjectOf(id named) Subject {
	kind, namespace, name := id.KindAndName()
	return Subject{kind, namespace, name}
}

// A key is equal for two diagnostics, of different revisions, that are about the same mistake.
// It holds no line, and no name that an overlay gives. It may hold secrets, so it is never shown.
type key struct {
	code Code
	// rule identifies the check that found it. It is the format of the message, before any argument is put in.
	rule    string
	subject Subject
	// field is the path of a field, or else the message's other arguments.
	field string
}

// keyOf returns the key of a message. Its subject is the first object among the arguments.
func keyOf(format string, args []any) key {
	k := key{rule: format}
	var rest []string
	for _, arg := range args {
		object, isNamed := arg.(named)
		switch {
		case !isNamed:
			rest = append(rest, fmt.Sprint(arg))
		case k.subject == (Subject{}):
			k.subject = SubjectOf(object)
		}
	}
	k.field = strings.Join(rest, "\x00")
	return k
}

// Keyed says which rule and which field a new Problem is about, where its arguments do not, and returns it.
func (p *Problem) Keyed(rule, field string) *Problem {
	p.format = rule
	p.args = []any{field}
	return p
}

// About says which object a new Problem is about, and returns it.
func (p *Problem) About(subject Subject) *Problem {
	p.subject = subject
	return p
}

// About says which object the errors in err are about.
func About(subject Subject, err error) error {
	return amend(err, func(p *Problem) { p.subject = subject })
}

func (p *Problem) key() key {
	k := keyOf(p.format, p.args)
	if p.format == "" {
		// Nothing but its text is known of another program's error.
		k.field = p.Error()
	}
	if p.subject != (Subject{}) {
		k.subject = p.subject
	}
	k.code = p.code
	return k
}

// WithOriginalSubjects returns diagnostics that know their objects by the ids that those were
// written with. original gives that for a final id, or returns its argument.
func WithOriginalSubjects(all []Diagnostic, original func(Subject) Subject) []Diagnostic {
	for i := range all {
		if all[i].key.subject != (Subject{}) {
			all[i].key.subject = original(all[i].key.subject)
		}
	}
	return all
}

// MistakeOf returns a value that is equal for the diagnostics of several builds that come from one mistake at one place.
func MistakeOf(d Diagnostic) Mistake { return Mistake{d.Location, d.Severity, d.key} }

// Mistake is what MistakeOf returns.
type Mistake struct {
	at       source.Location
	severity Severity
	key      key
}

// Subtract returns the diagnostics of after that are new since before. Each old one cancels one new one with its key,
// even if the object has been renamed. isKept reports whether an object is in both revisions.
func Subtract(after, before []Diagnostic, isKept func(Subject) bool) []Diagnostic {
	if len(after) == 0 || len(before) == 0 {
		return after
	}
	var documents documentNames
	exact := func(d Diagnostic) key {
		k := d.key
		if k.rule == "" && k.field == "" {
			k = key{code: d.Code, field: d.Message}
		}
		if k.subject == (Subject{}) {
			k.subject = documents.at(d.file, d.Line)
		}
		return k
	}
	renamed := func(d Diagnostic) key {
		k := exact(d)
		if !isKept(k.subject) {
			k.subject = Subject{Kind: k.subject.Kind}
		}
		return k
	}
	// Of two with one key, the one that has stayed in its file is the old one.
	inSameFile := func(d Diagnostic) key {
		k := exact(d)
		k.field += "\x00" + d.File
		return k
	}
	for _, keyOf := range []func(Diagnostic) key{inSameFile, exact, renamed} {
		before, after = without(before, after, keyOf), without(after, before, keyOf)
	}
	return after
}

// Others returns those of all that are not among some, which were taken from all.
func Others(all, some []Diagnostic) []Diagnostic {
	taken := map[identity]bool{}
	for _, d := range some {
		taken[d.identity()] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(d Diagnostic) bool { return taken[d.identity()] })
}

// without takes out of all one diagnostic for each of others that has its key.
func without(all, others []Diagnostic, keyOf func(Diagnostic) key) []Diagnostic {
	counts := map[key]int{}
	for _, d := range others {
		counts[keyOf(d)]++
	}
	var rest []Diagnostic
	for _, d := range all {
		k := keyOf(d)
		if counts[k] > 0 {
			counts[k]--
		} else {
			rest = append(rest, d)
		}
	}
	return rest
}

// documentNames finds the object that a line is written in. It reads each file once.
type documentNames map[*source.File][]document

type document struct {
	firstLine int
	text      string
	subject   *Subject
}

func (names *documentNames) at(file *source.File, line int) Subject {
	if file == nil || line == 0 {
		return Subject{}
	}
	if *names == nil {
		*names = documentNames{}
	}
	if (*names)[file] == nil {
		(*names)[file] = splitDocuments(file.Text)
	}
	documents := (*names)[file]
	after := sort.Search(len(documents), func(i int) bool { return documents[i].firstLine > line })
	return documents[after-1].name()
}

func splitDocuments(text string) []document {
	documents := []document{{firstLine: 1, text: text}}
	number, offset := 0, 0
	for line := range strings.Lines(text) {
		number++
		if strings.HasPrefix(line, "---") {
			last := &documents[len(documents)-1]
			last.text = last.text[:len(last.text)-len(text[offset:])]
			documents = append(documents, document{firstLine: number, text: text[offset:]})
		}
		offset += len(line)
	}
	return documents
}

func (d *document) name() Subject {
	if d.subject == nil {
		var object struct {
			Kind     string
			Metadata struct{ Namespace, Name string }
		}
		_ = yaml.Unmarshal([]byte(d.text), &object) // What is no object has no name.
		d.subject = new(Subject)
		if object.Metadata.Name != "" {
			*d.subject = Subject{object.Kind, object.Metadata.Namespace, object.Metadata.Name}
		}
	}
	return *d.subject
}
