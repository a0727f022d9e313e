package resource

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Behavior says what a generated object does to an existing one of its id.
type Behavior string

// Any other Behavior than these two creates an object, which must be new.
const (
	BehaviorMerge   Behavior = "merge"
	BehaviorReplace Behavior = "replace"
)

// Generated returns r marked as a generator's.
func (r *Resource) Generated(behavior Behavior, needsHash bool) *Resource {
	if behavior != BehaviorMerge && behavior != BehaviorReplace && behavior != "create" {
		behavior = "unspecified"
	}
	generated := r.withExtra(func(e *extra) { e.behavior, e.needsHash = behavior, needsHash })
	generated.keepAnnotationsMap()
	return generated
}

// Behavior returns the Behavior that r was generated with.
func (r *Resource) Behavior() Behavior { return r.extra.behavior }

// NeedsHash reports whether r's name gets a hash of its content.
func (r *Resource) NeedsHash() bool { return r.extra.needsHash }

// Superseded returns what a generated object makes of r under BehaviorMerge or
// BehaviorReplace. The result has r's name, namespace and history, and the
// labels and annotations of both. A merge also keeps r's data and binaryData.
func (r *Resource) Superseded(by *Resource, rep *diag.Reporter) (*Resource, error) {
	old, metadata := node.Get(r.root, "metadata"), node.Get(by.root, "metadata")
	for _, key := range []string{"labels", "annotations"} {
		stringmap.WarnRepeated(node.Get(old, key), rep)
		metadata = stringmap.Read(node.Get(old, key), node.Get(metadata, key)).Checked(strings.TrimSuffix(key, "s"), rep).Put(metadata, key)
	}
	metadata = node.Without(metadata, "namespace")
	for _, key := range []string{"name", "namespace"} {
		value, own := node.Get(old, key), node.Get(by.root, "metadata", key)
		switch {
		case node.Text(value) == "":
		case own == nil:
			metadata = node.With(metadata, key, stringmap.String(source.Of(value), value.Value))
		default:
			metadata = node.With(metadata, key, node.Overwritten(own, source.Of(value), "", value.Value))
		}
	}
	root := node.With(by.Node(), "metadata", metadata)
	if by.Behavior() == BehaviorMerge {
		var err error
		root, err = withOldData(root, r.Node(), by, rep)
		if err != nil {
			return nil, err
		}
	}
	superseded := r.withExtra(func(e *extra) {
		e.needsHash = e.needsHash && by.extra.needsHash
		e.links = nil
	})
	return superseded.WithNode(root), nil
}

// withOldData returns the tree of a generated object with what a merge keeps of the old one.
func withOldData(root, old *yaml.Node, generated *Resource, rep *diag.Reporter) (*yaml.Node, error) {
	if id := generated.Id(); id.APIVersion == "v1" && id.Kind == "Secret" && rep.Mends(diag.LostField, diag.StringData) {
		var err error
		old, err = withStringDataEncoded(old)
		if err != nil {
			return nil, err
		}
	}
	for _, key := range []string{"data", "binaryData"} {
		root = mergedData(node.Get(old, key), node.Get(root, key), rep).Checked("key", rep).Put(root, key)
	}
	return withLostFields(root, old, source.Of(generated.root), rep), nil
}

func mergedData(old, generated *yaml.Node, rep *diag.Reporter) stringmap.Map {
	data := stringmap.Read(stringmap.FirstOfEach(old, rep), stringmap.FirstOfEach(generated, rep))
	for i, e := range data {
		if node.IsNull(e.Value) {
			data[i].Value = node.String(source.Of(e.Value), "")
		}
	}
	return data
}

// withLostFields deals with what a merge drops from the old object.
func withLostFields(root, old *yaml.Node, at source.Pos, rep *diag.Reporter) *yaml.Node {
	whole := root
	var lost []string
	for key, value := range node.Entries(old) {
		now := node.Get(root, key.Value)
		// A Secret's type is Opaque unless its generator says otherwise.
		resetType := key.Value == "type" && node.Text(now) == "Opaque" && node.Text(value) != "Opaque"
		if (now == nil || resetType) && !node.IsEmpty(value) {
			whole = node.With(whole, key.Value, value)
			lost = append(lost, key.Value)
		}
	}
	for key, value := range node.Entries(node.Get(old, "metadata")) {
		isMerged := key.Value == "namespace" || key.Value == "labels" || key.Value == "annotations"
		if !isMerged && node.Get(root, "metadata", key.Value) == nil && !node.IsEmpty(value) {
			whole = node.WithPath(whole, value, "metadata", key.Value)
			lost = append(lost, "metadata."+key.Value)
		}
	}
	if lost == nil || rep.Keep(diag.LostField, at, "%s of %s", strings.Join(lost, " and "), idOf(old)) {
		return root
	}
	return whole
}
