package flux

import (
	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/resource"

	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// releaseSpec holds the fields of a HelmRelease that bear on its objects.
type releaseSpec struct {
	At       source.Pos `key:"-"`
	Chart    *struct{ Spec chartSpec }
	ChartRef *reference

	ReleaseName, TargetNamespace settings.Text
	ValuesFrom                   []valuesSource
	Values                       *yaml.Node

	Install, Upgrade, Rollback, Uninstall helmAction
	Test                                  helmTests

	PostRenderers      []postRenderer
	PostRenderStrategy settings.Text
	CommonMetadata     commonMetadata
	KubeConfig         *yaml.Node
}

// helmAction holds the settings of an install, an upgrade, a rollback or an uninstall.
type helmAction struct {
	DisableHooks, DisableSchemaValidation bool

	// CRDs alone decides: helm-controller does not read skipCRDs.
	CRDs settings.Text `key:"crds"`
}

func (c *Controller) renderHelmRelease(ctx context.Context, run *gitops.Run) (gitops.Output, error) {
	spec, err := specOf[releaseSpec](run, releaseFields)
	if err != nil {
		return gitops.Output{}, err
	}
	output := gitops.Output{
		Objects:          run.NewObjects(),
		DefaultNamespace: cmp.Or(spec.TargetNamespace.Value, run.Id.Namespace),
		Destination:      destination(run, spec.KubeConfig),
	}
	found, err := c.chartOf(ctx, run, spec)
	if gitops.OnlyLacks(err) && run.StayOrdinary() {
		// Its values are of no use, but it still depends on the objects that hold some.
		spec.Values = nil
		_, _ = c.releaseValues(run, spec)
		return output, err
	}
	supplied, valuesErr := c.releaseValues(run, spec)
	if err != nil {
		return output, errors.Join(valuesErr, err)
	}

	output.Chart.Name = found.Metadata.Name
	output.Chart.Version = found.Metadata.Version
	err = valuesErr
	if err == nil {
		err = c.install(ctx, run, spec, helm.Release{Chart: found.Source, Values: supplied}, &output)
	}
	if err != nil && !found.MayRenderUnits(supplied) {
		run.MarkLeaf()
	}
	return output, err
}

// install renders a chart with its values, and puts into output what helm-controller makes of the objects.
func (c *Controller) install(ctx context.Context, run *gitops.Run, spec releaseSpec, release helm.Release, output *gitops.Output) error {
	release.At = spec.chartAt()
	release.Name = spec.name(run.Id.Name)
	release.Namespace = output.DefaultNamespace
	release.IncludeCRDs = spec.installsCRDs()
	release.SkipSchemas = spec.Install.DisableSchemaValidation
	release.MayLackDependencies = true
	release.Outlines = run.Outlines()
	rendered, err := run.RenderChart(ctx, gitops.Installer{Helm: engine.Helm4, Destination: output.Destination, Discovers: true}, release)
	if err != nil {
		return err
	}
	crds, err := crdsAmong(run, rendered.CRDs)
	if err != nil {
		return err
	}
	// The one warning is of an object with no name, which postRender judges.
	objects, err := manifest.Objects(rendered.Objects, false, run.Report.Fork())
	if err != nil {
		return err
	}
	output.ChartCRDs = idsOf(lastOfEach(slices.Clone(crds), objects))
	return c.postRender(ctx, run, spec, crds, objects, output.Objects)
}

// crdsAmong returns what Flux applies of a chart's crds folders.
func crdsAmong(run *gitops.Run, documents []*yaml.Node) ([]*resource.Resource, error) {
	objects, err := manifest.Objects(documents, false, run.Report.Fork())
	if err != nil {
		return nil, err
	}
	var crds []*resource.Resource
	for _, object := range objects {
		if !crd.Is(object.Id().Ref()) {
			run.Report.Warn(diag.DroppedObject, gitops.PlaceOf(object), "%s is in a crds folder", object.Id()).
				Hint("Flux applies only CustomResourceDefinitions from there: apply it in another way, or move it to templates")
			continue
		}
		crds = append(crds, object)
	}
	return asKubernetesReads(crds, run.Report)
}

// chartAt returns the line that names the chart.
func (s releaseSpec) chartAt() source.Pos {
	switch {
	case s.ChartRef != nil:
		return s.ChartRef.Name.At.Or(s.At)
	case s.Chart != nil:
		return s.Chart.Spec.Chart.At.Or(s.At)
	}
	return s.At
}

// name returns the name of the release of a HelmRelease.
func (s releaseSpec) name(own string) string {
	const longest, kept = 53, 40
	if s.TargetNamespace.Value != "" {
		own = s.TargetNamespace.Value + "-" + own
	}
	name := cmp.Or(s.ReleaseName.Value, own)
	if len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return (name[:kept] + "-" + hex.EncodeToString(sum[:]))[:longest]
}

// installsCRDs reports whether an install or an upgrade applies the chart's crds folders. By default the first does.
func (s releaseSpec) installsCRDs() bool {
	const skip = "Skip"
	return s.Install.CRDs.Value != skip || cmp.Or(s.Upgrade.CRDs.Value, skip) != skip
}
