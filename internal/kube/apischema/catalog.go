package apischema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/objectid"
)

// ObjectMeta is the Name of the schema of every object's metadata.
const ObjectMeta = "meta.v1.ObjectMeta"

// Catalog finds the schemas of kinds. The zero Catalog knows the built-in ones.
// It is not safe for concurrent use.
type Catalog struct {
	// Release is that of the built-in kinds. One that is not embedded stands for the nearest that is.
	Release Release

	// groups holds the embedded files that were read, by name.
	groups map[string]builtInGroup
	addons map[string]*Addon
	// definitions and added hold what the user supplied, which comes first.
	definitions map[string]*Schema
	added       map[kindID]func() *Kind
	crds        crd.Index
	// ofAddon holds the definitions of an add-on, in a Catalog of its own.
	ofAddon lazyDefinitions
}

// builtInGroup is a Group in one release, without its Definitions.
type builtInGroup struct {
	Group
	definitions lazyDefinitions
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

// IsOptional reports whether the API server has a kind, but serves it only if it is switched on.
func (c *Catalog) IsOptional(ref objectid.Ref) bool {
	return slices.Contains(c.group(fileOf(ref.Group())).Optional, ref.APIVersion+" "+ref.Kind)
}

// fileOf returns the name of the file that has an API group, or the package of a definition.
func fileOf(name string) string {
	first, _, _ := strings.Cut(cmp.Or(name, "core"), ".")
	return first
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
	kinds := c.group(fileOf(group)).Kinds
	if len(kinds) == 0 || objectid.Group(kinds[0].APIVersion) != group {
		return nil
	}
	return kinds
}

func (c *Catalog) builtInDefinition(name string) *Schema {
	return c.group(fileOf(name)).definitions.get(name)
}

// group returns the built-in group of a name, which is empty if there is none.
func (c *Catalog) group(name string) builtInGroup {
	group, ok := c.groups[name]
	if ok {
		return group
	}
	group.definitions = lazyDefinitions{}
	for release := Assumed; release <= c.Release.nearestEmbedded(); release++ {
		var changes Group
		if load("builtin/"+release.String()+"/"+name+".json", &changes, group.definitions) {
			group.Kinds = append(group.Kinds, changes.Kinds...)
			group.Optional = changes.Optional
		}
	}
	for _, kind := range group.Kinds {
		kind.BuiltIn = true
	}
	if c.groups == nil {
		c.groups = map[string]builtInGroup{}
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
		s.Type = definition.Type
		s.Format = definition.Format
		s.Enum = definition.Enum
		s.Open = definition.Open
		s.Properties, s.Required = definition.Properties, definition.Required
		s.Values = definition.Values
		s.Items = definition.Items
		s.Constraints = definition.Constraints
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
	ofAddon := c.ofAddon.get(name)
	if ofAddon != nil {
		return ofAddon
	}
	if definition, ok := c.definitions[name]; ok || name == "" {
		return definition
	}
	return c.builtInDefinition(name)
}
