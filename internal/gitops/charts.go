package gitops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build/helm"
	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// Installer is how a controller runs Helm for a unit.
type Installer struct {
	Helm engine.Version
	// Destination is as in Output.
	Destination string
	// KubeVersion and APIVersions, with spaces between, are what the unit names in place of its cluster's.
	KubeVersion, APIVersions string
	// Discovers means that Helm asks the cluster for its APIs, and adds none that helm template would.
	Discovers bool
}

// clusterFor returns what the charts of an Installer see.
func (r *Run) clusterFor(i Installer) helm.Cluster {
	asked := r.renderer.External.Cluster
	seen := helm.Cluster{Helm: i.Helm, KubeVersion: cmp.Or(i.KubeVersion, asked.KubeVersion, engine.DefaultKubeVersion)}
	switch {
	case i.APIVersions != "":
		seen.APIVersions = strings.Fields(i.APIVersions)
	case len(asked.APIVersions) > 0:
		seen.APIVersions = slices.Concat(r.renderer.builtInAPIs(), asked.APIVersions)
	default:
		seen.APIVersions = slices.Concat(r.renderer.builtInAPIs(), r.cluster.customAPIs(i.Destination))
		seen.OnlyTheseAPIs = i.Discovers
		seen.ServesCRDs = true
	}
	return seen
}

// builtInAPIsOf returns those that a version of Kubernetes serves. Helm reports a version that is none.
func builtInAPIsOf(kubeVersion string) []string {
	release, err := apischema.ParseRelease(kubeVersion)
	if err != nil {
		release = apischema.Assumed
	}
	return apischema.Served(release)
}

// Charts returns what renders them.
func (r *Run) Charts() *helm.Renderer { return r.renderer.External.Helm }

// RenderChart fills in what a release has from the unit's cluster, and renders it.
func (r *Run) RenderChart(ctx context.Context, i Installer, release helm.Release) (helm.Output, error) {
	release.Cluster = r.clusterFor(i)
	release.Files = r.Files()
	release.Report = r.Report
	release.Remotes = r.Remotes
	output, err := r.Charts().Render(ctx, release)
	r.noteChart(i, output.Outcome)
	if output.Traced != nil {
		r.made.secretTexts = append(r.made.secretTexts, output.Traced.IntoSecrets...)
	}
	// The units among the objects may get these inside longer texts.
	for _, value := range release.Values.Secrets() {
		if text, _ := value.Data.(string); len(text) >= secret.Telling {
			r.Report.Withhold(text)
		}
	}
	return output, err
}

// Outlines returns what reads large CRDs quickly, or nil.
func (r *Run) Outlines() *outline.Reader { return r.renderer.Outlines }

// noteChart keeps what has come of a chart, and records that the unit depends on the APIs that it has asked for.
func (r *Run) noteChart(i Installer, outcome helm.Outcome) {
	if outcome.Loaded != nil {
		r.made.Loaded = append(r.made.Loaded, outcome.Loaded)
	}
	if outcome.Traced != nil {
		r.made.Charts = append(r.made.Charts, outcome.Traced)
	}
	r.made.fallbackAPIs = append(r.made.fallbackAPIs, outcome.Fallbacks...)
	asked, own := outcome.Asked, outcome.OwnAPIs
	if !asked.All && len(asked.APIs) == 0 || i.APIVersions != "" || len(r.renderer.External.Cluster.APIVersions) > 0 {
		return
	}
	question := func(c *cluster) []string {
		return slices.DeleteFunc(slices.Clone(c.customAPIs(i.Destination)), func(api string) bool {
			return !asked.Includes(api) || slices.Contains(own, api)
		})
	}
	answer := question(r.cluster)
	r.made.apisAsked = append(r.made.apisAsked, asked)
	r.made.lookups = append(r.made.lookups, lookup{
		differsIn: func(c *cluster, _ equality) bool { return !slices.Equal(answer, question(c)) },
	})
}

// customAPIs returns, sorted, what the CRDs of a destination define, or its objects use. CRDs that are given count for every destination.
func (c *cluster) customAPIs(destination string) []string {
	return c.apis.Get(destination, func() ([]string, bool) {
		apis := apisOf(c.allGiven)
		if destination == "" {
			apis = append(apis, apisOf(c.entries)...)
		}
		var used []string
		for _, rendering := range c.renderings {
			if rendering.Destination != destination || rendering.Objects == nil {
				continue
			}
			apis = append(apis, rendering.definedAPIs()...)
			// What a chart makes of the answer is no evidence for it.
			if rendering.apisAsked == nil {
				used = append(used, apisUsedBy(rendering.Resources())...)
			}
		}
		apis = withUsedAPIs(apis, used)
		slices.Sort(apis)
		return slices.Compact(apis), true
	})
}

func apisOf(objects []*resource.Resource) []string {
	var roots []*yaml.Node
	for _, object := range objects {
		if crd.Is(object.Id().Ref()) {
			roots = append(roots, object.Outline())
		}
	}
	return crd.APIs(roots)
}

// Charts returns, for a review, the releases that the engine has rendered: those of the units
// and of the entries, and then those of earlier rounds, which may have printed a unit's definition.
func (r *Result) Charts() (all []*engine.Rendering) {
	for _, u := range r.Units {
		all = append(all, u.Charts...)
	}
	for _, built := range r.Builds {
		all = append(all, helm.Traced(built.Charts)...)
	}
	for _, u := range r.Units {
		for _, earlier := range r.renderings[u.Id] {
			if earlier != u.Rendering {
				all = append(all, earlier.Charts...)
			}
		}
	}
	return all
}

// StayOrdinary is for a release that lacks its chart. It reports whether that is then taken for an ordinary object: see Result.Unseen.
func (r *Run) StayOrdinary() bool {
	r.made.isOrdinary = !r.renderer.RequireCharts
	return r.made.isOrdinary
}

// setUnseenApart moves the units that stay ordinary objects to Unseen.
func (r *renderer) setUnseenApart() {
	r.Units = slices.DeleteFunc(r.Units, func(u *Unit) bool {
		if u.isOrdinary {
			r.Unseen = append(r.Unseen, u)
		}
		return u.isOrdinary
	})
}

// noteUnseen names the first of those whose charts are not vendored, and the first of the others, each with what it lacks.
func (r *renderer) noteUnseen() {
	var notVendored, others []*Unit
	for _, u := range r.Unseen {
		if errors.Is(u.Err, remote.ErrNotVendored) {
			notVendored = append(notVendored, u)
		} else {
			others = append(others, u)
		}
	}
	for _, group := range [][]*Unit{notVendored, others} {
		if len(group) == 0 {
			continue
		}
		first := group[0]
		why := diag.Errors(first.Report.Diagnostics(&r.Cache.Files, first.Err))[0]
		subject := first.Shown()
		if len(group) > 1 {
			subject += fmt.Sprintf(" and %d more", len(group)-1)
		}
		r.Report.Warn(diag.NotRendered, first.At(), "%s: %s", subject, why.Message).Hint(why.Hint)
	}
}
