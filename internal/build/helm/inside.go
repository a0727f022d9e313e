package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/outline"
)

type loaderKey struct {
	files    *source.Set
	outlines *outline.Reader
}

type chartKey struct {
	loaderKey
	sum  uint64
	helm engine.Version
}

// load caches charts by their content, so that both sides of a change, and all clusters, share one.
func (r *Renderer) load(ctx context.Context, release Release) (*engine.Chart, error) {
	key := chartKey{loaderKey{release.Files, release.Outlines}, release.Chart.sum, release.Helm}
	loader := r.loaders.Get(key.loaderKey, func() (*engine.Loader, bool) {
		return &engine.Loader{Files: release.Files, Outlines: release.Outlines}, true
	})
	chart, err := r.charts.Get(ctx, key, func() (*engine.Chart, error) { return release.loadBy(loader) })
	if err != nil {
		return nil, err
	}
	return release.amended(chart), nil
}

func (r Release) loadBy(loader *engine.Loader) (*engine.Chart, error) {
	return loader.Load(engine.Source{Files: r.Chart.Files, Name: r.Chart.Name}, r.Helm)
}

func (r Release) amended(chart *engine.Chart) *engine.Chart {
	if r.Chart.Version != "" {
		chart = chart.WithVersion(r.Chart.Version)
	}
	if r.Chart.Defaults != nil {
		chart = chart.WithDefaults(r.Chart.Defaults)
	}
	if r.MayLackDependencies {
		chart = chart.WithoutAbsentDependencies()
	}
	return chart
}

// renderInside renders a release with the engine.
func (r *Renderer) renderInside(ctx context.Context, release Release) (Output, error) {
	release.Helm = cmp.Or(release.Helm, engine.Helm4)
	chart, err := r.load(ctx, release)
	if err != nil {
		return Output{}, err
	}
	output, err := r.renderLoaded(ctx, release, chart)
	output.Loaded = chart
	return output, err
}

func (r *Renderer) renderLoaded(ctx context.Context, release Release, chart *engine.Chart) (output Output, _ error) {
	name, err := release.name(ctx)
	if err != nil {
		return Output{}, err
	}
	if release.IncludeCRDs {
		crds, err := chart.CRDs(ctx, release.Values)
		if err != nil {
			return Output{}, err
		}
		output.CRDs = release.kept(crds)
	}
	if release.ServesCRDs {
		output.OwnAPIs = crd.APIs(output.CRDs)
	}

	rendering, err := chart.Render(ctx, engine.Release{
		Name: name, Namespace: cmp.Or(release.Namespace, "default"), Values: release.Values,
		KubeVersion: release.KubeVersion, OnlyTheseAPIs: release.OnlyTheseAPIs,
		APIVersions: slices.Concat(release.APIVersions, without(output.OwnAPIs, release.APIVersions)),
		SkipSchemas: release.SkipSchemas, Repeatable: r.Review, GuardsWritten: r.Review,
	})
	if err != nil {
		return Output{}, err
	}
	if err := release.closeGaps(ctx, rendering.SchemaGaps); err != nil {
		return Output{}, err
	}
	output.Objects = release.kept(rendering.Objects)
	output.Asked = rendering.Asked()
	output.isUndivided = len(output.CRDs)+len(output.Objects) == 1
	if r.Review {
		output.Traced = rendering
	}
	return output, nil
}

// name is the one that helm template gives a release.
func (r Release) name(ctx context.Context) (string, error) {
	switch {
	case r.NameTemplate == "":
		return cmp.Or(r.Name, "release-name"), nil
	case r.Name != "":
		return "", errors.New("expected either releaseName or nameTemplate")
	}
	name, err := engine.NameFrom(ctx, r.NameTemplate)
	if err != nil {
		return "", fmt.Errorf("nameTemplate fails: %w", err)
	}
	return name, nil
}

// kept leaves out the hooks that are not wanted.
func (r Release) kept(objects []engine.Object) []*yaml.Node {
	roots := make([]*yaml.Node, 0, len(objects))
	for _, object := range objects {
		isSkipped := r.NoHooks && object.Hooks != nil || r.SkipTests && slices.Contains(object.Hooks, engine.TestHook)
		if !isSkipped {
			roots = append(roots, object.Root)
		}
	}
	return roots
}
