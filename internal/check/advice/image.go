package advice

import (
	"strings"

	"github.com/kply/kply/internal/kube/admission"
	"github.com/kply/kply/internal/kube/imageref"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// invalidImages warns of an entry of images that makes a valid reference one that no node can pull.
// It is for custom kinds, in which only such an entry tells that a field is an image.
func (x *Build) invalidImages(o *object, e edit) {
	if admission.HasPods(o.Id().Ref()) {
		return
	}
	for _, c := range e.changes() {
		image := node.Text(c.new)
		if !imageref.IsBroken(image) || !imageref.IsValid(node.Text(c.old)) {
			continue
		}
		if final := node.Text(x.finder.Follow(o.Node(), c.path)); final != "" && !imageref.IsValid(final) {
			x.Warn(diag.InvalidImage, source.Of(c.new), "%s", secret.Shown(c.new)).Hint(imageref.Hint(image))
		}
	}
}

// versionOf returns the end of an image: its :tag, its @digest, or both.
func versionOf(image string) string {
	last := image[strings.LastIndexByte(image, '/')+1:]
	if i := strings.IndexAny(last, ":@"); i >= 0 {
		return last[i:]
	}
	return ""
}

// changesOnlyVersion reports whether two images have the same name.
func changesOnlyVersion(before, after string) bool {
	return strings.TrimSuffix(before, versionOf(before)) == strings.TrimSuffix(after, versionOf(after))
}
