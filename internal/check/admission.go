package check

import (
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/workspace"
)

// admission runs on a whole cluster, since one unit may bring the policy, or the Namespace, for the objects of another.
func admission(p *ClusterPass) {
	parallel.Each(len(p.Targets), func(i int) {
		if p.Targets[i].State != workspace.StateRendered {
			return
		}
		findings, err := p.Targets[i].Admit(p.Context, p.Cluster, p.Validator)
		p.Add(i, findings...)
		p.Add(i, diag.Of(err)...)
	})
}
