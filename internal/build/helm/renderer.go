// Package helm renders the charts of kustomizations, of Flux and of Argo CD: with kply's own engine, or with the helm program.
//
// The callers find a chart and merge its values. What comes of a Release is the same to them either way,
// except that only the engine can trace a field.
package helm

import (
	"context"
	"hash/maphash"
	"slices"

	"go.yaml.in/yaml/v3"

	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/outline"
)

// Renderer renders any number of releases at once, and loads each chart only once for them all.
type Renderer struct {
	// Program, if set, is run in place of the engine.
	Program *Program
	// Review is for objects that are compared, checked or explained, and not applied.
	// What depends on chance is then the same on every run, and each Outcome can be traced.
	Review bool

	seed    maphash.Seed
	loaders memo.Map[loaderKey, *engine.Loader]
	charts  memo.Results[chartKey, *engine.Chart]
}

// NewRenderer returns one that uses the engine.
func NewRenderer() *Renderer { return &Renderer{seed: maphash.MakeSeed()} }

// Cluster is where a release is installed, and by which Helm.
type Cluster struct {
	// Helm is zero if no controller decides it. The engine then follows Helm 4.
	Helm engine.Version
	// KubeVersion may be empty.
	KubeVersion string
	// APIVersions are served beside those that helm template always lists, or under OnlyTheseAPIs in their place.
	APIVersions   []string
	OnlyTheseAPIs bool
	// ServesCRDs means that what the release's own CRDs define is served too.
	ServesCRDs bool
}

// Release is a chart, and all that Helm is told of one installation of it.
type Release struct {
	// At is the line that names the chart.
	At    source.Pos
	Chart Source
	Cluster

	// Name may be empty, and then NameTemplate too.
	Name, NameTemplate, Namespace string
	Values                        values.Map

	IncludeCRDs, SkipTests, NoHooks, SkipSchemas bool
	// MayLackDependencies renders a chart without those that it lists and does not hold.
	MayLackDependencies bool

	// Files gets the places, and Report the warnings.
	Files  *source.Set
	Report *diag.Reporter
	// Remotes returns what serves the URLs that a values schema refers to.
	Remotes func() *remote.Resolver
	// Outlines, if set, may read the large CRDs.
	Outlines *outline.Reader
}

// Output is what a release yields.
type Output struct {
	// CRDs holds the documents of the chart's crds folders, and Objects those of its templates, in Helm's order.
	CRDs, Objects []*yaml.Node
	Outcome

	// isUndivided is as for manifest.Objects.
	isUndivided bool
}

// Outcome is what is worth keeping of a release beside its objects, even if it has failed.
type Outcome struct {
	// Loaded is set if the engine has got as far as to load the chart.
	Loaded *engine.Chart
	// Traced is set under Review, if the engine has rendered the release.
	Traced *engine.Rendering
	// Asked says which APIs matter to it.
	Asked engine.Asked
	// OwnAPIs holds those that it has seen for the sake of its own CRDs.
	OwnAPIs []string
	// Fallbacks holds the APIs whose CRDs it yields only because they are not served. To count them as served would never settle.
	Fallbacks []string
}

// Traced returns the Traced of those Outcomes that have one.
func Traced(outcomes []Outcome) (renderings []*engine.Rendering) {
	for _, outcome := range outcomes {
		if outcome.Traced != nil {
			renderings = append(renderings, outcome.Traced)
		}
	}
	return renderings
}

// Render returns the objects of a release. An error that has no other place is put at its At.
func (r *Renderer) Render(ctx context.Context, release Release) (Output, error) {
	if r.Program != nil {
		return settled(ctx, release, r.Program.render)
	}
	return settled(ctx, release, r.renderInside)
}

// settled renders a release, and once more if it asks for an API that it defines itself.
func settled(ctx context.Context, release Release, render func(context.Context, Release) (Output, error)) (Output, error) {
	output, err := render(ctx, release)
	if err != nil {
		// It is not known whether another API would have helped.
		return Output{Outcome: Outcome{Loaded: output.Loaded, Asked: engine.Asked{All: true}}}, diag.At(release.At, err)
	}
	if !release.ServesCRDs {
		return output, nil
	}
	wanted := without(output.definedAPIs(), slices.Concat(release.APIVersions, output.OwnAPIs))
	wanted = slices.DeleteFunc(wanted, func(api string) bool { return !output.Asked.Includes(api) })
	if len(wanted) == 0 {
		return output, nil
	}

	// From its second sync or upgrade on, a release finds the CRDs of its own templates.
	release.APIVersions = slices.Concat(release.APIVersions, wanted)
	release.Report = release.Report.Fork() // Its warnings have been given.
	later, _ := render(ctx, release)       // One that fails defines nothing.
	output.Fallbacks = without(wanted, later.definedAPIs())
	if len(output.Fallbacks) > 0 {
		return output, ctx.Err()
	}
	later.OwnAPIs = append(later.OwnAPIs, wanted...)
	return later, nil
}

func (o Output) definedAPIs() []string { return crd.APIs(slices.Concat(o.CRDs, o.Objects)) }

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(each string) bool { return slices.Contains(some, each) })
}
