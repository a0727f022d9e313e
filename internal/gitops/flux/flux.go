// Package flux renders the units of Flux as its controllers would.
package flux

import (
	"context"
	"maps"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/chart"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

const (
	kustomizeGroup = "kustomize.toolkit.fluxcd.io"
	helmGroup      = "helm.toolkit.fluxcd.io"
	sourceGroup    = "source.toolkit.fluxcd.io"
)

// Options configures a Controller.
type Options struct {
	// Version is a release such as 2.8. Empty means the one that the cluster installs, or else DefaultVersion.
	Version string
	// Vars are variables for every Kustomization that has postBuild. They win over its own.
	Vars map[string]string
	// Review is for comparing and explaining, where the output is not applied. A
	// variable that is not known stays as it is written, and the mask of an
	// encrypted value changes with it.
	Review bool
}

// Controller is a gitops.Controller.
type Controller struct {
	options   Options
	artifacts memo.Map[artifactKey, *snapshot.Snapshot]
	// generated holds the trees of copies, by a fingerprint of their rules and sources.
	generated memo.Results[string, *snapshot.Snapshot]
	charts    chart.Shelf
	// varPlaces holds the place of each of Options.Vars, which is the same in all units.
	varPlaces memo.Map[string, source.Pos]
	texts     memo.Map[string, *parsedText]
}

// New returns a Controller for one rendering.
func New(options Options) (*Controller, error) {
	if err := CheckVersion(options.Version); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(options.Vars)) {
		if !isVariableName(name) {
			return nil, badName(source.Pos{}, name)
		}
	}
	return &Controller{options: options}, nil
}

// Kinds implements gitops.Controller.
func (c *Controller) Kinds() []gitops.Kind {
	return []gitops.Kind{
		{Group: kustomizeGroup, Name: "Kustomization", UsualNamespace: "flux-system", LoadsAnywhere: true},
		{Group: helmGroup, Name: "HelmRelease", UsualNamespace: "flux-system", InstallsChart: true},
	}
}

// Describe implements gitops.Controller.
func (c *Controller) Describe(object *resource.Resource) gitops.Description { return describe(object) }

func describe(object *resource.Resource) (d gitops.Description) {
	id := object.Id()
	spec := node.Get(object.Outline(), "spec")
	switch id.Group() {
	case sourceGroup:
		d.Revisions = []string{node.Text(spec, "ref", "branch"), node.Text(spec, "ref", "name")}
		return d
	case kustomizeGroup:
		d.Paths = []string{node.Text(spec, "path")}
	case helmGroup:
	default:
		return d
	}
	for _, other := range node.Items(node.Get(spec, "dependsOn")) {
		d.WaitsFor = append(d.WaitsFor, gitops.Id{Kind: id.Kind, Namespace: node.Text(other, "namespace"), Name: node.Text(other, "name")})
	}
	return d
}

func isHelmRelease(id resource.ResId) bool {
	return id.Kind == "HelmRelease" && id.Group() == helmGroup
}

// Render implements gitops.Controller.
func (c *Controller) Render(ctx context.Context, run *gitops.Run) (gitops.Output, error) {
	if err := checkNamespace(run); err != nil {
		return gitops.Output{}, err
	}
	if isHelmRelease(run.Definition.Id()) {
		return c.renderHelmRelease(ctx, run)
	}
	return c.renderKustomization(ctx, run)
}

func checkNamespace(run *gitops.Run) error {
	if run.Id.Namespace == "" {
		return diag.Errorf(source.Pos{}, "the %s has no namespace", run.Id.Kind).
			Hint("give it a metadata.namespace, or its parent a targetNamespace")
	}
	return nil
}
