package flux

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// commonMetadata overwrites the labels and annotations at the top of each object.
type commonMetadata struct {
	At                  source.Pos `key:"-"`
	Labels, Annotations settings.Pairs
}

// A metadataWriter returns the metadata of an object with some entries added to its labels or its annotations.
type metadataWriter func(metadata *yaml.Node, key string, added *yaml.Node) *yaml.Node

// rewriteMetadata is kustomize-controller's, which takes the whole map through one of strings.
func rewriteMetadata(metadata *yaml.Node, key string, added *yaml.Node) *yaml.Node {
	own := node.Get(metadata, key)
	// Flux cannot read annotations that a variable has left no strings, and starts afresh.
	for _, value := range node.Entries(own) {
		if key == "annotations" && value.Tag != node.TagString && !node.IsNull(value) {
			own = nil
		}
	}
	return stringmap.Read(own, added).Put(metadata, key)
}

// amendMetadata is helm-controller's, which leaves the other entries as they are, mistakes included.
func amendMetadata(metadata *yaml.Node, key string, added *yaml.Node) *yaml.Node {
	own := node.Get(metadata, key)
	if !node.IsMap(own) {
		own = node.Map(source.Of(added))
	}
	for name, value := range node.Entries(added) {
		own = node.With(own, name.Value, stringmap.String(source.Of(value), value.Value))
	}
	return node.With(metadata, key, own)
}

func (m commonMetadata) apply(objects *resmap.ResMap, write metadataWriter) {
	step := resource.Step{Action: "commonMetadata", At: m.At}
	setMetadata(objects, step, "labels", m.Labels, write)
	setMetadata(objects, step, "annotations", m.Annotations, write)
}

// labelOwner marks each object as the unit's.
func labelOwner(objects *resmap.ResMap, run *gitops.Run, group string, write metadataWriter) {
	metadata := node.Get(run.Definition.Node(), "metadata")
	at := source.Of(node.Get(metadata, "name")).Public()
	label := func(key, value string) settings.Pair {
		// The place of the field carries its mark, if it is from a Secret.
		written := source.Of(node.Get(metadata, key)).Or(at)
		return settings.Pair{Key: settings.Text{Value: group + "/" + key, At: at}, Value: settings.Text{Value: value, At: written}}
	}
	labels := settings.Pairs{label("name", run.Id.Name), label("namespace", run.Id.Namespace)}
	setMetadata(objects, resource.Step{Action: "owner labels", At: at}, "labels", labels, write)
}

func setMetadata(objects *resmap.ResMap, step resource.Step, key string, pairs settings.Pairs, write metadataWriter) {
	if len(pairs) == 0 {
		return
	}
	var content []*yaml.Node
	for _, pair := range pairs {
		content = append(content, node.String(pair.Key.At, pair.Key.Value), node.String(pair.Value.At, pair.Value.Value))
	}
	added := node.Map(step.At, content...)
	for slot, object := range objects.All() {
		metadata := write(node.Get(object.Outline(), "metadata"), key, added)
		objects.Set(slot, step, object.WithNode(node.With(object.Outline(), "metadata", metadata)))
	}
}
