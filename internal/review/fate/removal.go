package fate

import (
	"cmp"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/objectid"
)

// removal is whether an object of the old side is deleted. The zero removal is of one that stays with its unit.
type removal struct {
	isDeleted bool
	// isKept means that it stays in the cluster, though its unit lets go of it.
	isKept bool
	// heir is the unit that has the object on the new side, if its own no longer does.
	heir *holder
	// why is zero for plain pruning.
	why gitops.Reason
}

func deleted(why gitops.Reason) removal { return removal{isDeleted: true, why: why} }

func kept(why gitops.Reason) removal { return removal{isKept: true, why: why} }

// removalOf says what the unit does with one of its old objects, and whether another unit comes in time to save it.
func (u *unit) removalOf(old *gitops.Applied) removal {
	r := u.ownRemovalOf(old)
	if !r.isDeleted && !r.isKept || u.now.at(old.Address) != nil {
		return r
	}
	heirs := u.after.ownersOf(old.Address)
	if heirs == nil {
		return r
	}

	r.heir = heirs[0]
	moves := "it moves to " + r.heir.Unit.Shown()
	switch {
	case r.isKept:
		r.why.Text = moves + ", and " + r.why.Text
	case u.old.Unit == nil || u.yieldsTo(r.heir.Unit):
		r = removal{isKept: true, heir: r.heir, why: gitops.Reason{Text: moves + ", which applies it first", At: r.heir.At}}
	case u.old.policy.SparesAdopted && u.old.Unit.Kind == r.heir.Unit.Kind:
		r.why = gitops.Reason{Text: moves + ", which may come too late to save it from pruning", At: r.heir.At}
	default:
		r.why = gitops.Reason{Text: moves + ", and the " + u.old.Unit.Kind + " that had it deletes it all the same", At: r.heir.At}
	}
	return r
}

// yieldsTo reports whether another unit is sure to have taken over an object by the time that this one would delete it.
func (u *unit) yieldsTo(heir *gitops.Unit) bool {
	switch {
	case !u.old.policy.PrunesLast || u.old.Unit.Kind != heir.Kind:
		return false
	case u.definition.isDeleted:
		return u.isDeletedBy(heir.Id)
	}
	return u.waitsFor(heir.Id)
}

func (u *unit) ownRemovalOf(old *gitops.Applied) removal {
	switch {
	case u.definition.isDeleted:
		return u.removalWithUnit(old)
	case u.now == nil && u.definition.isKept:
		return kept(gitops.Reason{Text: "its " + u.old.Unit.Kind + " is kept, and runs on", At: u.definition.why.At})
	case u.now == nil || !u.now.isRendered():
		return removal{}
	case u.Leaves.Holds():
		return kept(u.Leaves)
	case u.Reinstalls.Holds():
		return u.removalByReinstall(old)
	}
	// An object that becomes a hook is no longer among those that the unit wants.
	if now := u.now.at(old.Address); now != nil && (old.IsHook || !now.IsHook) {
		return removal{}
	}
	if why := u.protection(old); why.Holds() {
		return kept(why)
	}
	return deleted(gitops.Reason{})
}

func (u *unit) removalWithUnit(old *gitops.Applied) removal {
	switch why := cmp.Or(u.old.policy.LeavesOrphans, old.OutlivesUnit); {
	case why.Holds() && u.now.at(old.Address) != nil:
		return removal{}
	case why.Holds():
		return kept(why)
	case u.now == nil:
		return deleted(gitops.Reason{})
	}
	return deleted(gitops.Reason{Text: "its " + u.old.Unit.Kind + " is deleted and created anew", At: u.now.At})
}

func (u *unit) removalByReinstall(old *gitops.Applied) removal {
	switch {
	case old.OutlivesUnit.Holds() && u.now.at(old.Address) != nil:
		return removal{}
	case old.OutlivesUnit.Holds():
		return kept(old.OutlivesUnit)
	case u.Strands && old.Scope != gitops.ClusterScoped && old.Object.Id().Namespace == "":
		return kept(gitops.Reason{Text: u.Reinstalls.Text + ", and then misses what names no namespace", At: u.Reinstalls.At})
	}
	return deleted(u.Reinstalls)
}

// protection holds if the unit does not prune an object that leaves it, by its old definition or by its new one.
func (u *unit) protection(old *gitops.Applied) gitops.Reason {
	was, is := u.old.policy, u.now.policy
	switch {
	case u.old.Unit == nil:
		return gitops.Reason{}
	case u.held.Holds():
		return u.held
	case old.Phase == gitops.ChartCRDs:
		return old.NotPruned
	}
	// The object in the cluster has its old marks, under whichever definition.
	before := cmp.Or(old.NotPruned, was.KeepsRemoved)
	after := cmp.Or(is.Handle(old.Object).NotPruned, is.KeepsRemoved)
	if len(u.now.Resources()) == 0 {
		before = cmp.Or(before, was.KeepsLast)
		after = cmp.Or(after, is.KeepsLast)
	}
	if !after.Holds() {
		return gitops.Reason{}
	}
	return before
}

// takenAlong holds if an object that its unit keeps goes with its Namespace, or with the CRD of its kind.
func (c *Change) takenAlong(object gitops.Address) gitops.Reason {
	namespace := gitops.Address{Cluster: object.Cluster, Kind: "Namespace", Name: object.Namespace}
	if at, isDeleted := c.isDeleted(namespace); isDeleted {
		return gitops.Reason{Text: "its Namespace is deleted", At: at}
	}
	for _, plural := range objectid.Plurals(object.Kind) {
		definition := gitops.Address{
			Cluster: object.Cluster,
			Group:   "apiextensions.k8s.io",
			Kind:    "CustomResourceDefinition",
			Name:    plural + "." + object.Group,
		}
		if at, isDeleted := c.isDeleted(definition); isDeleted {
			return gitops.Reason{Text: "the CRD of its kind is deleted", At: at}
		}
	}
	return gitops.Reason{}
}

func (c *Change) isDeleted(address gitops.Address) (source.Pos, bool) {
	for _, owner := range c.before.ownersOf(address) {
		if old := owner.at(address); c.unit(owner.Unit.Id).removalOf(old).isDeleted {
			return gitops.PlaceOf(old.Object), true
		}
	}
	return source.Pos{}, false
}
