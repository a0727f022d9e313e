package gitops

import (
	"slices"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Result is a cluster that has settled.
type Result struct {
	// Units holds each unit after the one that defines it, and siblings by their ids.
	Units []*Unit
	// Unseen holds the releases whose charts are not at hand. They count as ordinary objects, and are all lacking.
	Unseen []*Unit
	// Checkout is the folder that stands for the cluster's own repository.
	Checkout string
	// Report holds the warnings about the entries, and about the units as a whole.
	Report *diag.Reporter
	// Reads says what was read for the entries.
	Reads *reads.Log
	// Builds holds, under Trace, the builds of the entries.
	Builds []build.Result

	// HasRivals means that two units define one unit in different ways, as the roots of two clusters may.
	HasRivals bool

	given, entries []*resource.Resource
	// renderings holds those of all rounds.
	renderings map[Id][]*Rendering

	builtIn *builtInScopes
	// These are filled on first use, once the cluster has settled.
	crds    func() *crd.Index
	scopes  memo.Map[groupKind, Scope]
	applied memo.Map[*Unit, []Applied]
}

// Objects returns all that is given, all that the units render for any cluster, and the objects of the entries.
func (r *Result) Objects() []*resource.Resource {
	all := make([]*resource.Resource, 0, r.countObjects())
	all = append(all, r.given...)
	for _, u := range r.Units {
		all = append(all, u.Resources()...)
	}
	return append(all, r.entries...)
}

func (r *Result) countObjects() int {
	count := len(r.given) + len(r.entries)
	for _, u := range r.Units {
		count += len(u.Resources())
	}
	return count
}

// Initial returns all that is given, and the objects of the entries.
func (r *Result) Initial() []*resource.Resource { return slices.Concat(r.given, r.entries) }

// Unowned returns, traced, the objects of the entries that no unit renders, here or in other Results.
// The cluster gets them all the same, from whoever applies the entries.
func (r *Result) Unowned(rep *diag.Reporter, others ...*Result) *resmap.ResMap {
	isUnowned := make(map[identity]bool, len(r.entries))
	for _, object := range r.entries {
		isUnowned[identityIn(object.Id().Namespace, object)] = true
	}
	units := r.Units
	for _, other := range others {
		units = slices.Concat(units, other.Units)
	}
	for _, u := range units {
		for _, object := range u.Resources() {
			// A unit may supply the namespace that the entry leaves out.
			delete(isUnowned, identityIn(object.Id().Namespace, object))
			delete(isUnowned, identityIn("", object))
		}
	}
	unowned := resmap.New(resmap.Context{Report: rep, Trace: true})
	for _, object := range r.entries {
		if isUnowned[identityIn(object.Id().Namespace, object)] {
			_ = unowned.Append(resource.Step{Action: "resources", At: PlaceOf(object)}, object) // Of two with one id, the first counts.
		}
	}
	return unowned
}
