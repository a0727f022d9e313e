package gitops

import (
	"slices"
)

// Postpone reports whether slow work is to be left undone, as the unit is not
// Wanted. The key stands for all that the work depends on. The work must not be
// able to make units, and the controller goes on as if it had made no objects.
func (r *Run) Postpone(key string) bool {
	if wanted := r.renderer.Wanted; wanted == nil || wanted(r.Id) {
		return false
	}
	r.unit.postponed = append(r.unit.postponed, key)
	return true
}

// IsWhole reports whether no work of the unit has been postponed so far.
func (r *Run) IsWhole() bool { return r.unit.IsWhole() }

// IsWhole reports whether no work of u was postponed. That is true of a nil Unit.
func (u *Unit) IsWhole() bool { return u == nil || u.postponed == nil }

// AskedAlike reports whether two renderings of a unit had the same spec, and found the same in the cluster.
func AskedAlike(a, b *Unit) bool {
	return sameSpec(a.Definition, b.Definition) && allAlike(a.Consulted(), b.Consulted())
}

// PostponedAlike reports whether the work that two renderings left undone would add the same objects to both. Either may be nil.
func PostponedAlike(a, b *Unit) bool {
	return a != nil && b != nil && a.Err == nil && b.Err == nil && slices.Equal(a.postponed, b.postponed) && AskedAlike(a, b)
}
