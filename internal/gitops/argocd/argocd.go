// Package argocd renders the units of Argo CD as its controllers would.
package argocd

import (
	"cmp"
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd/appset"
	"github.com/kply/kply/internal/gitops/argocd/instance"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// Controller is a gitops.Controller. The zero Controller is ready for one rendering.
type Controller struct {
	builtIn builtInScopes
}

// Claim implements gitops.Controller.
func (c *Controller) Claim(object *resource.Resource) (gitops.Id, bool) {
	id := object.Id()
	isUnit := (id.Kind == "Application" || id.Kind == "ApplicationSet") && id.Group() == instance.Group
	return gitops.Id{Kind: id.Kind, Namespace: cmp.Or(id.Namespace, instance.DefaultNamespace), Name: id.Name}, isUnit
}

// Remark implements gitops.Controller.
func (c *Controller) Remark(*resource.Resource) string { return "" }

// Render implements gitops.Controller.
func (c *Controller) Render(ctx context.Context, run *gitops.Run) (gitops.Output, error) {
	if faults := content.IsDNS1123Subdomain(run.Id.Name); faults != nil {
		hint := "a name has up to 253 lower-case letters, digits, dashes and dots"
		if strings.Contains(run.Id.Name, "{{") {
			hint = "the generator gives no parameter of that name"
		}
		return gitops.Output{}, diag.Errorf(source.Of(node.Get(run.Definition.Node(), "metadata", "name")), "the API server refuses this name").Hint(hint)
	}
	argo, err := instance.Find(run)
	if err != nil {
		return gitops.Output{}, err
	}
	if run.Id.Kind == "ApplicationSet" {
		objects, err := appset.Generate(ctx, run, argo)
		return gitops.Output{Objects: objects}, err
	}
	return c.renderApplication(ctx, run, argo)
}
