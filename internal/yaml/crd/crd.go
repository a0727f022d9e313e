// Package crd finds the CustomResourceDefinition of a kind, and reads what it declares.
package crd

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Is reports whether an object is a CustomResourceDefinition.
func Is(object objectid.Ref) bool {
	return object.Kind == "CustomResourceDefinition" && object.Group() == "apiextensions.k8s.io"
}

// Definition is a CustomResourceDefinition. The zero Definition declares nothing.
type Definition struct{ Node *yaml.Node }

// Group returns the API group of the kind that d defines.
func (d Definition) Group() string { return node.Text(d.Node, "spec", "group") }

// Kind returns the kind that d defines.
func (d Definition) Kind() string { return node.Text(d.Node, "spec", "names", "kind") }

// ClusterScoped reports whether objects of the kind have no namespace.
func (d Definition) ClusterScoped() bool { return node.Text(d.Node, "spec", "scope") == "Cluster" }

// Aliases returns the other names by which kubectl knows the kind.
func (d Definition) Aliases() []string {
	names := node.Get(d.Node, "spec", "names")
	aliases := []string{node.Text(names, "plural"), node.Text(names, "singular")}
	for _, short := range node.Items(node.Get(names, "shortNames")) {
		aliases = append(aliases, node.Text(short))
	}
	return slices.DeleteFunc(aliases, func(alias string) bool { return alias == "" })
}

// Version is one version of a custom kind. What it does not declare is nil.
type Version struct {
	APIVersion   string
	Schema       *yaml.Node
	Subresources *yaml.Node
	// SchemaPath leads from the root of the definition to Schema.
	SchemaPath yamlpath.Path
	// Withdrawn means that the version is declared with served: false.
	Withdrawn bool
}

// Versions returns the versions of the kind. A v1beta1 definition may name only
// one, or give all of them one schema and one set of subresources.
func (d Definition) Versions() []Version {
	spec := node.Get(d.Node, "spec")
	var versions []Version
	add := func(name string, own *yaml.Node, schemaPath yamlpath.Path) {
		if name == "" {
			return
		}
		if schemaPath == nil || node.IsNull(schemaPath.Get(d.Node)) {
			schemaPath = yamlpath.Of("spec", "validation", "openAPIV3Schema")
		}
		versions = append(versions, Version{
			APIVersion:   strings.TrimPrefix(d.Group()+"/"+name, "/"),
			Schema:       schemaPath.Get(d.Node),
			Subresources: cmp.Or(node.Get(own, "subresources"), node.Get(spec, "subresources")),
			SchemaPath:   schemaPath,
			Withdrawn:    strings.EqualFold(node.Text(own, "served"), "false"),
		})
	}
	for i, version := range node.Items(node.Get(spec, "versions")) {
		add(node.Text(version, "name"), version, yamlpath.Of("spec", "versions").Item(i).Key("schema", "openAPIV3Schema"))
	}
	if versions == nil {
		add(node.Text(spec, "version"), nil, nil)
	}
	return versions
}

// Index finds definitions by group and kind. The zero Index is empty.
type Index struct {
	byKind map[groupKind]Definition
	// byName holds them by their kind in lower case.
	byName map[string][]Definition
}

type groupKind struct{ group, kind string }

// Add takes those of the objects that are definitions. Of two for one kind, the first counts.
func (x *Index) Add(objects ...*yaml.Node) {
	for _, root := range objects {
		if !Is(objectid.Of(root)) {
			continue
		}
		if x.byKind == nil {
			x.byKind = map[groupKind]Definition{}
			x.byName = map[string][]Definition{}
		}
		d := Definition{root}
		if key := (groupKind{d.Group(), d.Kind()}); key.kind != "" && x.byKind[key].Node == nil {
			name := strings.ToLower(key.kind)
			x.byKind[key] = d
			x.byName[name] = append(x.byName[name], d)
		}
	}
}

// Find returns the definition of an object's kind, in whatever version.
func (x *Index) Find(object objectid.Ref) (Definition, bool) {
	d, ok := x.byKind[groupKind{object.Group(), object.Kind}]
	return d, ok
}

// Named returns the definitions of a kind in any group and any letter case.
func (x *Index) Named(kind string) []Definition { return x.byName[strings.ToLower(kind)] }
