package apischema

import (
	"errors"
	"maps"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/yamlpath"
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

// WithBuilt returns a Catalog of the built-in kinds and of the CRDs among the objects
// of a build. It shares what c has parsed, and reads a CRD's schema only when asked.
func (c *Catalog) WithBuilt(roots []*yaml.Node, corrected bool) *Catalog {
	with := c.fork()
	for _, root := range roots {
		if crd.Is(objectid.Of(root)) {
			with.define(crd.Definition{Node: root}, func() apiobject.Map {
				printed, _ := apiobject.Printed(root, &diag.Reporter{Corrected: corrected}) // The build has printed it.
				return printed.Data
			})
		}
	}
	return with
}

// fork returns a Catalog of only the built-in kinds, which shares what c has parsed of those.
func (c *Catalog) fork() *Catalog {
	if c.groups == nil {
		c.groups = map[string]builtInGroup{}
	}
	return &Catalog{Release: c.Release, groups: c.groups}
}

func isCRD(data apiobject.Map) bool { return crd.Is(apiobject.RefOf(data)) }

func (c *Catalog) addCRD(object apiobject.Object) error {
	definition := crd.Definition{Node: object.Node}
	var lacking yamlpath.Path
	switch {
	case definition.Group() == "":
		lacking = yamlpath.Of("spec", "group")
	case definition.Kind() == "":
		lacking = yamlpath.Of("spec", "names", "kind")
	case len(definition.Versions()) == 0:
		lacking = yamlpath.Of("spec", "versions")
	default:
		c.define(definition, func() apiobject.Map { return object.Data })
		return nil
	}
	return diag.Errorf(object.At(lacking), "%s lacks %s", apiobject.Describe(object.Data), lacking)
}

// define adds each version of a CRD.
func (c *Catalog) define(definition crd.Definition, data func() apiobject.Map) {
	c.crds.Add(definition.Node)
	for _, version := range definition.Versions() {
		c.add(kindID{version.APIVersion, definition.Kind()}, func() *Kind { return ParseVersion(definition, version, data()) })
	}
}

// ParseVersion returns one version of a CRD's kind, not yet linked. The schema is read
// from the CRD's data, since kubectl and a build give a text such as yes different types.
func ParseVersion(definition crd.Definition, version crd.Version, data apiobject.Map) *Kind {
	kind := &Kind{
		APIVersion:    version.APIVersion,
		Kind:          definition.Kind(),
		ClusterScoped: definition.ClusterScoped(),
		Aliases:       definition.Aliases(),
		Status:        !node.IsNull(node.Get(version.Subresources, "status")),
		Schema:        parseSchema(apiobject.At(data, version.SchemaPath)),
	}
	if path := node.Text(version.Subresources, "scale", "specReplicasPath"); path != "" {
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
			// Other kinds may refer to the definition, and be in use by now.
			own := *c.definitions[kind.Schema.Name]
			own.Properties = maps.Clone(own.Properties)
			own.linked = false
			own.addObjectFields()
			kind.Schema = &own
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
