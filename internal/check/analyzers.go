package check

import (
	"context"

	"github.com/kply/kply/internal/check/advice"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
)

// Analyzer finds one kind of mistake. It has one of the four functions, and reports through the pass that it gets.
type Analyzer struct {
	// Code is that of the errors which it finds without one.
	Code diag.Code

	// Build is run on each folder, unit and entry, as it is finally applied. What it finds must follow
	// from that Target alone: a Target that has not changed is not analysed again.
	Build func(*BuildPass)
	// InCluster is run on each Target of a cluster, by its index, and may look at the others.
	InCluster func(*ClusterPass, int)
	// Cluster is run after those on each cluster, and on each folder as a cluster of one Target.
	Cluster func(*ClusterPass)
	// Repository is run once, after all the others.
	Repository func(*RepositoryPass)
}

func analyzers() []Analyzer {
	return []Analyzer{
		{Build: rendering, Code: diag.BuildFailed},
		{Build: advise(advice.Settings)},
		{Build: advise(advice.StaleReferences)},
		{Build: advise(advice.Edits)},
		{Build: advise(advice.Copies)},
		{Build: advise(advice.Selectors)},
		{Build: advise(advice.Upgrades)},
		{Build: advise(advice.Usefulness)},
		{Build: unreadValues},
		{InCluster: validation, Code: diag.BuildFailed},
		{InCluster: applying, Code: diag.BuildFailed},
		{InCluster: admission, Code: diag.BuildFailed},
		{InCluster: reading, Code: diag.BuildFailed},
		{Cluster: references, Code: diag.BuildFailed},
		{Repository: unsearchedFolders, Code: diag.BuildFailed},
		{Repository: unusedPatches},
		{Repository: unreadManifests},
		{Repository: strayUnits},
	}
}

// BuildPass is the work on one Target.
type BuildPass struct {
	Options
	Context context.Context
	Target  *workspace.Target
	// Report takes warnings, and Add findings that are resolved already.
	Report *diag.Reporter

	found []diag.Diagnostic
	// builds holds the Target's builds as advice sees them, once they are asked for.
	builds func() []*advice.Build
}

// Add reports findings.
func (p *BuildPass) Add(findings ...diag.Diagnostic) { p.found = append(p.found, findings...) }

// ClusterPass is the work on all that one cluster gets.
type ClusterPass struct {
	Context context.Context
	*View
	Validator *validate.Validator
	// Change is nil unless this is the later side of one.
	Change *ChangePass

	common   *shared
	analysed []analysed
	found    [][]diag.Diagnostic
	skipped  []validate.Skipped
	auditor  func() *gitops.Auditor
}

// Add reports findings of the Target with an index. Calls for different Targets may be made at once.
func (p *ClusterPass) Add(target int, findings ...diag.Diagnostic) {
	p.found[target] = append(p.found[target], findings...)
}

// Found returns what the analyzers before this one have found in the Target with an index.
func (p *ClusterPass) Found(target int) []diag.Diagnostic { return p.analysed[target].findings }

// RepositoryPass is the work on what no single cluster or folder shows.
type RepositoryPass struct {
	Context    context.Context
	Evaluation *workspace.Evaluation

	run   *run
	found []diag.Diagnostic
}

// Add reports findings.
func (p *RepositoryPass) Add(findings ...diag.Diagnostic) { p.found = append(p.found, findings...) }

// rendering reports what was met while a Target was built or rendered.
func rendering(p *BuildPass) {
	for _, d := range p.Target.Diagnostics() {
		if diag.IsError(d) && p.Target.OnlyLacks() {
			d.Code = diag.MissingInput
			d.Message = "not checked: " + d.Message
			if p.AllowPartial {
				d.Severity = diag.SeverityNote
			}
		}
		p.Add(d)
	}
}

func advise(rule func(*advice.Build)) func(*BuildPass) {
	return func(p *BuildPass) {
		for _, build := range p.builds() {
			rule(build)
		}
	}
}

// validation needs the cluster, since one unit may bring the CRD for the objects of another.
func validation(p *ClusterPass, i int) {
	target := p.Targets[i]
	if target.State != workspace.StateRendered {
		return
	}
	verdicts, err := p.common.verdicts.Get(p.Context, verdictKey{keyOf(target), p.Validator}, func() (workspace.Verdicts, error) {
		return target.Validate(p.Context, p.Validator)
	})
	if p.Cluster == nil && p.evaluation.HasFluxClusters() {
		doubtMissingFields(verdicts.Findings)
	}
	p.Add(i, verdicts.Findings...)
	p.Add(i, diag.Of(err)...)
	p.skipped[i] = verdicts.Skipped
}

// doubtMissingFields turns the errors about missing fields into notes, for a folder that no unit deploys yet.
// Teams leave fields such as interval to the patches of the unit.
func doubtMissingFields(findings []diag.Diagnostic) {
	for i, d := range findings {
		if validate.IsMissingField(d) {
			findings[i].Severity = diag.SeverityNote
			findings[i].Hint = "no cluster deploys this folder: add the field, unless the Kustomization that will has a patch for it"
		}
	}
}

func unsearchedFolders(p *RepositoryPass) {
	for _, folder := range p.run.unreadable {
		p.Add(diag.Of(folder)...)
	}
}

func unusedPatches(p *RepositoryPass) { p.Add(p.run.tally.Findings(p.Evaluation.Scope.Searches)...) }

func unreadManifests(p *RepositoryPass) {
	e := p.Evaluation
	load := func(dir string) *reads.Log { return e.Load(p.Context, dir).Log }
	p.Add(advice.UnreadManifests(p.Context, e.Files, load, p.run.reads, e.Scope.Searches)...)
}

func strayUnits(p *RepositoryPass) { p.Add(p.Evaluation.NoteStrays(p.Context)...) }
