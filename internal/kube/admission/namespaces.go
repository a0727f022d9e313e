package admission

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
)

// nameLabel is the one that the API server gives every Namespace.
const nameLabel = "kubernetes.io/metadata.name"

// namespaces holds what the repository says of each, by name.
type namespaces map[string]*namespace

type namespace struct {
	// root is nil if there is no Namespace object.
	root *yaml.Node
	// labels holds a map for each object that labels it.
	labels []field
	// hasLimitRange means that its pods may get resources which their templates lack.
	hasLimitRange bool
}

func isNamespace(ref objectid.Ref) bool { return ref.APIVersion == "v1" && ref.Kind == "Namespace" }

func (all namespaces) of(name string) *namespace {
	if all[name] == nil {
		all[name] = new(namespace)
	}
	return all[name]
}

func (all namespaces) add(object Object) {
	ref := object.Ref
	root := fieldOf(object.Root)
	switch {
	case isNamespace(ref):
		own := all.of(ref.Name)
		own.root = object.Root
		own.labels = append(own.labels, root.get("metadata", "labels"))
	case ref.APIVersion == "v1" && ref.Kind == "LimitRange":
		all.of(cmp.Or(ref.Namespace, object.DefaultNamespace)).hasLimitRange = true
	}
}

// label returns one that all who set it agree on, and tells whether the repository settles it. n may be nil.
func (n *namespace) label(key string) (value field, isKnown bool) {
	if n == nil || n.labels == nil {
		return field{}, false
	}
	for _, labels := range n.labels {
		switch each := labels.get(key); {
		case !each.isSet():
		case each.isPending() || value.isSet() && each.text() != value.text():
			return field{}, false
		default:
			value = each
		}
	}
	return value, true
}

// ManagedNamespace returns the Namespace that Argo CD makes for an Application, or nil if it gives that no labels.
func ManagedNamespace(application *yaml.Node) *yaml.Node {
	spec := fieldOf(application).get("spec")
	name := spec.get("destination", "namespace")
	labels := spec.get("syncPolicy", "managedNamespaceMetadata", "labels")
	createsIt := func(option field) bool { return option.text() == "CreateNamespace=true" }
	if !name.isSet() || !node.IsMap(labels.value) || !slices.ContainsFunc(spec.get("syncPolicy", "syncOptions").items(), createsIt) {
		return nil
	}
	metadata := node.With(node.With(node.Map(labels.keyAt), "name", name.value), "labels", labels.value)
	return newObject(labels.keyAt, "Namespace", metadata)
}

// newObject returns one of the core group.
func newObject(at source.Pos, kind string, metadata *yaml.Node) *yaml.Node {
	root := node.With(node.Map(at), "apiVersion", node.String(at, "v1"))
	root = node.With(root, "kind", node.String(at, kind))
	return node.With(root, "metadata", metadata)
}
