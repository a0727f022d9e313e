package check

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/check/advice"
	"github.com/kply/kply/internal/check/needs"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/resmap"
)

// run is the check of one Evaluation. It keeps nothing of a cluster but its outcomes and what it has read.
type run struct {
	Options
	evaluation *workspace.Evaluation
	validator  *validate.Validator
	analyzers  []Analyzer
	// change is set if the Evaluation is its later side.
	change *workspace.Change

	outcomes   []outcome
	tally      advice.Tally
	reads      []*reads.Log
	unreadable []discover.Unreadable
	// unseen names the releases whose charts are not at hand.
	unseen []string
	// views holds all that were checked, if keepsViews is set.
	views      []*View
	keepsViews bool
}

func newRun(e *workspace.Evaluation, options Options) (*run, error) {
	validator, err := e.Validator()
	return &run{Options: options, evaluation: e, validator: validator, analyzers: analyzers()}, err
}

// outcome is what was found in one Target, or with no name and no state in the repository.
type outcome struct {
	kind     workspace.Kind
	name     string
	state    workspace.State
	findings []diag.Diagnostic
	skipped  validate.Skipped
	// subjects holds its objects, if it has findings that may be compared by them.
	subjects map[diag.Subject]bool
	// inputs is what it has read, or, if it is not rendered, might have read. It is nil if that is not known.
	inputs *reads.Log
}

// shared is what the two sides of a change have in common, for one cluster or for the folders.
type shared struct {
	adviser  advice.Adviser
	analyses memo.Map[analysisKey, analysis]
	// validators holds the last of each cluster, and verdicts what those have said.
	validators map[string]*validate.Validator
	verdicts   memo.Results[verdictKey, workspace.Verdicts]
	// graphs holds the last of each cluster.
	graphs map[string]*needs.Graph
}

func newShared() *shared {
	return &shared{validators: map[string]*validate.Validator{}, graphs: map[string]*needs.Graph{}}
}

// analysisKey is the same for two Targets that are one result.
type analysisKey struct {
	rendering *gitops.Rendering
	target    *workspace.Target
}

func keyOf(target *workspace.Target) analysisKey {
	if target.Unit != nil {
		return analysisKey{rendering: target.Unit.Rendering}
	}
	return analysisKey{target: target}
}

type verdictKey struct {
	analysisKey
	validator *validate.Validator
}

// validatorLike returns the last Validator of a cluster if that is like a new one, so that its verdicts still count.
func (s *shared) validatorLike(cluster string, validator *validate.Validator) *validate.Validator {
	if last := s.validators[cluster]; last != nil && last.IsLike(validator) {
		return last
	}
	s.validators[cluster] = validator
	return validator
}

// analysis is what the analyzers for a build have found.
type analysis struct {
	findings []diag.Diagnostic
	usage    []advice.Usage
}

// checkCluster takes the cluster as it was too, or nil.
func (r *run) checkCluster(ctx context.Context, view, before *View, common *shared) {
	validator, err := view.Cluster.Validator()
	if err != nil {
		validator = view.Cluster.ValidatorFrom(r.validator)
	}
	for _, release := range view.Cluster.Unseen {
		r.unseen = append(r.unseen, release.Name)
	}
	r.keep(view)
	pass := &ClusterPass{Context: ctx, View: view, Validator: common.validatorLike(view.Cluster.Name, validator)}
	if r.change != nil {
		pass.Change = &ChangePass{Change: r.change, Own: Sides{Before: func() *View { return before }, After: func() *View { return view }}}
	}
	view.earlier = common.graphs[view.Cluster.Name]
	r.add(r.analyse(pass, common))
}

// findFolders returns those to check: all that no other includes, and no unit.
func (r *run) findFolders(ctx context.Context) ([]string, error) {
	found, err := r.evaluation.Search(ctx)
	r.unreadable = found.Unreadable
	return r.evaluation.Tops(ctx, found.Dirs), err
}

func (r *run) checkFolders(ctx context.Context, dirs []string, common *shared) {
	all := make([][]analysed, len(dirs))
	views := make([]*View, len(dirs))
	sides := r.sidesOfFolders(ctx, dirs)
	parallel.Each(len(dirs), func(i int) {
		pass := &ClusterPass{Context: ctx, View: ViewOfFolder(ctx, r.evaluation, dirs[i]), Validator: r.validator}
		if r.keepsViews {
			views[i] = pass.View
		}
		if r.change != nil {
			pass.Change = &ChangePass{Change: r.change, Own: sides[i], Folders: sides}
		}
		all[i] = r.analyse(pass, common)
	})
	r.keep(views...)
	r.add(slices.Concat(all...))
}

func (r *run) keep(views ...*View) {
	if r.keepsViews {
		r.views = append(r.views, views...)
	}
}

// analysed is an outcome, with what the analyzers for the repository need of it.
type analysed struct {
	outcome
	usage []advice.Usage
}

func (r *run) add(all []analysed) {
	for _, each := range all {
		r.outcomes = append(r.outcomes, each.outcome)
		if each.inputs != nil {
			r.reads = append(r.reads, each.inputs)
		}
		for _, usage := range each.usage {
			r.tally.Add(each.name, usage)
		}
		if each.state != workspace.StateRendered {
			r.tally.AddFailed(each.inputs)
		}
	}
}

