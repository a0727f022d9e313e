package resource

import (
	"slices"

	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// WithAnnotation returns r with one more annotation. As in kustomize, all the
// others are written anew, as strings that are linked to no other field.
func (r *Resource) WithAnnotation(at source.Pos, key, value string) *Resource {
	all := stringmap.Read(annotationsOf(r.root), node.Map(at, node.String(at, key), node.String(at, value)))
	for i, e := range all {
		if slices.Contains(r.extra.links, e.Value) {
			all[i].Value = stringmap.String(source.Of(e.Value), e.Value.Value)
		}
	}
	return r.WithNode(node.With(r.root, "metadata", all.Put(node.Get(r.root, "metadata"), "annotations")))
}

// Finished returns r as it is printed: with annotations that are all strings,
// and without those that only a build uses or that are listed in drop.
func (r *Resource) Finished(rep *diag.Reporter, drop ...string) (*Resource, error) {
	annotations := annotationsOf(r.root)
	if node.Get(r.root, "metadata") == nil {
		// Only a kind that ends in List can do without a name.
		return r.WithNode(node.With(r.root, "metadata", node.Map(source.Of(r.root)))), nil
	}
	if annotations == nil {
		return r, nil
	}
	if items := node.Items(annotations); len(items)%2 != 0 || slices.ContainsFunc(items, node.IsMap) {
		return nil, diag.Errorf(source.Of(annotations), "expected a map of annotations, found a list").
			Hint("write key: value lines, without dashes")
	}
	all := stringmap.Read(annotations)
	if node.IsMap(annotations) && 2*len(all) < len(annotations.Content) {
		stringmap.WarnRepeated(annotations, rep)
	}
	if metadata := node.Get(r.root, "metadata"); stringmap.IsRepeated(metadata, "annotations") {
		stringmap.WarnRepeated(metadata, rep)
	}
	kept := slices.DeleteFunc(all, func(e stringmap.Entry) bool {
		return isBuildAnnotation(e.Key.Value) || slices.Contains(drop, e.Key.Value)
	}).Checked("annotation", rep)
	finished := r.withExtra(func(e *extra) { e.finished = true })
	finished.root = node.With(r.root, "metadata", kept.Put(node.Get(r.root, "metadata"), "annotations"))
	return finished, nil
}
