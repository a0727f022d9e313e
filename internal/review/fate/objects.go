package fate

import (
	"cmp"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/resource"
)

func (u *unit) judge() diff.Judge {
	return diff.Judge{Fates: u.fates, AffectsUnchanged: u.affectsUnchanged() || u.disturbsUnchanged()}
}

// disturbsUnchanged reports whether applying the unit's changes bears on one of its other objects.
func (u *unit) disturbsUnchanged() bool {
	if u.old == nil || u.now == nil || u.old.Documents.Equal(u.now.Documents) {
		return false
	}
	return slices.ContainsFunc(u.old.Resources(), func(object *resource.Resource) bool {
		if defined := u.before.defined[object.Id()]; defined != nil && !defined.isRendered() {
			return u.unit(defined.Unit.Id).affectsUnchanged()
		}
		old := u.old.applied(object)
		return old.Recreated.Holds() && !old.IsHook
	})
}

func (u *unit) fates(edits []diff.Edit) []diff.Fate {
	fates := make([]diff.Fate, len(edits))
	overlooked := u.overlooked(edits)
	for i, e := range edits {
		switch {
		case overlooked != nil:
			fates[i] = u.spared(diff.NotApplied, overlooked[i])
		case e.Before == nil:
			fates[i] = u.ofAdded(u.now.applied(e.After))
		default:
			fates[i] = u.ofDefinition(e, u.ofOld(e))
		}
	}
	return fates
}

func (c *Change) spared(how diff.Spared, why gitops.Reason) diff.Fate {
	return diff.Fate{Spared: how, Because: why.Text, BecauseSource: c.locate(why.At)}
}

func (c *Change) lost(l loss.Loss, why gitops.Reason) diff.Fate {
	return diff.Fate{Loss: l, Because: why.Text, BecauseSource: c.locate(why.At)}
}

// overlooked returns a reason for each edit if none of them makes the controller act, and otherwise nil.
func (u *unit) overlooked(edits []diff.Edit) (reasons []gitops.Reason) {
	if u.old == nil || u.now == nil || u.now.policy.Ignores == nil || u.affectsUnchanged() {
		return nil
	}
	for _, e := range edits {
		why, _ := u.ignored(e)
		if !why.Holds() {
			return nil
		}
		reasons = append(reasons, why)
	}
	return reasons
}

// ignored holds if the controller overlooks all of an edit. isLeftOut tells that it does even when it applies the object.
func (u *unit) ignored(e diff.Edit) (why gitops.Reason, isLeftOut bool) {
	if u.now.policy.Ignores == nil || e.Before == nil || e.After == nil {
		return why, false
	}
	old, now := u.old.applied(e.Before), u.now.applied(e.After)
	if old.Address != now.Address || old.IsHook != now.IsHook {
		return why, false
	}
	isLeftOut = true
	for _, field := range e.Fields {
		var isFieldLeftOut bool
		why, isFieldLeftOut = u.now.policy.Ignores(*now, field)
		if !why.Holds() {
			return why, false
		}
		isLeftOut = isLeftOut && isFieldLeftOut
	}
	return why, isLeftOut && why.Holds()
}

func (u *unit) ofAdded(now *gitops.Applied) diff.Fate {
	// The tests of a chart are never applied, and nobody expects that.
	if why := cmp.Or(u.held, now.NotApplied); why.Holds() && !now.IsHook {
		return u.spared(diff.NotApplied, why)
	}
	return diff.Fate{}
}

// ofOld is for an object that the old side has.
func (u *unit) ofOld(e diff.Edit) diff.Fate {
	old := u.old.applied(e.Before)
	if old.IsTransient || old.IsHook && old.NotApplied.Holds() {
		return diff.Fate{} // The cluster does not have it.
	}
	r := u.removalOf(old)
	if r.isKept {
		if why := u.takenAlong(old.Address); why.Holds() {
			r = removal{isDeleted: true, heir: r.heir, why: why}
		}
	}

	again := u.now.at(old.Address)
	switch {
	case r.isKept && (e.After == nil || r.heir != nil || u.held.Holds()):
		return u.spared(diff.Kept, r.why)
	case r.isKept:
		if left := loss.OfLeaving(e.Old); left.DataAtStake != "" {
			return u.lost(left, r.why)
		}
		return u.spared(diff.Kept, r.why)
	case r.isDeleted && again != nil && again.IsHook && !old.IsHook:
		return u.ofNewHook(e, again)
	case r.isDeleted && again != nil && e.After != nil:
		return u.lost(loss.OfRecreating(e.Old, e.New), r.why)
	case r.isDeleted && r.heir != nil:
		return u.lost(loss.OfRecreating(e.Old, e.Old), r.why)
	case r.isDeleted && e.After != nil:
		return u.lost(loss.OfReplacing(e.Old), r.why)
	case r.isDeleted:
		return u.lost(loss.OfDeleting(e.Old), r.why)
	case e.After == nil || again != u.now.applied(e.After):
		return diff.Fate{}
	case e.IsUnchanged() && (old.IsHook || !old.Recreated.Holds()):
		return diff.Fate{}
	}
	return u.ofUpdated(e, old, again)
}

