// Package flux renders the units of Flux as its controllers would.
package flux

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/sourcetree"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

const (
	kustomizeGroup = "kustomize.toolkit.fluxcd.io"
	helmGroup      = "helm.toolkit.fluxcd.io"
	sourceGroup    = "source.toolkit.fluxcd.io"
)

// DefaultVersion is the version of Flux that is rendered for, unless another is named.
const DefaultVersion = "2.9"

// Options configures a Controller.
type Options struct {
	// Version is 2.8 or 2.9. Empty means the latter.
	Version string
	// Vars are variables for every Kustomization that has postBuild. They win over its own.
	Vars map[string]string
	// Review is for comparing and explaining, where the output is not applied. A
	// variable that is not known stays as it is written, and the mask of an
	// encrypted value changes with it.
	Review bool
	// Helm makes units of HelmReleases.
	Helm bool
}

// Controller is a gitops.Controller.
type Controller struct {
	options Options
	// since29 is set unless the version is 2.8.
	since29   bool
	artifacts memo.Map[artifactKey, *sourcetree.Tree]
	// generated holds the trees of copies, by a fingerprint of their rules and sources.
	generated memo.Results[string, *sourcetree.Tree]
}

// New returns a Controller for one rendering.
func New(options Options) (*Controller, error) {
	if !slices.Contains([]string{"", "2.8", "2.9"}, options.Version) {
		return nil, fmt.Errorf("expected the Flux version 2.8 or 2.9, found %q", options.Version)
	}
	for _, name := range slices.Sorted(maps.Keys(options.Vars)) {
		if !isVariableName(name) {
			return nil, badName(source.Pos{}, name)
		}
	}
	return &Controller{options: options, since29: options.Version != "2.8"}, nil
}

// Claim implements gitops.Controller.
func (c *Controller) Claim(object *resource.Resource) (gitops.Id, bool) {
	id := object.Id()
	isUnit := id.Kind == "Kustomization" && id.Group() == kustomizeGroup || isHelmRelease(id)
	return gitops.Id{Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}, isUnit
}

func isHelmRelease(id resource.ResId) bool {
	return id.Kind == "HelmRelease" && id.Group() == helmGroup
}

// Remark implements gitops.Controller.
func (c *Controller) Remark(object *resource.Resource) string {
	switch id := object.Id(); {
	case isHelmRelease(id) && !c.options.Helm:
		return "to see what a HelmRelease installs, give --enable-helm"
	case id.Kind == "ResourceSet" && id.Group() == "fluxcd.controlplane.io":
		return "kply does not expand a ResourceSet: give what it makes as another entry"
	}
	return ""
}

// Render implements gitops.Controller.
func (c *Controller) Render(ctx context.Context, run *gitops.Run) (gitops.Output, error) {
	if run.Id.Namespace == "" {
		return gitops.Output{}, diag.Errorf(source.Pos{}, "the %s has no namespace", run.Id.Kind).Hint("give it a metadata.namespace, or its parent a targetNamespace")
	}
	if isHelmRelease(run.Definition.Id()) {
		return c.renderHelmRelease(ctx, run)
	}
	return c.renderKustomization(ctx, run)
}
