// Package gitops renders what Flux or Argo CD will give a cluster.
//
// A unit is an object that makes a controller apply more objects, such as a
// Kustomization or an Application. Rendering works in rounds, as a cluster
// settles. Each round finds the units that can be reached from the entries, and
// renders those that are new, or whose definition has changed, or that would now
// get another answer to something that they looked up in the cluster. A round
// sees only what the round before it left, so no result depends on scheduling.
//
// Nor does it depend on Options.Previous, which only saves work: see reuse.go.
//
// The packages flux and argocd know what a unit means. This one knows neither.
package gitops

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/version"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/resource"
)

const (
	// maxRounds bounds how deep units may nest, and how long they may keep changing each other.
	maxRounds = 50
	// MaxUnits is how many units one cluster may have.
	MaxUnits = 10_000
	// maxBudgets is how many times the budget of one build they may cost together.
	// What they share counts for each, so they take much less.
	maxBudgets = 8
)

// Options configures a rendering.
type Options struct {
	Controllers Controllers
	Files       *snapshot.Snapshot
	// Sources maps URLs to absolute folders, whose paths have no links in them.
	Sources map[string]string
	// ChartEntries renders an entry that is a chart, with the documents of Values, of which the later wins.
	ChartEntries Controller
	Values       []*yaml.Node
	// Given holds what is in the cluster, but not in git.
	Given []*resource.Resource
	// IsWorkingTree says whether the working tree of the checkout stands for a branch.
	// If it is nil, that holds for the usual default branches.
	IsWorkingTree func(branch string) bool
	// Remotes, if nil, serves only what is vendored.
	Remotes *remote.Resolver

	// External renders charts, and says which programs may run. Each controller allows its builds a part of that.
	External build.External
	// Kustomize is the release that the controllers build with.
	Kustomize version.Kustomize
	// Trace records every revision of every object.
	Trace bool
	// RequireCharts keeps a release whose chart is not at hand among the units, where it is lacking.
	RequireCharts bool

	// Cache, Outlines and Queue are as for a build. Renderings that share a Cache parse each file once.
	Cache    *loader.Cache
	Outlines *outline.Reader
	Queue    budget.Queue
	// Previous, if set, is the cluster as it was rendered with the same options and Cache,
	// apart from Given, from files that differ in Changes.
	Previous *Result
	Changes  *reads.Changes
}

// renderer is the state of one rendering.
type renderer struct {
	Options
	*Result
	sources  *sources
	builders memo.Map[builderKey, *build.Builder]
	// builtInAPIs returns those of the cluster's version of Kubernetes.
	builtInAPIs func() []string
	// chartEntries are the units that stand for the entries which are charts.
	chartEntries []Definition
	// roots are the units that the entries define.
	roots []Definition
	// latest holds each unit that can be reached.
	latest map[Id]*Unit
	// cost is that of latest, and of the round that is under way.
	cost atomic.Int64
}

// Render renders the units of the entries, which are files or folders, and all
// that those lead to. A unit's failure is in that Unit. Render itself fails only
// if the entries cannot be read, or a limit for the whole is passed. The Result is never nil.
func Render(ctx context.Context, entries []string, options Options) (*Result, error) {
	r := &renderer{Options: options, Result: &Result{
		Report: new(diag.Reporter), Reads: new(reads.Log), given: options.Given, renderings: map[Id][]*Rendering{},
	}}
	r.builtIn = new(builtInScopes)
	if options.Previous != nil {
		r.builtIn = cmp.Or(options.Previous.builtIn, r.builtIn)
	}
	settled := r.Result
	settled.crds = sync.OnceValue(func() *crd.Index { return crdsAmong(settled.Objects()) })
	if len(entries) == 0 {
		return r.Result, errors.New("there is no entry to render")
	}
	if r.Remotes == nil {
		r.Remotes = (&remote.Session{Files: r.Files}).EntryResolver(entries[0])
	}
	r.External.Helm = cmp.Or(r.External.Helm, helm.NewRenderer())
	r.builtInAPIs = sync.OnceValue(func() []string { return builtInAPIsOf(options.External.Cluster.KubeVersion) })
	r.sources = newSources(entries[0], options)
	r.Checkout = r.sources.checkout
	if err := r.readEntries(ctx, entries); err != nil {
		return r.Result, err
	}
	if err := r.settle(ctx); err != nil {
		r.Units = nil
		return r.Result, err
	}

	r.setUnseenApart()
	r.failRivals()
	r.excuseUnfinishedDefinitions()
	r.forgiveSharedTargets()
	r.spreadSecrets()
	r.warnSharedObjects()
	r.warnMisspeltKinds()
	r.noteUnseen()
	return r.Result, ctx.Err()
}

// settle runs rounds until one has nothing to do.
func (r *renderer) settle(ctx context.Context) error {
	for round := 1; ; round++ {
		if err := r.listUnits(); err != nil {
			return err
		}
		cluster := r.newCluster()
		var stale []*Unit
		r.cost.Store(0)
		for _, u := range r.Units {
			if u.isStale(cluster) {
				stale = append(stale, u)
			} else {
				r.cost.Add(u.cost)
			}
		}
		if stale == nil {
			return nil
		}
		if round > maxRounds {
			giveUp(stale)
			return r.listUnits()
		}

		r.renderAll(ctx, stale, cluster)
		if r.isTooLarge(ctx) {
			return diag.Errorf(stale[0].At(), "together the units need more than %d times the memory that one build may", maxBudgets)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

// renderAll gives each unit a Rendering, unless the whole has passed its limit or is cancelled.
func (r *renderer) renderAll(ctx context.Context, units []*Unit, cluster *cluster) {
	each := parallel.Each
	if r.Remotes.MayFetch() {
		each = parallel.EachWaiting
	}
	each(len(units), func(i int) {
		if r.isTooLarge(ctx) || ctx.Err() != nil {
			return
		}
		u := units[i]
		u.Rendering = r.reusable(u, cluster)
		if u.Rendering == nil {
			u.Rendering = r.render(ctx, u, cluster)
		}
		r.cost.Add(u.cost)
	})
	for _, u := range units {
		if u.definition != nil {
			r.renderings[u.Id] = append(r.renderings[u.Id], u.Rendering)
		}
	}
}

func (r *renderer) isTooLarge(ctx context.Context) bool {
	return r.cost.Load() > maxBudgets*budget.From(ctx).Left()
}

func giveUp(unsettled []*Unit) {
	for _, u := range unsettled {
		u.fail(diag.Errorf(u.At(), "units are nested, or keep changing each other, for more than %d rounds", maxRounds).
			Hint("look for a unit that renders a new one like itself, or its own variables"))
	}
}