// ofNewHook is for an ordinary object that becomes a hook, and is pruned as what it was.
func (u *unit) ofNewHook(e diff.Edit, now *gitops.Applied) diff.Fate {
	if now.NotApplied.Holds() {
		return u.lost(loss.OfDeleting(e.Old), now.NotApplied)
	}
	return u.ofRecreated(e, gitops.Reason{Text: "it becomes a hook", At: gitops.PlaceOf(now.Object)})
}

// ofRecreated raises no alarm for what its author has asked to be made anew, unless data goes with it.
func (u *unit) ofRecreated(e diff.Edit, why gitops.Reason) diff.Fate {
	if l := loss.OfRecreating(e.Old, e.New); l.DataAtStake != "" {
		return u.lost(l, why)
	}
	return diff.Fate{}
}

// ofUpdated is for an object that changes, and keeps its unit and its address.
func (u *unit) ofUpdated(e diff.Edit, old, now *gitops.Applied) diff.Fate {
	if old.IsHook && (now.Recreated.Holds() || now.NotApplied.Holds()) {
		return diff.Fate{}
	}
	if why := cmp.Or(u.held, now.NotApplied, now.NotUpdated); why.Holds() {
		return u.spared(diff.NotApplied, why)
	}
	// The annotations of the old object count too, since that is the one in the cluster.
	if why := now.Recreated; why.Holds() {
		return u.ofRecreated(e, why)
	}
	if why := old.Recreated; why.Holds() && !old.IsHook {
		return u.ofRecreated(e, why)
	}
	if why, isLeftOut := u.ignored(e); isLeftOut {
		return u.spared(diff.NotApplied, why)
	}

	l := loss.OfUpdating(e.Kind, e.Old, e.New)
	switch forced := cmp.Or(now.Forced, old.Forced); {
	case l.Destroys == loss.Immutable && u.leavesOut(now, l.ImmutableFields):
		return diff.Fate{}
	case !forced.Holds():
	case becomesInvalid(e):
		forced.Text += ", and the server refuses the new object"
		return u.lost(loss.OfDeleting(e.Old), forced)
	case l.Destroys == loss.Immutable:
		l.Destroys = loss.Recreated
		return u.lost(l, forced)
	}
	return diff.Fate{Loss: l}
}

// leavesOut reports whether the controller writes none of some fields.
func (u *unit) leavesOut(now *gitops.Applied, fields []string) bool {
	return u.now.policy.Ignores != nil && !slices.ContainsFunc(fields, func(field string) bool {
		path, _ := yamlpath.Parse(field) // It is a plain path.
		_, isLeftOut := u.now.policy.Ignores(*now, path)
		return !isLeftOut
	})
}

// becomesInvalid reports whether the server reads the new object and refuses its values, which force takes for an immutable field.
func becomesInvalid(e diff.Edit) bool {
	old := apiobject.Object{Data: e.Old, Node: e.Before.Node()}
	now := apiobject.Object{Data: e.New, Node: e.After.Node()}
	isValid := func(object apiobject.Object, level validate.Level) bool {
		return validate.Object(object, e.Kind, level) == nil
	}
	return isValid(now, validate.Fields) && !isValid(now, validate.Rules) && isValid(old, validate.Rules)
}

// ofDefinition amends the Fate of an object that defines a unit. Where the unit's own objects are compared,
// they tell what is at stake. Where they are not, the definition has to stand for them.
func (u *unit) ofDefinition(e diff.Edit, fate diff.Fate) diff.Fate {
	defined := u.before.defined[e.Before.Id()]
	if defined == nil {
		return fate
	}
	child := u.unit(defined.Unit.Id)
	fate.DataAtStake = ""
	if defined.isRendered() && (child.now == nil || child.now.isRendered()) {
		return fate
	}

	const unknown = "all that it has deployed, which is not compared"
	switch {
	case fate.Destroys != "" && !defined.policy.LeavesOrphans.Holds():
		fate.DataAtStake = unknown
	case child.Reinstalls.Holds():
		return u.lost(loss.Loss{Destroys: loss.Recreated, DataAtStake: unknown}, child.Reinstalls)
	case child.Leaves.Holds():
		return u.lost(loss.Loss{Destroys: loss.LeftBehind, DataAtStake: unknown}, child.Leaves)
	}
	return fate
}
