package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd"
	"github.com/kply/kply/internal/gitops/chart"
	"github.com/kply/kply/internal/gitops/flux"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/redact"
)

// controllers lists those that kply knows.
func controllers(fluxOptions flux.Options, argoOptions argocd.Options) (gitops.Controllers, error) {
	fluxController, fluxErr := flux.New(fluxOptions)
	argoController, argoErr := argocd.New(argoOptions)
	return gitops.NewControllers(fluxController, flux.Operator{}, argoController), errors.Join(fluxErr, argoErr)
}

// describers returns controllers that serve for all but rendering.
func describers() gitops.Controllers {
	all, _ := controllers(flux.Options{}, argocd.Options{}) // Only the user's options can be wrong.
	return all
}

// Render renders a cluster, which need not be one of the Scope's.
func (e *Evaluation) Render(ctx context.Context, cluster Cluster) *Rendered {
	result := e.clusters.Get(cluster.Name, func() (*rendering, bool) {
		if earlier := e.unchanged(cluster); earlier != nil {
			e.coverage.add(earlier.result)
			return earlier, true
		}
		return e.render(ctx, cluster, e.remotes.EntryResolver(cmp.Or(cluster.Entries...))), ctx.Err() == nil
	})
	if !result.cluster.isLike(cluster) {
		e.clusters.Delete(cluster.Name)
		return e.Render(ctx, cluster)
	}
	return e.targetsOf(cluster, result)
}

// unchanged returns the cluster as the previous Evaluation has it, if nothing that it is made from has changed.
func (e *Evaluation) unchanged(cluster Cluster) *rendering {
	if e.previous == nil {
		return nil
	}
	earlier, known := e.previous.clusters.Peek(cluster.Name)
	if !known || earlier.err != nil || !earlier.cluster.isLike(cluster) {
		return nil
	}
	if e.changes.Reach(earlier.inputs) || earlier.result.IsReached(e.changes) {
		return nil
	}
	return earlier
}

// Release lets go of a cluster that has been rendered. What it has read is still known.
func (e *Evaluation) Release(cluster Cluster) {
	if !e.config.KeepClusters {
		e.clusters.Delete(cluster.Name)
	}
}

// rendering is a cluster as package gitops has left it.
type rendering struct {
	cluster Cluster
	result  *gitops.Result
	inputs  *reads.Log
	err     error
}

func (e *Evaluation) render(ctx context.Context, cluster Cluster, remotes *remote.Resolver) *rendering {
	r := &rendering{cluster: cluster, inputs: new(reads.Log)}
	report := new(diag.Reporter)
	options, err := e.optionsFor(cluster, r.inputs, report)
	if err != nil {
		r.result = &gitops.Result{Report: report, Reads: new(reads.Log)}
		r.err = err
		return r
	}
	options.Remotes = remotes
	if e.previous != nil {
		if earlier, known := e.previous.clusters.Peek(cluster.Name); known && earlier.cluster.rendersLike(cluster) {
			options.Previous = earlier.result
			options.Changes = e.changes
		}
	}

	r.err = parallel.Guard("rendering "+cluster.Name, func() (err error) {
		r.result, err = gitops.Render(ctx, cluster.Entries, options)
		return err
	})
	if r.result == nil {
		r.result = &gitops.Result{Report: new(diag.Reporter), Reads: new(reads.Log)}
	}
	r.result.Report.Join(report)
	r.inputs.Include(r.result.Reads)
	e.coverage.add(r.result)
	return r
}