// analyse runs the analyzers for builds and for clusters.
func (r *run) analyse(pass *ClusterPass, common *shared) []analysed {
	all := make([]analysed, len(pass.Targets))
	pass.common = common
	pass.analysed = all
	pass.found = make([][]diag.Diagnostic, len(all))
	pass.skipped = make([]validate.Skipped, len(all))
	pass.auditor = sync.OnceValue(pass.newAuditor)

	// One Target gets all its analyzers in a row, while its objects are in the processor's cache.
	parallel.Each(len(all), func(i int) { r.analyseTarget(pass, i) })
	for _, analyzer := range r.analyzers {
		if analyzer.Cluster == nil {
			continue
		}
		pass.Add(0, guard(pass.Targets[0].Name, func() { analyzer.Cluster(pass) })...)
		for i := range all {
			pass.collect(analyzer, i)
		}
	}

	for i := range all {
		all[i].skipped = pass.skipped[i]
		if slices.ContainsFunc(all[i].findings, func(d diag.Diagnostic) bool { return d.Line > 0 }) {
			all[i].subjects = pass.Targets[i].Subjects()
		}
	}
	return all
}

func (r *run) analyseTarget(pass *ClusterPass, i int) {
	target := pass.Targets[i]
	found := pass.common.analyses.Get(keyOf(target), func() (analysis, bool) {
		return r.analyseBuild(pass.Context, target, pass.common), pass.Context.Err() == nil
	})
	own := &pass.analysed[i]
	own.outcome = outcome{kind: target.Kind, name: target.Name, state: target.State, inputs: target.Inputs}
	own.findings = slices.Clone(found.findings)
	own.usage = found.usage

	for _, analyzer := range r.analyzers {
		if analyzer.InCluster != nil {
			pass.Add(i, guard(target.Name, func() { analyzer.InCluster(pass, i) })...)
			pass.collect(analyzer, i)
		}
	}
}

// collect moves what an analyzer has found in the Target with an index to its outcome.
func (p *ClusterPass) collect(analyzer Analyzer, i int) {
	p.analysed[i].findings = append(p.analysed[i].findings, analyzer.coded(p.found[i])...)
	p.found[i] = nil
}

func (r *run) analyseBuild(ctx context.Context, target *workspace.Target, common *shared) (result analysis) {
	_, end := target.Begin(ctx, "checking")
	defer end()
	pass := &BuildPass{Options: r.Options, Context: ctx, Target: target, Report: target.NewReport()}
	pass.builds = sync.OnceValue(func() []*advice.Build { return r.buildsOf(target, pass.Report, common) })
	for _, analyzer := range r.analyzers {
		if analyzer.Build != nil {
			pass.found = nil
			pass.Add(guard(target.Name, func() { analyzer.Build(pass) })...)
			result.findings = append(result.findings, analyzer.coded(pass.found)...)
		}
	}
	result.findings = append(result.findings, target.Resolve(pass.Report, nil)...)
	_ = guard(target.Name, func() { // A bug here has been reported above.
		for _, build := range pass.builds() {
			result.usage = append(result.usage, build.Usage())
		}
	})
	return result
}

// buildsOf gives advice the objects that are finally applied, with all the kustomizations that went into them.
// Of an entry, most objects are applied by units, so there it gets the builds as they are.
func (r *run) buildsOf(target *workspace.Target, report *diag.Reporter, common *shared) (builds []*advice.Build) {
	if target.State != workspace.StateRendered {
		return nil
	}
	add := func(objects *resmap.ResMap, from ...build.Result) {
		builds = append(builds, common.adviser.Examine(objects, from, r.evaluation.Texts(), report))
	}
	if target.Kind != workspace.Entry {
		add(target.Objects, target.Builds...)
		return builds
	}
	for _, built := range target.Builds {
		add(built.Objects, built)
	}
	return builds
}

func (r *run) checkRepository(ctx context.Context) {
	var whole outcome
	for _, analyzer := range r.analyzers {
		if analyzer.Repository != nil {
			pass := &RepositoryPass{Context: ctx, Evaluation: r.evaluation, run: r}
			pass.Add(guard("the repository", func() { analyzer.Repository(pass) })...)
			whole.findings = append(whole.findings, analyzer.coded(pass.found)...)
		}
	}
	r.outcomes = append(r.outcomes, whole)
}

// guard returns an error as a finding if an analyzer panics, so that the others still run.
func guard(name string, analyse func()) []diag.Diagnostic {
	return diag.Of(parallel.Guard("checking "+name, func() error {
		analyse()
		return nil
	}))
}

func (a Analyzer) coded(findings []diag.Diagnostic) []diag.Diagnostic {
	for i := range findings {
		findings[i].Code = cmp.Or(findings[i].Code, a.Code)
	}
	return findings
}

func (r *run) hasFindings() bool {
	return slices.ContainsFunc(r.outcomes, func(o outcome) bool { return len(o.findings) > 0 })
}

// addGuesses widens the inputs of the units just checked to what those that are not rendered might read.
func (r *run) addGuesses(ctx context.Context, cluster *workspace.Rendered) {
	first := len(r.outcomes) - len(cluster.Units) - 1
	for i, unit := range cluster.Units {
		if unit.State != workspace.StateRendered {
			r.outcomes[first+i].inputs = &reads.Log{Includes: []*reads.Log{unit.Inputs, cluster.Guess(ctx, unit).Log}}
		}
	}
}
