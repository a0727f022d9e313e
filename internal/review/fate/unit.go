package fate

import (
	"cmp"

	"github.com/kply/kply/internal/gitops"
)

// unit is what happens to one unit as a whole.
type unit struct {
	*Change
	// old or now is nil at a time that lacks the unit.
	old, now *holder
	gitops.Transition

	// definition is what becomes of the unit's own object, and definer the unit that had it.
	definition removal
	definer    *unit
	// held holds if nothing of the change reaches the unit's objects.
	held gitops.Reason
	// unnoticed holds if at least the edits of its files do not.
	unnoticed gitops.Reason
}

func (c *Change) unit(id gitops.Id) *unit {
	if u := c.units[id]; u != nil {
		return u
	}
	u := &unit{Change: c, old: c.before.units[id], now: c.after.units[id]}
	// It is entered first, since a unit may define itself.
	c.units[id] = u
	switch {
	case u.old != nil:
		u.followDefinition()
	case u.now != nil:
		u.held = u.now.policy.Suspended
	}
	if u.old != nil && u.now != nil {
		u.compareStates()
	}
	return u
}

// followDefinition finds out whether the unit's own object is deleted, be it only for a moment.
func (u *unit) followDefinition() {
	definer := u.old.Unit.Definer()
	if definer == nil || definer == u.old.Unit {
		u.definition.isDeleted = u.now == nil
		return
	}
	u.definer = u.unit(definer.Id)
	isSameText := u.definer.now != nil && u.definer.now.SameAs(u.definer.old.Target)
	if isSameText && !u.definer.affectsUnchanged() {
		return
	}
	// A definer that has failed has no objects.
	if applied := u.definer.old.applied(u.old.Unit.Definition); applied != nil {
		u.definition = u.definer.removalOf(applied)
	}
}

func (u *unit) compareStates() {
	if u.old.policy.Suspended.Holds() {
		u.held = u.now.policy.Suspended
	}
	isReached := u.change.Changes.Reach(u.old.Inputs)
	if undelivered := u.undelivered(); undelivered.Holds() {
		if !isReached {
			u.held = cmp.Or(u.held, undelivered)
		}
		return
	}
	if u.held.Holds() {
		return
	}

	u.Transition = u.old.Unit.TransitionTo(u.now.Unit)
	if u.definer != nil {
		u.Leaves = cmp.Or(u.Leaves, u.definer.Leaves)
	}
	if isReached && !u.old.Documents.Equal(u.now.Documents) {
		u.unnoticed = u.IgnoresFiles
	}
	if gitops.SameInputs(u.old.Unit.Rendering, u.now.Unit.Rendering) {
		u.held = u.unnoticed
	}
}

// undelivered holds if the cluster keeps the old definition.
func (u *unit) undelivered() gitops.Reason {
	if u.definer == nil || u.definer.now == nil || u.definer.now.SameAs(u.definer.old.Target) || u.definition.isDeleted {
		return gitops.Reason{}
	}
	delivered := u.definer.now.applied(u.now.Unit.Definition)
	if delivered == nil {
		return gitops.Reason{}
	}
	return cmp.Or(u.definer.held, delivered.NotApplied, delivered.NotUpdated)
}

// affectsUnchanged reports whether something happens even to those of its objects that do not change.
func (u *unit) affectsUnchanged() bool {
	return u.definition.isDeleted || u.Reinstalls.Holds() || u.Leaves.Holds()
}

// waitsFor reports whether the old definition makes the unit wait for another, however indirectly.
func (u *unit) waitsFor(wanted gitops.Id) bool {
	seen := map[gitops.Id]bool{}
	for queue := []*holder{u.old}; len(queue) > 0; queue = queue[1:] {
		for _, id := range u.before.cluster.Describe(queue[0].Target).WaitsFor {
			id.Namespace = cmp.Or(id.Namespace, queue[0].Unit.Namespace)
			if next := u.before.units[id]; next != nil && !seen[id] {
				queue = append(queue, next)
			}
			seen[id] = true
		}
	}
	return seen[wanted]
}

// isDeletedBy reports whether another unit, which stays, starts the deletion that takes this one.
func (u *unit) isDeletedBy(id gitops.Id) bool {
	for range len(u.units) {
		u = u.definer
		if u == nil {
			return false
		}
		if !u.definition.isDeleted {
			return u.old.Unit.Id == id
		}
	}
	return false
}
