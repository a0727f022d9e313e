package validate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/apiserver"
	"github.com/kply/kply/internal/kube/validate/celrule"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Level says how much Object checks. Each level includes those before it.
type Level int

const (
	// Types finds values of the wrong type.
	Types Level = iota
	// Fields also finds unknown fields: all that strict decoding refuses.
	Fields
	// Rules also finds missing fields, and names and values that are not allowed.
	// It passes over the values that are yet to be substituted or decrypted.
	Rules
)

// Object checks one object against its kind.
func Object(object apiobject.Object, kind *apischema.Kind, level Level) error {
	if level == Rules {
		object.Data = apiobject.Clone(object.Data)
	}
	return judge(object, standard{kind: kind}, level, new(celrule.Environment), new(scratch)).err
}

type verdict struct {
	err    error
	doubts []doubt
	gaps   []gap
	// faults counts the errors and the doubts, and firstKey is the field of the first, if the schema could name it.
	faults   int
	firstKey string
}

// A checker collects what is wrong with one object.
type checker struct {
	object apiobject.Object
	kind   *apischema.Kind
	// These four are as in a standard.
	release   string
	gates     gateSet
	isInexact bool
	isFinal   bool

	level   Level
	account *account
	scratch *scratch
	// inBranch is for the schemas under oneOf and the like, which name only the fields that they constrain.
	inBranch bool

	errs     []error
	doubts   []doubt
	gaps     []gap
	firstKey string
	// closed holds the ids of the fields of which no more is to be said, so that
	// one mistake gets one error. aboveClosed holds those of their ancestors.
	closed, aboveClosed map[string]bool
}

// judge may change the data of an object, at the level Rules.
func judge(object apiobject.Object, held standard, level Level, rules *celrule.Environment, memory *scratch) verdict {
	object.Finder = new(yamlpath.Finder)
	kind := held.kind
	c := &checker{
		object: object, kind: kind, release: held.release, gates: held.gates, isInexact: held.isInexact, isFinal: held.isFinal,
		level: level, account: &account{rules: rules}, scratch: memory,
	}
	root := &field{checker: c, schema: kind.Schema, value: object.Data}
	if level == Rules {
		root.value = c.asValidated()
	}
	root.walk(level)
	if level == Rules {
		identity(root.get("metadata"))
	}
	if c.account.excess != nil {
		c.errs = append(c.errs, c.account.excess)
	}
	return verdict{err: errors.Join(c.errs...), doubts: c.doubts, gaps: c.gaps, faults: len(c.errs) + len(c.doubts), firstKey: c.firstKey}
}

// asValidated gives a custom object its defaults and drops its nulls, as the server does before it validates.
func (c *checker) asValidated() apiobject.Map {
	data := c.object.Data
	// Decryption removes this field.
	if apiobject.MapAt(data, "sops") != nil {
		delete(data, "sops")
	}
	if c.kind.BuiltIn || c.kind.Guessed {
		return data
	}
	// This fixes the budget by what the author wrote, since a CRD could add any amount of defaults.
	c.budget()
	metadata := data["metadata"]
	delete(data, "metadata")
	apiserver.DecodeInPlace(c.kind, data)
	data["metadata"] = metadata
	return data
}

// ruleOf identifies a rule among those of one field: by its message, without the paths in it.
func ruleOf(format string, args []any) string {
	isField := func(arg any) bool {
		_, is := arg.(*field)
		return is
	}
	return format + fmt.Sprint(slices.DeleteFunc(slices.Clone(args), isField)...)
}

// reportAt records an error about f, unless f is closed or pending. The Problem may still be given a hint.
func (f *field) reportAt(at source.Pos, format string, args ...any) *diag.Problem {
	problem := diag.Errorf(at, "%s: %s", apiobject.Describe(f.object.Data), fmt.Sprintf(format, args...))
	problem = problem.Keyed(ruleOf(format, args), f.path().WithoutIndexes().String())
	switch {
	case f.isClosed():
		return problem
	case f.isPending():
		f.skip(pendingValue)
	default:
		f.errs = append(f.errs, problem)
		f.rememberKey()
	}
	// What is wrong with a map or a list as a whole says nothing of its content.
	if isEmpty(f.value) || !f.isCollection() {
		f.close()
	}
	return problem
}

// rememberKey passes over the keys of a free map, which are the user's own words.
func (f *field) rememberKey() {
	if f.firstKey == "" && f.parent != nil && f.parent.schema != nil && f.parent.schema.Values == nil {
		f.firstKey = f.key
	}
}

func (f *field) isCollection() bool {
	return apiobject.MapAt(f.value) != nil || apiobject.ListAt(f.value) != nil
}

// fail reports what is wrong with the value of f.
func (f *field) fail(format string, args ...any) *diag.Problem {
	return f.reportAt(f.object.At(f.path()), "%s: %s", f, fmt.Sprintf(format, args...))
}

func (f *field) expected(what string) *diag.Problem { return f.fail("expected %s", what) }

func (f *field) missing() *diag.Problem {
	if f.value != nil {
		return f.fail("must not be empty")
	}
	return f.reportAt(f.object.KeyAt(f.path()), missingField+" %s", f)
}

const missingField = "missing required field"

// IsMissingField reports whether a finding is about what an object lacks, and not about what it has.
func IsMissingField(d diag.Diagnostic) bool {
	return d.Code == diag.InvalidObject && strings.Contains(d.Message, ": "+missingField+" spec.")
}

func (c *checker) skip(reason gap) { c.gaps = append(c.gaps, reason) }

func (f *field) close() {
	if f.closed == nil {
		f.closed = map[string]bool{}
		f.aboveClosed = map[string]bool{}
	}
	f.closed[f.id()] = true
	for above := f.parent; above != nil; above = above.parent {
		f.aboveClosed[above.id()] = true
	}
}

func (f *field) isClosed() bool {
	return f != nil && f.closed != nil && (f.closed[f.id()] || f.parent.isClosed())
}

// inDoubt reports whether nothing should be concluded from f, since some of it is wrong or pending.
func (f *field) inDoubt() bool {
	return f.isClosed() ||
		f.closed != nil && f.aboveClosed[f.id()] ||
		f.level == Rules && HoldsPending(f.value)
}
