package resource

// A link is a label or annotation value that stands in several fields of an
// object, so that setting it in one sets it in all. internal/kustomize/link
// tells how that comes about, and which edits count.

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/link"
	"github.com/kply/kply/internal/support/diag"
)

// Links returns the scalars that stand in several of r's fields at once.
func (r *Resource) Links() []*yaml.Node { return r.extra.links }

// Linked returns r with more scalars that stand in several of its fields at once.
func (r *Resource) Linked(scalars ...*yaml.Node) *Resource {
	if len(scalars) == 0 {
		return r
	}
	return r.withExtra(func(e *extra) { e.links = slices.Concat(e.links, scalars) })
}

// Unlinked returns r with each of its fields on its own again.
func (r *Resource) Unlinked() *Resource {
	if r.extra.links == nil {
		return r
	}
	return r.withExtra(func(e *extra) { e.links = nil })
}

// Overwritten is WithNode for an edit that sets scalars or adds fields, and
// moves, removes and replaces nothing. What it sets in one field of a link goes
// to the others too.
func (r *Resource) Overwritten(root *yaml.Node, rep *diag.Reporter) *Resource {
	links := link.Set(r.extra.links)
	if links == nil {
		return r.WithNode(root)
	}
	if changes := links.Compare(r.root, root); changes != nil {
		root, links = links.Spread(root, changes, r.id, rep)
		r = r.withExtra(func(e *extra) { e.links = links })
	}
	return r.WithNode(root)
}
