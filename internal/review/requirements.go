package review

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/resource"
)

// A review renders a unit without a source of variables that nothing provides, since many come from outside git.
// Its text may then stay the same, though the change has given it such a source, or taken one away.

// lackSameObjects reports whether two states of a unit were rendered without the same required objects.
func lackSameObjects(before, after *workspace.Target) bool {
	if before == nil || after == nil || before.Unit == nil || after.Unit == nil {
		return true
	}
	return slices.EqualFunc(before.Unit.Absent, after.Unit.Absent, func(a, b gitops.Requirement) bool { return a.Id == b.Id })
}

// withLostRequirement makes a gap of a unit whose required object the change removes.
func (c clusterChange) withLostRequirement(o outcome, before, after *workspace.Target) outcome {
	if before == nil || after == nil || o.gap != nil {
		return o
	}
	for _, required := range after.Unit.Absent {
		isNamesake := func(object *resource.Resource) bool { return object.Id().Name == required.Name }
		isIt := func(object *resource.Resource) bool { return isNamesake(object) && object.Id().Kind == required.Kind }
		if !slices.ContainsFunc(before.Unit.Consulted(), isIt) {
			continue
		}
		// An ExternalSecret, or the like, may have taken its place.
		mayMakeIt := func(object *resource.Resource) bool {
			return isNamesake(object) && object.Id().Group() != "" && strings.HasSuffix(object.Id().Kind, required.Kind)
		}
		problem := diag.Errorf(required.At, "the change removes this %s, and Flux fails the unit without it", required.Kind).
			Hint("keep it, stop naming it here, or mark it optional; if something else now makes it, supply it with --given")
		errs := errorsOf(diag.Failure(after.Resolve(after.NewReport(), problem), nil))
		o.gap = &NotCompared{o.name, "loses an input", errs}
		o.onlyLacks = slices.ContainsFunc(c.after.Objects(), mayMakeIt)
		o.isUnchanged = false
		break
	}
	return o
}
