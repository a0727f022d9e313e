package chart

import (
	"context"
	"slices"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// Entries is the gitops.Controller for the entries that are charts. It renders one as helm install would.
// The zero Entries is ready for one rendering.
type Entries struct{ shelf Shelf }

// Render implements gitops.Controller.
func (e *Entries) Render(ctx context.Context, run *gitops.Run) (gitops.Output, error) {
	entry, err := gitops.Spec[gitops.ChartEntry](run.Definition, run.Report)
	if err != nil {
		return gitops.Output{}, err
	}
	found, err := Finder{Run: run, Shelf: &e.shelf}.InTree(ctx, entry.Tree(run), entry.Path)
	if err != nil {
		return gitops.Output{}, err
	}
	release := helm.Release{
		At:          entry.Path.At,
		Chart:       found.Source,
		Name:        run.Id.Name,
		Namespace:   run.Id.Namespace,
		IncludeCRDs: true,
		SkipTests:   true,
	}
	for _, file := range entry.Values {
		over, err := values.Of(file)
		if err != nil {
			return gitops.Output{}, err
		}
		release.Values = release.Values.Overlaid(over)
	}
	rendered, err := run.RenderChart(ctx, gitops.Installer{Helm: engine.Helm4}, release)
	if err != nil {
		return gitops.Output{}, err
	}

	// Charts are mostly not the user's to mend, so their warnings are dropped.
	unheard := run.Report.Fork()
	documents := slices.Concat(rendered.CRDs, rendered.Objects)
	for i, document := range documents {
		documents[i], err = yamlread.AsYAML11(document, unheard)
		if err != nil {
			return gitops.Output{}, err
		}
	}
	objects, err := manifest.Objects(documents, false, unheard)
	if err != nil {
		return gitops.Output{}, err
	}
	output := gitops.Output{Objects: run.NewObjects(), DefaultNamespace: run.Id.Namespace}
	return output, output.Objects.Append(resource.Step{Action: "helm template", At: release.At}, objects...)
}

// Kinds implements gitops.Controller. No object is such a unit.
func (*Entries) Kinds() []gitops.Kind { return nil }

// Describe implements gitops.Controller.
func (*Entries) Describe(*resource.Resource) gitops.Description { return gitops.Description{} }

// Unsupported implements gitops.Controller.
func (*Entries) Unsupported(*resource.Resource) string { return "" }

// Policy implements gitops.Controller. Nothing tells who applies the objects, or how.
func (*Entries) Policy(*gitops.Unit) gitops.Policy {
	return gitops.Policy{Handle: func(*resource.Resource) gitops.Handling { return gitops.Handling{} }}
}

// Transition implements gitops.Controller.
func (*Entries) Transition(_, _ *gitops.Unit) gitops.Transition { return gitops.Transition{} }

// Auditor implements gitops.Controller.
func (*Entries) Auditor(_, _ *gitops.Result) func(*gitops.Audit) { return func(*gitops.Audit) {} }