func (e *Evaluation) optionsFor(cluster Cluster, log *reads.Log, report *diag.Reporter) (options gitops.Options, err error) {
	if cluster.fault != nil {
		return options, cluster.fault
	}
	builds := e.config.Build
	options = gitops.Options{
		Files: e.Files, IsWorkingTree: e.branches.includes, External: e.external(), Trace: builds.Trace, Kustomize: e.kustomize,
		RequireCharts: e.config.RequireCharts, Cache: e.cache, Outlines: builds.Loader.Outlines, Queue: builds.Queue,
	}
	var errs [4]error
	options.Controllers, errs[0] = controllers(flux.Options{
		Version: cluster.FluxVersion, Vars: cluster.Vars, Review: e.config.Review,
	}, argocd.Options{Version: cluster.ArgoCDVersion, Plugins: cluster.Plugins})
	options.Sources, errs[1] = e.sourceFolders(cluster.Sources)
	options.Given, errs[2] = e.readGiven(cluster.Given, log, report)
	options.ChartEntries = new(chart.Entries)
	options.Values, errs[3] = e.readValues(cluster.Values, log)
	return options, errors.Join(errs[:]...)
}

// sourceFolders follows the links to the folder of each URL.
func (e *Evaluation) sourceFolders(sources map[string]string) (map[string]string, error) {
	folders := map[string]string{}
	byURL := map[string]string{}
	for _, url := range slices.Sorted(maps.Keys(sources)) {
		_, dir := e.resolveSupplied(sources[url])
		if errors.Is(dir.Err, snapshot.ErrOutside) {
			return nil, fmt.Errorf("cannot read %s: %w", sources[url], dir.Err)
		}
		if !dir.IsDir() {
			return nil, fmt.Errorf("%s is given for %s, but is not a folder", sources[url], redact.URL(url))
		}
		if other := byURL[gitops.ComparableURL(url)]; other != "" && other != dir.Path {
			return nil, fmt.Errorf("two folders are given for %s", redact.URL(url))
		}
		folders[url] = dir.Path
		byURL[gitops.ComparableURL(url)] = dir.Path
	}
	return folders, nil
}

// rendersLike reports whether a unit of one cluster is rendered as it would be in another, given the same objects to look up.
func (c Cluster) rendersLike(other Cluster) bool {
	return slices.Equal(c.Entries, other.Entries) && c.hasSettingsOf(other.Supplies)
}

func (c Cluster) isLike(other Cluster) bool {
	return c.rendersLike(other) && slices.EqualFunc(c.Given, other.Given, func(a, b Files) bool {
		return slices.Equal(a.Paths, b.Paths) && len(a.Texts) == len(b.Texts)
	})
}

// targetsOf makes Targets of the units. Their names depend on how many clusters there are.
func (e *Evaluation) targetsOf(cluster Cluster, from *rendering) *Rendered {
	r := &Rendered{Cluster: cluster, Inputs: from.inputs, evaluation: e, result: from.result, err: from.err, byId: map[gitops.Id]*Target{}}
	r.charts = from.result.Charts()
	prefix := ""
	if len(e.Scope.Clusters) > 1 {
		prefix = cluster.Name + ":"
	}
	targetOf := func(u *gitops.Unit) *Target {
		return &Target{
			Kind: Unit, Name: prefix + u.Shown(), State: stateOf(u.Err), At: u.At(), Unit: u,
			Objects: u.Objects, Documents: u.Documents, Builds: u.Builds, Inputs: u.Reads,
			Charts: u.Charts, Loaded: u.Loaded, allCharts: r.charts, report: u.Report, err: u.Err, texts: e.Texts(),
		}
	}
	for _, u := range from.result.Units {
		r.byId[u.Id] = targetOf(u)
		r.Units = append(r.Units, r.byId[u.Id])
	}
	for _, u := range from.result.Unseen {
		r.byId[u.Id] = targetOf(u)
		r.Unseen = append(r.Unseen, r.byId[u.Id])
	}
	r.unitsByDestination = sync.OnceValue(func() map[string][]*Target { return groupByDestination(r.Units) })
	r.validator = sync.OnceValues(func() (*validate.Validator, error) {
		validator, err := e.Validator()
		if err != nil {
			return nil, err
		}
		return r.ValidatorFrom(validator), nil
	})
	return r
}
