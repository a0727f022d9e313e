// Package argocd renders the units of Argo CD as its controllers would.
package argocd

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd/appset"
	"github.com/kply/kply/internal/gitops/argocd/instance"
	"github.com/kply/kply/internal/gitops/chart"
	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// Controller is a gitops.Controller.
type Controller struct {
	helmVersion engine.Version
	plugins     map[string]string
	charts      chart.Shelf
}

// Options configures a Controller.
type Options struct {
	// Version is a release such as 3.5. Empty means DefaultVersion.
	Version string
	// Plugins tells, by name, the plugins that only run a tool: kustomize, helm or directory.
	Plugins map[string]string
}

// DefaultVersion is the version of Argo CD that is rendered for, unless another is named.
const DefaultVersion = "3.4"

// New returns a Controller for one rendering.
func New(options Options) (*Controller, error) {
	helmVersion, err := helmOf(options.Version)
	for _, tool := range slices.Sorted(maps.Values(options.Plugins)) {
		err = cmp.Or(err, CheckPluginTool(tool))
	}
	return &Controller{helmVersion: helmVersion, plugins: options.Plugins}, err
}

// CheckVersion fails unless a text is empty, or a version of Argo CD such as 3.5.
func CheckVersion(version string) error {
	_, err := helmOf(version)
	return err
}

// helmOf returns the Helm that a version of Argo CD ships with. That is all in which they differ to kply.
func helmOf(version string) (engine.Version, error) {
	major, rest, _ := strings.Cut(cmp.Or(version, DefaultVersion), ".")
	minor, err := strconv.ParseUint(rest, 10, 8)
	switch {
	case err != nil || major != "2" && major != "3":
		return 0, fmt.Errorf("expected a version of Argo CD such as 3.5, found %q", version)
	case major == "3" && minor >= 5:
		return engine.Helm4, nil
	}
	return engine.Helm3, nil
}

// Kinds implements gitops.Controller.
func (c *Controller) Kinds() []gitops.Kind {
	return []gitops.Kind{
		{
			Group:            instance.Group,
			Name:             "Application",
			DefaultNamespace: instance.DefaultNamespace,
			UsualNamespace:   instance.DefaultNamespace,
		},
		{
			Group:            instance.Group,
			Name:             "ApplicationSet",
			DefaultNamespace: instance.DefaultNamespace,
			UsualNamespace:   instance.DefaultNamespace,
		},
	}
}

// Describe implements gitops.Controller.
func (c *Controller) Describe(object *resource.Resource) (d gitops.Description) {
	if object.Id().Group() != instance.Group {
		return d
	}
	spec := node.Get(object.Node(), "spec")
	if object.Id().Kind == "ApplicationSet" {
		spec = node.Get(spec, "template", "spec")
	}
	for _, each := range slices.Concat(node.Items(node.Get(spec, "sources")), []*yaml.Node{node.Get(spec, "source")}) {
		d.Revisions = append(d.Revisions, node.Text(each, "targetRevision"))
		if path := node.Get(each, "path"); path != nil {
			d.Paths = append(d.Paths, path.Value)
		}
	}
	d.Wave = waveOf(object)
	return d
}

// Render implements gitops.Controller.
func (c *Controller) Render(ctx context.Context, run *gitops.Run) (gitops.Output, error) {
	if faults := content.IsDNS1123Subdomain(run.Id.Name); faults != nil {
		hint := "a name has up to 253 lower-case letters, digits, dashes and dots"
		if strings.Contains(run.Id.Name, "{{") {
			hint = "the generator gives no parameter of that name"
		}
		return gitops.Output{}, diag.Errorf(source.Of(node.Get(run.Definition.Node(), "metadata", "name")),
			"the API server refuses this name").
			Hint(hint)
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
