package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd"
	"github.com/kply/kply/internal/gitops/chart"
	"github.com/kply/kply/internal/gitops/flux"
	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kube/admission"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/resource"
)

// controllers lists those that kply knows.
func controllers(fluxOptions flux.Options, argoOptions argocd.Options) (gitops.Controllers, error) {
	fluxController, fluxErr := flux.New(fluxOptions)
	argoController, argoErr := argocd.New(argoOptions)
	return gitops.Controllers{fluxController, flux.Operator{}, argoController}, errors.Join(fluxErr, argoErr)
}

// describers returns controllers that serve for all but rendering.
func describers() gitops.Controllers {
	all, _ := controllers(flux.Options{}, argocd.Options{}) // Only the user's options can be wrong.
	return all
}

// Rendered is a cluster that has settled, or has failed as a whole.
type Rendered struct {
	Cluster
	// Units holds each unit after the one that defines it.
	Units []*Target
	// Unseen holds the releases whose charts are not at hand, and which count as ordinary objects. They are all lacking.
	Unseen []*Target
	// Inputs tells what was read for the entries, and for what is given.
	Inputs *reads.Log

	evaluation *Evaluation
	result     *gitops.Result
	err        error
	charts     []*engine.Rendering
	byId       map[gitops.Id]*Target
	validator  func() (*validate.Validator, error)

	unitsByDestination func() map[string][]*Target
	admissions         memo.Map[admissionKey, *admission.Cluster]
}

// IsEmpty reports whether the entries define no unit.
func (r *Rendered) IsEmpty() bool { return errors.Is(r.err, gitops.ErrNoUnits) }

// IsBroken reports whether the entries cannot be read, or a limit for the whole is passed.
func (r *Rendered) IsBroken() bool { return r.err != nil && !r.IsEmpty() }

// Unit returns the unit of an id, which may be among the Unseen, or nil.
func (r *Rendered) Unit(id gitops.Id) *Target { return r.byId[id] }

// Objects returns all that is given, all that the units render, and the objects of the entries.
func (r *Rendered) Objects() []*resource.Resource { return r.result.Objects() }

// Applied tells where each object of a unit or of the entry goes, and how it is applied.
func (r *Rendered) Applied(t *Target) []gitops.Applied {
	return r.result.Applied(t.Unit, t.Resources())
}

// Initial is Applied for what the cluster has before any unit runs: all that is given, and the objects of the entries.
func (r *Rendered) Initial() []gitops.Applied { return r.result.Applied(nil, r.result.Initial()) }

// Auditor returns one for the units. before is the cluster ahead of a change, or nil.
func (r *Rendered) Auditor(before *Rendered, validator *validate.Validator) *gitops.Auditor {
	if before == nil {
		return gitops.NewAuditor(r.result, nil, validator)
	}
	return gitops.NewAuditor(r.result, before.result, validator)
}

// Validator returns one that also knows the CRDs of the cluster.
func (r *Rendered) Validator() (*validate.Validator, error) { return r.validator() }

// Describe tells what the definition of a unit says.
func (r *Rendered) Describe(unit *Target) gitops.Description {
	return describers().Describe(unit.Unit.Definition)
}

// Whole returns the cluster as a Target with no objects. It has the warnings about
// the entries and about the units together, and fails if the cluster is empty or broken.
func (r *Rendered) Whole() *Target {
	var charts []*engine.Rendering
	for _, built := range r.result.Builds {
		charts = append(charts, helm.Traced(built.Charts)...)
	}
	return &Target{
		Kind: Entry, Name: r.Name, State: stateOfCluster(r.err), Builds: r.result.Builds, Inputs: r.Inputs,
		report: r.result.Report, err: r.err, Charts: charts, allCharts: r.charts, texts: r.evaluation.Texts(),
	}
}

func stateOfCluster(err error) State {
	if err != nil {
		return StateFailed
	}
	return StateRendered
}

// Entry is Whole with the objects of the entries that no unit renders, here or at the other
// times. The cluster gets them all the same, from whoever applies the entries.
func (r *Rendered) Entry(ctx context.Context, others ...*Rendered) *Target {
	t := r.Whole()
	if r.IsBroken() {
		return t
	}
	var results []*gitops.Result
	for _, other := range others {
		results = append(results, other.result)
	}
	t.report = r.result.Report.Aside()
	t.report.Join(r.result.Report)
	objects := r.result.Unowned(t.report, results...)
	t.Documents, t.err = objects.Print(ctx)
	t.State = stateOfCluster(t.err)
	if t.err == nil {
		t.Objects = objects
	}
	return t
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
