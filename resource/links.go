package resource

// When kustomize adds one label or annotation in several places of an object,
// it puts the same node in all of them, and its later edits write nodes in
// place. So an overlay that changes such a label in metadata changes the
// selector too. Here nothing is written in place: linked scalars are listed, and
// an edit of one is carried to the others.

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Linked returns r with more scalars that stand in several of its fields at once.
func (r *Resource) Linked(scalars ...*yaml.Node) *Resource {
	return r.withExtra(func(e *extra) { e.links = slices.Concat(e.links, scalars) })
}

// Unlinked returns r with each of its fields on its own again.
func (r *Resource) Unlinked() *Resource {
	if r.extra.links == nil {
		return r
	}
	return r.withExtra(func(e *extra) { e.links = nil })
}

// Overwritten is WithNode for an edit that kustomize makes in place, and which
// therefore reaches linked fields.
func (r *Resource) Overwritten(root *yaml.Node, rep *diag.Reporter) *Resource {
	if r.extra.links == nil || root == r.root {
		return r.WithNode(root)
	}
	var edits []linkEdit
	r.findLinkEdits(r.root, root, "", &edits)
	if edits == nil {
		return r.WithNode(root)
	}
	links := slices.Clone(r.extra.links)
	for i, link := range links {
		var written []linkEdit
		for _, edit := range edits {
			if edit.link == link {
				written = append(written, edit)
			}
		}
		if written != nil {
			root, links[i] = spread(root, written, rep)
		}
	}
	return r.withExtra(func(e *extra) { e.links = links }).WithNode(root)
}

// linkEdit is a linked scalar that an edit replaced in one of its places.
type linkEdit struct {
	// parent holds the keys above it.
	parent, key string
	link, value *yaml.Node
}

// findLinkEdits compares two versions of a tree where they differ.
func (r *Resource) findLinkEdits(old, edited *yaml.Node, path string, edits *[]linkEdit) {
	switch {
	case old == edited || edited == nil:
	case node.IsList(old) && len(old.Content) == len(node.Items(edited)):
		for i, item := range old.Content {
			r.findLinkEdits(item, edited.Content[i], path, edits)
		}
	case node.IsMap(old):
		for i := 1; i < len(old.Content); i += 2 {
			key, value := old.Content[i-1], old.Content[i]
			if i < len(edited.Content) && edited.Content[i] == value {
				continue
			}
			if !node.IsScalar(value) {
				r.findLinkEdits(value, node.Get(edited, key.Value), path+" "+key.Value, edits)
			} else if slices.Contains(r.extra.links, value) {
				if now := node.Get(edited, key.Value); now != value && node.IsScalar(now) {
					*edits = append(*edits, linkEdit{path, key.Value, value, now})
				}
			}
		}
	}
}

// spread gives the last value written to every place of one link, and returns
// the scalar that is linked from now on.
func spread(root *yaml.Node, written []linkEdit, rep *diag.Reporter) (edited, link *yaml.Node) {
	// kustomize's merge goes through keys in order. A mere change of style is no write.
	last := written[0]
	for _, e := range written[1:] {
		if e.value.Value != e.link.Value && (last.value.Value == e.link.Value || e.parent >= last.parent) {
			last = e
		}
	}
	linked := *last.value
	surprising := false
	var replace func(key, n *yaml.Node) (*yaml.Node, error)
	replace = func(key, n *yaml.Node) (*yaml.Node, error) {
		if key != nil && key.Value == last.key && (n == last.link || slices.ContainsFunc(written, func(e linkEdit) bool { return e.value == n })) {
			surprising = surprising || n.Value != linked.Value
			return &linked, nil
		}
		return node.Rewrite(n, replace)
	}
	edited, _ = node.Rewrite(root, replace) // replace never fails.
	if surprising && rep != nil && !rep.Keep(diag.LinkedFields, source.Of(last.value), "%s of %s changes in its selectors and templates too", last.key, idOf(root)) {
		return root, last.link
	}
	return edited, &linked
}
