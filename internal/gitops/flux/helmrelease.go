package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/chart"
	"github.com/kply/kply/internal/kustomize/settings"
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

	CRDs     settings.Text `key:"crds"`
	SkipCRDs bool          `key:"skipCRDs"`
}

func (c *Controller) renderHelmRelease(ctx context.Context, run *gitops.Run) (gitops.Output, error) {
	spec, err := specOf[releaseSpec](run, releaseFields)
	if err != nil {
		return gitops.Output{}, err
	}
	if !c.options.Helm {
		// It is no unit, and all that is asked is which files its chart has.
		_, err := c.chartOf(ctx, run, spec)
		return gitops.Output{}, err
	}
	output := gitops.Output{
		Objects: run.NewObjects(), DefaultNamespace: cmp.Or(spec.TargetNamespace.Value, run.Id.Namespace), Destination: destination(run, spec.KubeConfig),
	}
	release := chart.Release{At: spec.chartAt(), Options: helm.Options{
		Name: spec.name(run.Id.Name), Namespace: output.DefaultNamespace,
		IncludeCRDs: spec.installsCRDs(), SkipSchemaValidation: spec.Install.DisableSchemaValidation,
	}}
	// The chart is looked for even without its values, so that it can be vendored.
	secrets, valuesErr := c.giveValues(run, spec, &release)
	release.Chart, err = c.chartOf(ctx, run, spec)
	if err == nil && !release.MayRenderUnits() {
		run.MarkLeaf()
	}
	if err := errors.Join(valuesErr, err); err != nil {
		return output, err
	}
	crds, objects, err := release.RenderApart(ctx, run)
	if err != nil {
		return output, err
	}
	if secrets != nil && release.MayRenderUnits() {
		secrets.withholdFrom(run.Report)
	}
	for i, object := range objects {
		objects[i] = secrets.markedIn(object)
	}
	output.Chart.Name = release.Chart.Metadata().Name
	output.Chart.Version = release.Chart.Metadata().Version
	output.ChartCRDs = idsOf(lastOfEach(slices.Clone(crds), objects))
	return output, c.postRender(ctx, run, spec, crds, objects, output.Objects)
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

// installsCRDs tells whether an install or an upgrade applies the chart's crds folders. By default the first does.
func (s releaseSpec) installsCRDs() bool {
	const skip = "Skip"
	return s.Install.CRDs.Value != skip && (s.Install.CRDs.Value != "" || !s.Install.SkipCRDs) || cmp.Or(s.Upgrade.CRDs.Value, skip) != skip
}
