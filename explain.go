package kply

import (
	"cmp"
	"context"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/review/explain"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/secret"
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
	// Unit picks among the units of a cluster: KIND/NAMESPACE/NAME, or an end of that.
	Unit string
	// ShowSecrets leaves the values of Secrets in the result.
	ShowSecrets bool
}

// Explanation says where the values of an object came from.
type Explanation struct {
	// Object is the id that it has at the end.
	Object ObjectRef `json:"object"`
	// Unit is the unit that renders it, if it is explained in a cluster.
	Unit string `json:"unit,omitempty"`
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
	result, err := newTracingBuilder(options.Options).Build(ctx, dir)
	if err != nil {
		return nil, err
	}
	explanation, _, err := explained{built: result.Resources(), removed: result.objects.Removed(), files: result.files}.explain(object, options)
	if err != nil {
		return nil, err
	}
	explanation.Warnings = result.Warnings
	return explanation, nil
}

// explained is the objects among which one is to be explained.
type explained struct {
	built, removed []*resource.Resource
	files          *source.Set
	// ownerOf, if set, names the unit of an object.
	ownerOf func(*resource.Resource) string
}

// explain also returns the object, if it was found.
func (e explained) explain(object string, options ExplainOptions) (*Explanation, *resource.Resource, error) {
	field, err := yamlpath.Parse(options.Field)
	if err != nil {
		return nil, nil, asError(err)
	}
	catalog := explain.Catalog(new(apischema.Catalog), e.built, options.Corrected)
	r, err := explain.Find(e.built, e.removed, catalog, object, options.Namespace, e.ownerOf)
	if err != nil {
		return nil, nil, e.failure(err)
	}
	if err := payForHistory(r); err != nil {
		return nil, r, e.failure(err)
	}
	history := explain.NewHistory(r, e.files, options.Corrected, options.shown(r)).Among(e.built)
	explanation := &Explanation{Object: r.Id().Ref()}
	if !options.ShowSecrets {
		explanation.Object = secret.ShownRef(explanation.Object, r.Node())
	}
	switch removal := history.Deletion(nil, nil); {
	case options.Field != "":
		explanation.Steps, err = history.Field(field, catalog.Kind(r.Id().Ref()).Schema)
	case removal != nil:
		explanation.Steps = []FieldStep{*removal}
	default:
		explanation.Lines, err = history.Blame()
	}
	if err != nil {
		return nil, r, e.failure(err)
	}
	return explanation, r, nil
}

// payForHistory pays for the values of each revision of r, and for printing one.
func payForHistory(r *resource.Resource) error {
	const valueCopies, printedCopies = 1, 6
	rep, at := new(diag.Reporter).Spending(budget.New(budget.Limit/2)), source.Of(r.Node())
	err := growth.Pay(r.Node(), printedCopies, at, rep)
	for _, revision := range r.Revisions() {
		err = cmp.Or(err, growth.Pay(revision.Node, valueCopies, at, rep))
	}
	return err
}

// failure resolves an error, which may name any state of any object.
func (e explained) failure(err error) error {
	var rep diag.Reporter
	for _, r := range slices.Concat(e.built, e.removed) {
		for _, root := range statesOf(r) {
			secret.WithholdNames(root, &rep)
		}
	}
	_, err = rep.Conclude(e.files, diag.Policy{}, err)
	return err
}

// shown returns how to hide Secrets in the revisions of r, and what r took from them.
func (o ExplainOptions) shown(r *resource.Resource) func(apiobject.Map) any {
	if o.ShowSecrets {
		return func(data apiobject.Map) any { return data }
	}
	mask := fielddiff.MaskOf(statesOf(r)...)
	return func(data apiobject.Map) any { return fielddiff.Shown(mask.Conceal(data)) }
}

func statesOf(r *resource.Resource) []*yaml.Node {
	var roots []*yaml.Node
	for _, revision := range r.Revisions() {
		roots = append(roots, revision.Node)
	}
	return roots
}
