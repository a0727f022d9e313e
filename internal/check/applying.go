package check

import (
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/workspace"
)

// applying finds what the way in which a unit applies its objects refuses, or silently drops.
func applying(p *ClusterPass, i int) {
	target := p.Targets[i]
	if target.Unit == nil {
		return
	}
	auditor := p.auditor()
	_, end := target.Begin(p.Context, "checking")
	defer end()
	report := target.NewReport()
	auditor.Audit(target.Unit, report)
	p.Add(i, target.Resolve(report, report.Overspent())...)
}

func (p *ClusterPass) newAuditor() *gitops.Auditor {
	var before *workspace.Rendered
	if p.Change != nil && p.Change.Own.Before() != nil {
		before = p.Change.Own.Before().Cluster
	}
	return p.Cluster.Auditor(before, p.Validator)
}
