package gitops

import (
	"cmp"
	"fmt"

	"github.com/kply/kply/internal/support/diag"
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
	owners := make(map[target]owner, r.countObjects())
	for _, u := range r.Units {
		for _, object := range u.Resources() {
			id := object.Id()
			if u.ChartCRDs[id] {
				continue // No release owns it.
			}
			key := target{u.Destination, identityIn(cmp.Or(id.Namespace, u.DefaultNamespace), object)}
			if u.DefaultNamespace != "" && r.ScopeOf(id.Ref()) == ClusterScoped {
				key.namespace = ""
			}
			if first, taken := owners[key]; !taken {
				owners[key] = owner{u, object}
			} else if first.unit != u && object.Named() {
				secret.WithholdId(object.Node(), r.Report)
				r.Report.Warn(diag.SharedObject, PlaceOf(object), "%s belongs to %s and to %s", id, first.unit.Shown(), u.Shown()).
					Also(first.unit.At(), "the first unit is defined here").Also(u.At(), "the second unit is defined here")
			}
		}
	}
}

// warnMisspeltKinds warns of the objects that would be units, but for a typo. The API server refuses them.
func (r *renderer) warnMisspeltKinds() {
	for _, object := range r.Objects() {
		if hint := r.misspeltKind(object); hint != "" {
			secret.WithholdId(object.Node(), r.Report)
			r.Report.Warn(diag.MisspeltUnit, PlaceOf(object), "%s", object.Id()).Hint(hint)
		}
	}
}

// misspeltKind returns a hint if an object has a unit's group and nearly its kind, or the other way round.
func (r *renderer) misspeltKind(object *resource.Resource) string {
	if _, isUnit := r.Controllers.Claim(object); isUnit {
		return ""
	}
	id := object.Id()
	group := id.Group()
	for _, kind := range r.Controllers.Kinds() {
		switch {
		case group == kind.Group && id.Kind != kind.Name:
			if diag.Nearest(id.Kind, []string{kind.Name}) != "" {
				return fmt.Sprintf("did you mean the kind %s?", kind.Name)
			}
		case id.Kind == kind.Name && group != kind.Group:
			// Without a version, the group has been taken for one.
			if written := cmp.Or(group, id.APIVersion); diag.Nearest(written, []string{kind.Group}) != "" || written == kind.Group {
				return fmt.Sprintf("did you mean the API group %s, with its version?", kind.Group)
			}
		}
	}
	return ""
}
