package gitops

import (
	"slices"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Objects returns all that is given, all that the units render for any cluster, and the objects of the entries.
func (r Result) Objects() []*resource.Resource {
	all := slices.Clone(r.given)
	for _, u := range r.Units {
		all = append(all, u.Resources()...)
	}
	return append(all, r.entries...)
}

// Unowned returns, traced, the objects of the entries that no unit renders, here or in other
// renderings. The cluster gets them all the same, from whoever applies the entries.
func (r Result) Unowned(rep *diag.Reporter, others ...Result) *resmap.ResMap {
	owned := map[identity]bool{}
	for _, each := range append([]Result{r}, others...) {
		for _, u := range each.Units {
			for _, object := range u.Resources() {
				// A unit may supply the namespace that the entry leaves out.
				for _, namespace := range []string{object.Id().Namespace, ""} {
					owned[identityIn(namespace, object)] = true
				}
			}
		}
	}
	unowned := resmap.New(resmap.Context{Report: rep, Trace: true})
	for _, object := range r.entries {
		if !owned[identityIn(object.Id().Namespace, object)] {
			_ = unowned.Append(resource.Step{Action: "resources", At: placeOf(object)}, object) // Of two with one id, the first counts.
		}
	}
	return unowned
}
