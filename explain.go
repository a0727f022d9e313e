package kply

import (
	"context"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/review/explain"
	"github.com/kply/kply/internal/workspace"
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
	request := options.request()
	request.Dirs = []string{dir}
	return inWorkspace(options.Options, options.config(), func(w *workspace.Workspace, files *snapshot.Snapshot) (*Explanation, error) {
		e, err := w.Evaluate(ctx, files, request, nil)
		if err != nil {
			return nil, err
		}
		explanation, err := review.ExplainFolder(ctx, e, dir, options.question(object))
		return (*Explanation)(explanation), err
	})
}

// ExplainInCluster is Explain for an object that a unit renders. A Cluster
// with no Entries stands for the only one that kply.yaml lists, or that is found.
func ExplainInCluster(ctx context.Context, cluster Cluster, object string, options ExplainOptions) (*Explanation, error) {
	request := cluster.addTo(options.request())
	return inWorkspace(options.Options, options.config(), func(w *workspace.Workspace, files *snapshot.Snapshot) (*Explanation, error) {
		e, rendered, err := renderOnlyCluster(ctx, w, files, request)
		if err != nil {
			return nil, err
		}
		explanation, err := review.ExplainCluster(ctx, e, rendered, options.question(object))
		return (*Explanation)(explanation), err
	})
}

func (o ExplainOptions) question(object string) review.Question {
	return review.Question{Object: object, Field: o.Field, Namespace: o.Namespace, Unit: o.Unit, ShowSecrets: o.ShowSecrets}
}
