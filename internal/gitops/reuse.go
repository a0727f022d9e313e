package gitops

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/resource"
)

// A Rendering is a function of three things: the unit's definition, the files that
// it read, and the answers that it got from the cluster. A Result keeps those of
// all rounds, so a later rendering takes the same steps and repeats none of the work.

// reusable returns a Rendering of Options.Previous that has the same inputs as a new one would, or nil.
func (r *renderer) reusable(u *Unit, cluster *cluster) *Rendering {
	if r.Previous == nil {
		return nil
	}
	for _, earlier := range r.Previous.renderings[u.Id] {
		isAnsweredOtherwise := func(l lookup) bool { return l.differsIn(cluster, identical) }
		if identical(earlier.definition, u.Definition) && !r.Changes.Reach(earlier.Reads) &&
			!slices.ContainsFunc(earlier.lookups, isAnsweredOtherwise) {
			return earlier
		}
	}
	return nil
}

// IsReached reports whether some changes reach what any unit has read, in any round.
func (r *Result) IsReached(changes *reads.Changes) bool {
	for _, renderings := range r.renderings {
		if slices.ContainsFunc(renderings, func(each *Rendering) bool { return changes.Reach(each.Reads) }) {
			return true
		}
	}
	return false
}

// identical compares places too, since a Rendering has them in its objects and its messages.
func identical(a, b *resource.Resource) bool { return a == b || identicalNodes(a.Node(), b.Node()) }

func identicalNodes(a, b *yaml.Node) bool {
	if a == b {
		return true
	}
	samePlace := a.Line == b.Line && a.Column == b.Column
	sameValue := a.Kind == b.Kind && a.Tag == b.Tag && a.Style == b.Style && a.Value == b.Value
	return samePlace && sameValue && slices.EqualFunc(a.Content, b.Content, identicalNodes)
}

// SameInputs reports whether two Renderings had equal specs and got equal answers from the cluster, wherever those were written.
func SameInputs(a, b *Rendering) bool {
	if a.definition == nil || b.definition == nil {
		return a == b
	}
	return sameSpec(a.definition, b.definition) && slices.EqualFunc(a.Consulted(), b.Consulted(), equal)
}
