package secret

import (
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
)

// Messages and reports quote no values, but they do name objects, keys and list
// items. This file is for the names that were made from a Secret's value.

func idFields(root *yaml.Node) [5]*yaml.Node {
	metadata := node.Get(root, "metadata")
	return [...]*yaml.Node{
		node.Get(root, "apiVersion"), node.Get(root, "kind"),
		node.Get(metadata, "namespace"), node.Get(metadata, "name"), node.Get(metadata, "generateName"),
	}
}

// ShownRef returns ref, which names root, without the parts that are marked there.
func ShownRef(ref objectid.Ref, root *yaml.Node) objectid.Ref {
	parts := [...]*string{&ref.APIVersion, &ref.Kind, &ref.Namespace, &ref.Name, &ref.Name}
	for i, field := range idFields(root) {
		if Is(field) {
			*parts[i] = diag.Hidden
		}
	}
	return ref
}

// WithholdId keeps the marked parts of an object's id out of rep's messages.
func WithholdId(root *yaml.Node, rep *diag.Reporter) {
	for _, field := range idFields(root) {
		if Is(field) {
			rep.Withhold(field.Value)
		}
	}
}

// WithholdNames is WithholdId, and the same for marked keys and for the marked
// fields by which a path may select an item.
func WithholdNames(root *yaml.Node, rep *diag.Reporter) {
	WithholdId(root, rep)
	withholdSteps(root, false, rep)
}

func withholdSteps(n *yaml.Node, isItem bool, rep *diag.Reporter) {
	for _, item := range node.Items(n) {
		if Is(item) {
			rep.Withhold("[=" + strconv.Quote(item.Value) + "]")
		}
		withholdSteps(item, true, rep)
	}
	for key, value := range node.Entries(n) {
		if Is(key) {
			rep.Withhold(key.Value)
		}
		if isItem && Is(value) {
			rep.Withhold(key.Value + "=" + value.Value)
			rep.Withhold(key.Value + "=" + strconv.Quote(value.Value))
		}
		withholdSteps(value, false, rep)
	}
}

// PlaceOfKindless returns where to report an object that has no kind. If nothing
// else suggests an object, it may be a file of passwords, and its line is not quoted.
func PlaceOfKindless(root *yaml.Node) source.Pos {
	if node.Get(root, "apiVersion") == nil && node.Get(root, "metadata") == nil {
		return source.Of(root).Secret()
	}
	return source.Of(root)
}
