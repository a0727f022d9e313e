// Package fate tells what Flux or Argo CD will really do about a change: which objects
// are deleted, made anew or kept, and which edits never arrive.
//
// It asks the controllers for each unit's Policy and each object's Handling, and follows
// a deletion down the tree of units. A protection counts only if the old side has it: a
// unit may act on a commit before its parent has delivered its new definition.
package fate

import (
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace"
)

// Change is one cluster at two times. It is not safe for concurrent use.
type Change struct {
	change        *workspace.Change
	before, after *side
	units         map[gitops.Id]*unit
}

// New takes nil for a time that lacks the cluster.
func New(change *workspace.Change, before, after *workspace.Rendered) *Change {
	return &Change{change: change, before: newSide(before), after: newSide(after), units: map[gitops.Id]*unit{}}
}

// OfUnit returns the Judge of a unit's objects.
func (c *Change) OfUnit(id gitops.Id) diff.Judge { return c.unit(id).judge() }

// OfEntry returns the Judge of the objects that no unit renders. Whoever applies those is taken to prune them too.
func (c *Change) OfEntry(before, after *workspace.Target) diff.Judge {
	entry := &unit{Change: c, old: c.before.holderOf(before), now: c.after.holderOf(after)}
	return entry.judge()
}

// Unnoticed holds if the change edits files of a unit, and its controller does not notice.
func (c *Change) Unnoticed(id gitops.Id) gitops.Reason { return c.unit(id).unnoticed }

func (c *Change) locate(at source.Pos) source.Location { return c.change.After.Texts().Locate(at) }
