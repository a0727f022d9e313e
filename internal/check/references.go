package check

import (
	"slices"
	"sync"

	"github.com/kply/kply/internal/check/needs"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace"
)

// reading reads a Target for references, while the analyzers before it have its objects in the processor's cache.
func reading(p *ClusterPass, i int) {
	if !p.IsBroken() {
		p.reader().Read(i)
	}
}

// references finds what the objects of a cluster need and do not get, or do not get in time.
func references(p *ClusterPass) {
	if p.IsBroken() {
		return
	}
	if p.Cluster != nil {
		p.common.graphs[p.Cluster.Name] = p.Needs()
	}
	reported := map[int]map[source.Location]bool{}
	options := needs.Options{IsReported: func(target int, at source.Location) bool {
		if reported[target] == nil {
			reported[target] = faultyPlaces(p.Found(target))
		}
		return reported[target][at]
	}}
	helmfileReleases := sync.OnceValue(func() map[string]bool { return p.evaluation.HelmfileReleases(p.Context) })
	options.IsInstalledFirst = func(release string) bool { return helmfileReleases()[release] }
	options.Written = func(kind string) []string { return p.evaluation.WrittenNames(p.Context, kind) }
	if p.Change != nil {
		options.Since = &needs.Since{Earlier: p.Change.Own.needsBefore, Reaches: p.Change.reaches, Moves: p.Change.moves}
	}
	for i, report := range p.Needs().Check(options) {
		if report != nil {
			p.Add(i, p.Targets[i].Resolve(report, report.Overspent())...)
		}
	}
}

// faultyPlaces returns the places of the findings, apart from those that only say that kply lacks something.
func faultyPlaces(findings []diag.Diagnostic) map[source.Location]bool {
	places := map[source.Location]bool{}
	for _, d := range findings {
		if d.Severity == diag.SeverityNote || d.Code == diag.MissingInput || d.Column == 0 {
			continue
		}
		places[d.Location] = true
		for _, related := range d.Related {
			places[related.Location] = true
		}
	}
	return places
}

func (s Sides) needsBefore() *needs.Graph {
	if s.Before() == nil || s.Before().IsBroken() {
		return nil
	}
	return s.Before().Needs()
}

func (p *ChangePass) reaches(target *workspace.Target) bool {
	return target.Inputs == nil || p.Changes.Reach(target.Inputs)
}

// moves reports whether the change makes some folder provide a name that it did not provide before.
func (p *ChangePass) moves(name gitops.Address) bool {
	return slices.ContainsFunc(p.Folders, func(folder Sides) bool {
		after := folder.After()
		return p.reaches(after.Targets[0]) &&
			after.Needs().Provides(name) &&
			(folder.needsBefore() == nil || !folder.needsBefore().Provides(name))
	})
}
