package resource

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
)

// ActionReference is the Action of the Step that makes references follow renames.
const ActionReference = "name reference"

// Step is one act of a build, such as a patch.
type Step struct {
	// Action is the key of the kustomization that asked for it, or a name for
	// what a build does unasked.
	Action string
	// At is the entry that asked for it.
	At source.Pos
	// From is where its value came from, if from another object.
	From source.Pos
	// Patch is the document or the list of operations, if it is a patch.
	Patch *yaml.Node
}

// Revision is an object as one Step left it. Revisions share the nodes that the
// Step did not touch. Node is nil if the Step removed the object.
type Revision struct {
	Step Step
	Node *yaml.Node

	before *Revision
}

// Traced returns r with its present state added to its Revisions.
func (r *Resource) Traced(step Step) *Resource {
	if r.trail != nil && r.trail.Node == r.root {
		return r
	}
	traced := *r
	traced.trail = &Revision{Step: step, Node: r.root, before: r.trail}
	return &traced
}

// Removed returns r with a last Revision that records its removal.
func (r *Resource) Removed(step Step) *Resource {
	removed := *r
	removed.trail = &Revision{Step: step, before: r.trail}
	return &removed
}

// Revisions returns the states that Traced recorded, oldest first.
func (r *Resource) Revisions() []Revision {
	revisions := r.OutlinedRevisions()
	for i := range revisions {
		revisions[i].Node = r.extra.rest.Whole(revisions[i].Node)
	}
	return revisions
}

// OutlinedRevisions is to Revisions what Outline is to Node.
func (r *Resource) OutlinedRevisions() []Revision {
	count := 0
	for revision := r.trail; revision != nil; revision = revision.before {
		count++
	}
	revisions := slices.Grow([]Revision(nil), count)
	for revision := r.trail; revision != nil; revision = revision.before {
		revisions = append(revisions, Revision{Step: revision.Step, Node: revision.Node})
	}
	slices.Reverse(revisions)
	return revisions
}
