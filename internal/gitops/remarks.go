package gitops

import (
	"cmp"
	"context"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// warnSharedObjects warns of each object that two units give one cluster.
func (r *renderer) warnSharedObjects() {
	type target struct {
		destination string
		identity
	}
	type owner struct {
		unit   *Unit
		object *resource.Resource
	}
	owners := map[target]owner{}
	for _, u := range r.Units {
		for _, object := range u.Resources() {
			id := object.Id()
			key := target{u.Destination, identityIn(cmp.Or(id.Namespace, u.Output.Namespace), object)}
			if u.ClusterScoped[objectid.Ref{APIVersion: id.APIVersion, Kind: id.Kind}] {
				key.namespace = ""
			}
			if first, taken := owners[key]; !taken {
				owners[key] = owner{u, object}
			} else if first.unit != u && object.Named() {
				secret.WithholdId(object.Node(), r.Report)
				r.Report.Warn(diag.SharedObject, placeOf(object), "%s belongs to %s and to %s", id, first.unit.Shown(), u.Shown()).
					Also(first.unit.At(), "the first unit is defined here").Also(u.At(), "the second unit is defined here")
			}
		}
	}
}

// noteUnrendered says once for each remark of the controllers how many objects it is true of.
func (r *renderer) noteUnrendered() {
	var remarks []string
	first, seen, counts := map[string]*resource.Resource{}, map[resource.ResId]bool{}, map[string]int{}
	collect := func(objects []*resource.Resource) {
		for _, object := range objects {
			remark := r.remark(object)
			if remark == "" || seen[object.Id()] {
				continue
			}
			seen[object.Id()] = true
			if counts[remark]++; counts[remark] == 1 {
				first[remark], remarks = object, append(remarks, remark)
			}
		}
	}
	for _, u := range r.Units {
		collect(u.Resources())
	}
	collect(r.entries)
	for _, remark := range remarks {
		object := first[remark]
		secret.WithholdId(object.Node(), r.Report)
		if others := counts[remark] - 1; others > 0 {
			r.Report.Warn(diag.NotRendered, placeOf(object), "%s and %d more", object.Id(), others).Hint(remark)
		} else {
			r.Report.Warn(diag.NotRendered, placeOf(object), "%s", object.Id()).Hint(remark)
		}
	}
}

func (r *renderer) remark(object *resource.Resource) (remark string) {
	for _, c := range r.Controllers {
		remark = cmp.Or(remark, c.Remark(object))
	}
	return remark
}

// findSkipped finds out what the claimed objects with a remark would read, so that a change to that does not pass for none.
func (r *renderer) findSkipped(ctx context.Context) {
	seen := map[Id]bool{}
	for _, object := range r.Objects() {
		for _, c := range r.Controllers {
			if id, ok := c.Claim(object); ok && c.Remark(object) != "" && !seen[id] {
				seen[id], r.Skipped = true, append(r.Skipped, &Unit{Id: id, Definition: object, controller: c})
			}
		}
	}
	if r.Skipped == nil {
		return
	}
	cluster := r.newCluster()
	for _, u := range r.Skipped {
		u.reset(nil)
		r.render(ctx, u, cluster)
		u.Output, u.Err = Output{}, Lackf(u.At(), "the change reaches files that it reads").Hint(r.remark(u.Definition))
	}
}
