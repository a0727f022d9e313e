package check

import (
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/workspace"
)

// applying finds what the way in which a unit applies its objects refuses, or silently drops.
func applying(p *ClusterPass) {
	if p.Cluster == nil {
		return
	}
	var before *workspace.Rendered
	if p.Change != nil && p.Change.Own.Before() != nil {
		before = p.Change.Own.Before().Cluster
	}
	auditor := p.Cluster.Auditor(before, p.Validator)
	parallel.Each(len(p.Targets), func(i int) {
		target := p.Targets[i]
		if target.Unit == nil {
			return
		}
		_, end := target.Begin(p.Context, "checking")
		defer end()
		report := target.NewReport()
		auditor.Audit(target.Unit, report)
		p.Add(i, target.Resolve(report, report.Overspent())...)
	})
}
