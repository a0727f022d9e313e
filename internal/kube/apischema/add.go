package apischema

import (
	"errors"
	"strings"
	"sync"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/diag"
)

// Add learns the kinds of documents that the user gave as schemas: CRDs and
// OpenAPI v2 or v3 documents. Other objects may stand among them, as in an
// operator's install manifest. A kind that was added earlier wins.
func (c *Catalog) Add(documents []apiobject.Object) error {
	var errs []error
	found := false
	for _, document := range documents {
		switch {
		case isCRD(document.Data):
			errs = append(errs, c.addCRD(document))
		case definitionsOf(document.Data) != nil:
			c.addOpenAPI(ParseOpenAPI(document.Data))
		default:
			continue
		}
		found = true
	}
	if !found && len(documents) > 0 {
		return diag.Errorf(documents[0].At(nil), "expected a CustomResourceDefinition, or an OpenAPI document with definitions")
	}
	return errors.Join(errs...)
}

// AddCRDs learns the kinds that the CRDs among objects define. It passes over an
// incomplete CRD, which here is data like any other object.
func (c *Catalog) AddCRDs(objects []apiobject.Object) {
	for _, object := range objects {
		if isCRD(object.Data) {
			_ = c.addCRD(object)
		}
	}
}

func isCRD(data apiobject.Map) bool {
	ref := apiobject.RefOf(data)
	return ref.Kind == "CustomResourceDefinition" && ref.Group() == "apiextensions.k8s.io"
}

func (c *Catalog) addCRD(crd apiobject.Object) error {
	for _, keys := range [][]string{{"spec", "group"}, {"spec", "names", "kind"}} {
		if path := apiobject.PathOf(keys...); apiobject.Text(crd.Data, keys...) == "" {
			return diag.Errorf(crd.At(path), "%s lacks %s", apiobject.Describe(crd.Data), path)
		}
	}
	spec := apiobject.MapAt(crd.Data, "spec")
	versions := apiobject.MapsAt(spec, "versions")
	if name := apiobject.Text(spec, "version"); len(versions) == 0 && name != "" {
		versions = []apiobject.Map{{"name": name}}
	}
	if len(versions) == 0 {
		return diag.Errorf(crd.At(apiobject.PathOf("spec", "versions")), "%s lacks spec.versions", apiobject.Describe(crd.Data))
	}
	for _, version := range versions {
		id := kindID{apiobject.Text(spec, "group") + "/" + apiobject.Text(version, "name"), apiobject.Text(spec, "names", "kind")}
		c.add(id, func() *Kind { return customKind(id, spec, version) })
	}
	return nil
}

// customKind reads one version of a CRD. In a v1beta1 CRD the versions may share
// a schema and subresources.
func customKind(id kindID, spec, version apiobject.Map) *Kind {
	either := func(own, shared string) apiobject.Map {
		if m := apiobject.MapAt(version, own); m != nil {
			return m
		}
		return apiobject.MapAt(spec, shared)
	}
	subresources := either("subresources", "subresources")
	kind := &Kind{
		APIVersion:    id.apiVersion,
		Kind:          id.kind,
		ClusterScoped: spec["scope"] == "Cluster",
		Aliases:       append(stringsIn(apiobject.Get(spec, "names", "shortNames")), apiobject.Text(spec, "names", "plural")),
		Status:        subresources["status"] != nil,
		Schema:        parseSchema(either("schema", "validation")["openAPIV3Schema"]),
	}
	if path := apiobject.Text(subresources, "scale", "specReplicasPath"); path != "" {
		kind.Replicas = strings.Split(strings.TrimPrefix(path, "."), ".")
	}
	kind.Schema.addObjectFields()
	return kind
}

// addOpenAPI adds a document. Where it describes built-in types, as that of a
// newer cluster does, it inherits what OpenAPI cannot say about them.
func (c *Catalog) addOpenAPI(group Group) {
	if c.definitions == nil {
		c.definitions = map[string]*Schema{}
	}
	for name, definition := range group.Definitions {
		if c.definitions[name] != nil {
			continue
		}
		c.definitions[name] = definition
		known := c.builtInDefinition(name)
		for key, property := range definition.Properties {
			if field, _ := known.Field(key); field != nil {
				property.Zero = field.Zero
				if property.Default == nil {
					property.Default = field.Default
				}
			}
		}
	}
	for _, kind := range group.Kinds {
		c.add(kindID{kind.APIVersion, kind.Kind}, func() *Kind {
			if known := c.builtIn(kind.APIVersion, kind.Kind); known != nil {
				inherited := *known
				inherited.Schema = kind.Schema
				return &inherited
			}
			c.definitions[kind.Schema.Name].addObjectFields()
			c.link(c.definitions[kind.Schema.Name].Properties["metadata"])
			return kind
		})
	}
}

func (c *Catalog) add(id kindID, parse func() *Kind) {
	if c.added == nil {
		c.added = map[kindID]func() *Kind{}
	}
	if c.added[id] == nil {
		c.added[id] = sync.OnceValue(parse)
	}
}
