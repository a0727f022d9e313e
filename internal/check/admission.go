package check

import (
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
)

// admission needs the cluster, since one unit may bring the policy, or the Namespace, for the objects of another.
func admission(p *ClusterPass, i int) {
	if p.Targets[i].State != workspace.StateRendered {
		return
	}
	findings, err := p.Targets[i].Admit(p.Context, p.Cluster, p.Validator)
	p.Add(i, findings...)
	p.Add(i, diag.Of(err)...)
}
