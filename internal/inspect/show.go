package inspect

import (
	"context"
	"slices"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/diag"
)

// Output is what one folder or unit renders.
type Output struct {
	Name string
	// Objects holds each as YAML, with the values of Secrets hidden.
	Objects []string
	// Errors says why it is not rendered.
	Errors []diag.Diagnostic
}

// asIs returns an Inspector that lets no text stand in for a half-typed one.
func (s *State) asIs() *Inspector {
	return &Inspector{files: s.Files, evaluation: s.evaluation, views: s.views}
}

// IsUsed reports whether a folder or a unit is made from a file.
func (s *State) IsUsed(file string) bool { return len(s.asIs().usersOf(file)) > 0 }

// Outputs returns those of the folders and units that are made from a file.
func (s *State) Outputs(file string) (outputs []Output, _ error) {
	for _, u := range s.asIs().usersOf(file) {
		output := Output{Name: u.Name, Errors: diag.Errors(u.Diagnostics())}
		for _, object := range u.Resources() {
			printed, err := apiobject.Printed(object.Node(), u.NewReport())
			if err != nil {
				return nil, err
			}
			output.Objects = append(output.Objects, asYAML(fielddiff.Shown(fielddiff.MaskOf(object.Node()).Conceal(printed.Data))))
		}
		outputs = append(outputs, output)
	}
	return outputs, nil
}

// Diff is what a bare diff says of the folders and units that are made from a file, and of those that
// are gone. Unsaved text counts as part of the change. It also returns the revision that it has compared with.
func (s *State) Diff(ctx context.Context, file string) (_ *review.Result, against string, _ error) {
	change, err := newWorkspace().Compare(ctx, s.Files, request())
	if err != nil {
		return nil, "", err
	}
	result, err := review.Diff(ctx, change, review.Options{KeepGoing: true})
	if result == nil {
		return nil, "", err
	}

	in := s.asIs()
	isOther := map[string]bool{}
	for _, u := range in.all() {
		isOther[u.Name] = true
	}
	for _, u := range in.usersOf(file) {
		delete(isOther, u.Name)
	}
	return &review.Result{
		Builds:      slices.DeleteFunc(result.Builds, func(b diff.Build) bool { return isOther[b.Dir] }),
		NotCompared: slices.DeleteFunc(result.NotCompared, func(n review.NotCompared) bool { return isOther[n.Dir] }),
	}, change.Against, nil
}
