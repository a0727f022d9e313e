// Package resource holds one Kubernetes object.
//
// # For programs
//
// Make one with [FromMap], [New] or loader.Parse, read it with [Resource.Id], [Resource.Get],
// [Resource.Map] and [Resource.Node], and edit it with [Resource.With].
//
// A Resource never changes, and neither may its nodes: every edit returns a new
// Resource that shares what it left alone. So overlays share a base without copying it.
//
// # Inside a build
//
// The other methods keep an object's earlier ids, its revisions and what its
// generator asked for. They serve kply itself, and may change in any release.
package resource

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Resource is an object, with the ids that it has had.
type Resource struct {
	root    *yaml.Node
	id      ResId
	history *history
	extra   *extra
	trail   *Revision
}

// extra is what few Resources have, kept aside so that edits copy less.
type extra struct {
	// behavior is set on whatever a generator made.
	behavior  Behavior
	needsHash bool
	// finished means that the build is over, and with it the need for an annotations map.
	finished bool
	links    []*yaml.Node
	vars     *binding
	// rest is set if the object was read as an outline, which root may still be.
	rest *outline.Rest
}

// New returns the Resource for the root or the document node of a manifest, with
// its aliases resolved. The tree must not be written afterwards.
func New(root *yaml.Node) (*Resource, error) {
	root, err := yamlread.Resolved(root)
	if err != nil {
		return nil, err
	}
	r := (&Resource{extra: &extra{}}).WithNode(root)
	return r, r.Check()
}

// Check refuses an object that has no kind or no name.
func (r *Resource) Check() error {
	at := source.Of(r.root)
	switch {
	case !node.IsMap(r.root):
		return diag.Errorf(at, "expected a Kubernetes object, found %s", node.Describe(r.root))
	case r.id.Kind == "":
		return diag.Errorf(secret.PlaceOfKindless(r.root), "object has no kind").Hint(misspelt(r.root, "kind"))
	case r.id.Name == "" && !strings.HasSuffix(r.id.Kind, "List"):
		metadata := node.Get(r.root, "metadata")
		if metadata == nil {
			return diag.Errorf(at, "%s has no metadata.name", r.id.Kind).Hint(misspelt(r.root, "metadata"))
		}
		return diag.Errorf(source.Of(metadata), "%s has no metadata.name", r.id.Kind).Hint(misspelt(metadata, "name"))
	}
	return nil
}

func misspelt(m *yaml.Node, key string) string {
	if near := diag.Nearest(key, node.Keys(m)); near != "" {
		return "is " + near + " meant to be " + key + "?"
	}
	return ""
}

// Node returns the object's tree, which must not be written.
func (r *Resource) Node() *yaml.Node {
	if r.extra == nil {
		return nil
	}
	return r.extra.rest.Whole(r.root)
}

// Outline is Node for the steps of a build that stay out of spec.versions. In a
// CRD that may be one opaque node, which saves making all the others. An edit of
// the result is fit only for WithNode of this same object. Programs use Node.
func (r *Resource) Outline() *yaml.Node { return r.root }

// Id returns the current id. If the object leaves its name to the API server,
// Name is its generateName.
func (r *Resource) Id() ResId { return r.id }

// Named reports whether the object has a name of its own, not just a generateName.
func (r *Resource) Named() bool { return node.Text(r.root, "metadata", "name") == r.id.Name }

// WithNode returns r with another tree. It records no previous id.
func (r *Resource) WithNode(root *yaml.Node) *Resource {
	if root == r.root || r.isWhole(root) {
		return r
	}
	edited := *r
	edited.root = root
	edited.id = idOf(root)
	if edited.extra == nil {
		edited.extra = &extra{rest: outline.RestOf(root)}
	}
	if annotations := annotationsOf(root); annotations != annotationsOf(r.root) {
		edited.absorbBookkeeping(annotations)
	}
	if !edited.extra.finished {
		edited.keepAnnotationsMap()
	}
	return &edited
}

// isWhole reports whether root is what Node makes of r's outline.
func (r *Resource) isWhole(root *yaml.Node) bool {
	return r.extra != nil && r.extra.rest.Lacks(r.root) && !r.extra.rest.Lacks(root) && root == r.Node()
}

func idOf(root *yaml.Node) ResId {
	ref := objectid.Of(root)
	id := ResId{APIVersion: ref.APIVersion, Kind: ref.Kind, Name: ref.Name, Namespace: ref.Namespace}
	if id.Name == "" {
		id.Name = node.Text(root, "metadata", "generateName")
	}
	return id
}

func annotationsOf(root *yaml.Node) *yaml.Node { return node.Get(root, "metadata", "annotations") }

func (r *Resource) withExtra(edit func(*extra)) *Resource {
	edited := *r
	more := *r.extra
	edit(&more)
	edited.extra = &more
	return &edited
}
