package apischema

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/objectid"
)

// The generator needs kubectl on PATH, and KUBECONFIG set to an empty API server
// of the release to describe.
//go:generate go run ./generate builtin

//go:embed builtin/*.json
var builtin embed.FS

// ObjectMeta is the Name of the schema of every object's metadata.
const ObjectMeta = "meta.v1.ObjectMeta"

// Catalog finds the schemas of kinds. The zero Catalog knows the built-in ones.
// It is not safe for concurrent use.
type Catalog struct {
	// groups holds the embedded files that were read, by name.
	groups map[string]Group
	// definitions and added hold what the user supplied, which comes first.
	definitions map[string]*Schema
	added       map[kindID]func() *Kind
	crds        crd.Index
}

type kindID struct{ apiVersion, kind string }

// KindOf returns what is known of an object's kind. An unknown kind is Guessed:
// namespaced, and with any content.
func (c *Catalog) KindOf(data apiobject.Map) *Kind { return c.Kind(apiobject.RefOf(data)) }

// Kind is KindOf for an object of which only the name is at hand.
func (c *Catalog) Kind(ref objectid.Ref) *Kind {
	kind := c.known(ref)
	if kind == nil {
		kind = &Kind{APIVersion: ref.APIVersion, Kind: ref.Kind, Guessed: true, Schema: &Schema{Type: Object, Open: true}}
		kind.Schema.addObjectFields()
	}
	c.link(kind.Schema)
	return kind
}

func (c *Catalog) known(ref objectid.Ref) *Kind {
	if added, ok := c.added[kindID{ref.APIVersion, ref.Kind}]; ok {
		return added()
	}
	return c.builtIn(ref.APIVersion, ref.Kind)
}

// Successor returns the built-in kind that is the current version of a withdrawn
// one, such as policy/v1beta1 PodDisruptionBudget, or nil.
func (c *Catalog) Successor(ref objectid.Ref) *Kind {
	groups := []string{ref.Group()}
	if ref.Group() == "extensions" {
		groups = []string{"apps", "networking.k8s.io"}
	}
	for _, group := range groups {
		for _, kind := range slices.Backward(c.builtInKinds(group)) {
			if kind.Kind == ref.Kind {
				c.link(kind.Schema)
				return kind
			}
		}
	}
	return nil
}

// BuiltInKinds returns the names of the built-in kinds of an API version.
func (c *Catalog) BuiltInKinds(apiVersion string) []string {
	var names []string
	for _, kind := range c.builtInKinds(objectid.Group(apiVersion)) {
		if kind.APIVersion == apiVersion {
			names = append(names, kind.Kind)
		}
	}
	return names
}

func (c *Catalog) builtIn(apiVersion, name string) *Kind {
	for _, kind := range c.builtInKinds(objectid.Group(apiVersion)) {
		if kind.APIVersion == apiVersion && kind.Kind == name {
			return kind
		}
	}
	return nil
}

func (c *Catalog) builtInKinds(group string) []*Kind {
	file, _, _ := strings.Cut(cmp.Or(group, "core"), ".")
	kinds := c.group(file).Kinds
	if len(kinds) == 0 || objectid.Group(kinds[0].APIVersion) != group {
		return nil
	}
	return kinds
}

func (c *Catalog) builtInDefinition(name string) *Schema {
	file, _, _ := strings.Cut(name, ".")
	return c.group(file).Definitions[name]
}

// group returns an embedded file, or the zero Group if there is none of that name.
func (c *Catalog) group(name string) Group {
	group, ok := c.groups[name]
	if ok {
		return group
	}
	if data, err := builtin.ReadFile("builtin/" + name + ".json"); err == nil {
		if err := json.Unmarshal(data, &group); err != nil {
			panic(fmt.Sprintf("embedded schemas of %s: %v", name, err))
		}
	}
	for _, kind := range group.Kinds {
		kind.BuiltIn = true
	}
	if c.groups == nil {
		c.groups = map[string]Group{}
	}
	c.groups[name] = group
	return group
}

// link copies into s, and into every schema below it, the definition that it
// names. A name that is not defined takes any value.
func (c *Catalog) link(s *Schema) {
	if s == nil || s.linked {
		return
	}
	s.linked = true
	if definition := c.definition(s.Name); definition != nil {
		c.link(definition)
		s.Type, s.Format, s.Enum, s.Open = definition.Type, definition.Format, definition.Enum, definition.Open
		s.Properties, s.Required = definition.Properties, definition.Required
		s.Values, s.Items, s.Constraints = definition.Values, definition.Items, definition.Constraints
		s.MapType = cmp.Or(s.MapType, definition.MapType)
		if s.ListType == "" {
			s.ListType, s.ListKeys = definition.ListType, definition.ListKeys
		}
		return
	}
	for _, property := range s.Properties {
		c.link(property)
	}
	c.link(s.Values)
	c.link(s.Items)
}

func (c *Catalog) definition(name string) *Schema {
	if definition, ok := c.definitions[name]; ok || name == "" {
		return definition
	}
	return c.builtInDefinition(name)
}
