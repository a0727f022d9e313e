package schema

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// WithCRDs returns s with the scope and the list keys that the given
// CustomResourceDefinitions declare. What s knows already is not changed, and
// anything that is no CRD is passed over. A CRD's schema is read on first use.
func (s *Schema) WithCRDs(crds []*yaml.Node) *Schema {
	added := &layer{}
	for _, crd := range crds {
		if node.Text(crd, "kind") == "CustomResourceDefinition" && strings.HasPrefix(node.Text(crd, "apiVersion"), "apiextensions.k8s.io/") {
			added.addCRD(node.Get(crd, "spec"))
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

func (l *layer) addCRD(spec *yaml.Node) {
	eachVersion(spec, func(name typeName, schema *yaml.Node) {
		l.scopes = append(l.scopes, scopeEntry{name, node.Text(spec, "scope") == "Cluster"})
		l.kinds = append(l.kinds, kindEntry{typeName: name, load: sync.OnceValue(func() *shape { return crdShape(schema) })})
	})
}

func eachVersion(spec *yaml.Node, visit func(name typeName, schema *yaml.Node)) {
	// In v1beta1 there may be one version, and one schema for all versions.
	common := node.Get(spec, "validation", "openAPIV3Schema")
	add := func(version string, schema *yaml.Node) {
		if kind := node.Text(spec, "names", "kind"); kind != "" && version != "" {
			visit(typeName{kind, apiVersion(node.Text(spec, "group"), version)}, schema)
		}
	}
	for _, version := range node.Items(node.Get(spec, "versions")) {
		add(node.Text(version, "name"), cmp.Or(node.Get(version, "schema", "openAPIV3Schema"), common))
	}
	add(node.Text(spec, "version"), common)
}

// Declared is one place in a CRD's schema. Unlike a Type it reads no more of the
// CRD than the way there, which plain builds can afford for every patch.
type Declared struct{ schema *yaml.Node }

// DeclaredBy returns what a CRD says of the root of an object.
func DeclaredBy(crd, object *yaml.Node) Declared {
	var d Declared
	eachVersion(node.Get(crd, "spec"), func(name typeName, schema *yaml.Node) {
		if d.schema == nil && name == (typeName{node.Text(object, "kind"), node.Text(object, "apiVersion")}) {
			d.schema = schema
		}
	})
	return d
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
