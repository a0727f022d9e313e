package kply

import (
	"context"
	"slices"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/review/explain"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/resource"
)

// ExplainOptions configures Explain.
type ExplainOptions struct {
	Options
	// Field is a path as any command prints one: spec.containers.[name=app].image.
	// It may also be written spec.containers[0].image, or as a JSON pointer. If it
	// is empty, the whole object is explained.
	Field string
	// Namespace picks among objects of one kind and name.
	Namespace string
	// ShowSecrets leaves the values of Secrets in the result.
	ShowSecrets bool
}

// Explanation says where the values of an object came from.
type Explanation struct {
	// Object is the id that it has at the end.
	Object ObjectRef `json:"object"`
	// Steps is the history of the field, oldest first. With no field it is empty,
	// or holds the step that removed the object.
	Steps []FieldStep `json:"steps,omitempty"`
	// Lines is the object as it is printed, if no field was asked about.
	Lines    []BlamedLine `json:"lines,omitempty"`
	Warnings []Diagnostic `json:"-"`
}

type (
	// FieldStep is one thing that happened to a field.
	FieldStep = explain.Step
	// BlamedLine is one line of an object, with the step that last wrote it.
	BlamedLine = explain.Line
)

// Explain builds dir and tells the history of one object, given as KIND/NAME.
// KIND is written as for kubectl. NAME may be its final name or any earlier one.
func Explain(ctx context.Context, dir, object string, options ExplainOptions) (*Explanation, error) {
	field, err := yamlpath.Parse(options.Field)
	if err != nil {
		return nil, diag.Resolve(new(source.Set), err)
	}
	result, err := newTracingBuilder(options.Options).Build(ctx, dir)
	if err != nil {
		return nil, err
	}
	catalog := explain.Catalog(new(apischema.Catalog), result.Resources(), options.Corrected)
	r, err := explain.Find(result.Resources(), result.objects.Removed(), catalog, object, options.Namespace)
	if err != nil {
		return nil, diag.Resolve(result.files, err)
	}
	history := explain.NewHistory(r, result.files, options.Corrected, options.shown(result, r)).Among(result.Resources())
	explanation := &Explanation{Object: r.Id().Ref(), Warnings: result.Warnings}
	switch removal := history.Deletion(nil, nil); {
	case options.Field != "":
		explanation.Steps, err = history.Field(field, catalog.Kind(r.Id().Ref()).Schema)
	case removal != nil:
		explanation.Steps = []FieldStep{*removal}
	default:
		explanation.Lines, err = history.Blame()
	}
	if err != nil {
		return nil, diag.Resolve(result.files, err)
	}
	return explanation, nil
}

// shown returns how to hide Secrets in the revisions of r, and what r took from them.
func (o ExplainOptions) shown(result *Result, r *resource.Resource) func(apiobject.Map) any {
	if o.ShowSecrets {
		return func(data apiobject.Map) any { return data }
	}
	copies := diff.SecretsOf(slices.Concat(result.Resources(), result.objects.Removed())).CopiedInto(r)
	return func(data apiobject.Map) any { return fielddiff.Shown(fielddiff.Conceal(data, copies.Has)) }
}
