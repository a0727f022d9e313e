package schema

import (
	"cmp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
)

// WithCRDs returns s with the scope and the list keys that the given
// CustomResourceDefinitions declare. What s knows already is not changed, and
// anything that is no CRD is passed over. A CRD's schema is read on first use.
func (s *Schema) WithCRDs(crds []*yaml.Node) *Schema {
	added := &layer{}
	for _, root := range crds {
		if crd.Is(objectid.Of(root)) {
			added.addCRD(crd.Definition{Node: root})
		}
	}
	if len(added.kinds) == 0 {
		return s
	}
	added.sort()
	extended := *s.orBuiltin()
	extended.layers = append(slices.Clip(extended.layers), added)
	return &extended
}

func (l *layer) addCRD(definition crd.Definition) {
	if definition.Kind() == "" {
		return
	}
	for _, version := range definition.Versions() {
		name := typeName{definition.Kind(), version.APIVersion}
		l.scopes = append(l.scopes, scopeEntry{name, definition.ClusterScoped()})
		l.kinds = append(l.kinds, kindEntry{typeName: name, load: sync.OnceValue(func() *shape { return crdShape(version.Schema) })})
	}
}

// Declared is one place in a CRD's schema. Unlike a Type it reads no more of the
// CRD than the way there, which plain builds can afford for every patch.
type Declared struct{ schema *yaml.Node }

// DeclaredBy returns what the definition of an object's kind says of its root.
func DeclaredBy(definition crd.Definition, object *yaml.Node) Declared {
	for _, version := range definition.Versions() {
		if version.APIVersion == node.Text(object, "apiVersion") {
			return Declared{version.Schema}
		}
	}
	return Declared{}
}

// Field returns the place of a field of a map.
func (d Declared) Field(name string) Declared {
	return Declared{cmp.Or(node.Get(d.schema, "properties", name), node.Get(d.schema, "additionalProperties"))}
}

// Keys returns the fields that identify the items of a list, or nil.
func (d Declared) Keys() []string {
	var list shape
	list.readListType(d.schema)
	return list.keys
}

// crdShape makes the best of a malformed schema: judging it is the API server's job.
func crdShape(schema *yaml.Node) *shape {
	root := (&reader{crd: true}).shape(schema)
	metadata := named{"metadata", builtin.definition("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta")}
	root.fields = slices.Insert(root.fields, 0, metadata)
	sortByName(root.fields)
	return root
}

func (s *shape) readListType(n *yaml.Node) {
	if node.Text(n, "x-kubernetes-list-type") != "map" {
		return
	}
	for _, key := range node.Items(node.Get(n, keysExtension)) {
		if name := node.Text(key); name != "" {
			s.keys = append(s.keys, name)
		}
	}
	s.merged = len(s.keys) > 0
}
