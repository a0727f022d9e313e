// Package apischema knows the shape of Kubernetes objects: the built-in kinds and those of some
// add-ons from schemas embedded here, and others from CRDs, OpenAPI documents and JSON Schemas.
//
// Nothing is parsed until a kind is asked for, and then only its group and the
// groups that it refers to.
package apischema

import (
	"fmt"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// The values of Schema.Type. A schema without one takes any value.
const (
	Object      = "object"
	Array       = "array"
	String      = "string"
	Integer     = "integer"
	Number      = "number"
	Boolean     = "boolean"
	IntOrString = "int-or-string"
	Quantity    = "quantity"
)

// Zero says what the Go type behind a built-in field does with its zero value.
// OpenAPI does not tell, yet it decides what the API server stores.
type Zero string

const (
	// ZeroKept is an optional pointer: stored as written.
	ZeroKept Zero = ""
	// ZeroOmitted is not stored when it is false, 0 or empty.
	ZeroOmitted Zero = "omit"
	// ZeroFilled is stored as false, 0 or empty when it is absent.
	ZeroFilled Zero = "fill"
	// ZeroNull is stored as null when it is absent.
	ZeroNull Zero = "null"
)

// Schema describes a value. A nil Schema takes any value.
type Schema struct {
	// Name is the definition that the value is of, such as core.v1.PodSpec. A
	// Catalog copies the definition's content here before it hands a Schema out.
	Name string `json:"ref,omitempty"`

	Type       string             `json:"type,omitempty"`
	Format     string             `json:"format,omitempty"`
	Properties map[string]*Schema `json:"properties,omitempty"`
	// Values describes what a map holds under keys that are not Properties.
	Values   *Schema  `json:"values,omitempty"`
	Items    *Schema  `json:"items,omitempty"`
	Required []string `json:"required,omitempty"`
	Enum     []string `json:"enum,omitempty"`
	Default  any      `json:"default,omitempty"`
	Nullable bool     `json:"nullable,omitempty"`
	// Open means that a map keeps keys which the schema does not name.
	Open bool `json:"open,omitempty"`
	Zero Zero `json:"zero,omitempty"`

	// Constraints is nil if there are none. The built-in kinds have theirs as code.
	Constraints *Constraints `json:"constraints,omitempty"`

	// How server-side apply merges.
	ListType string   `json:"listType,omitempty"`
	ListKeys []string `json:"listKeys,omitempty"`
	MapType  string   `json:"mapType,omitempty"`

	// How a strategic merge patch merges.
	Strategy string `json:"strategy,omitempty"`
	MergeKey string `json:"mergeKey,omitempty"`

	linked bool
}

// Field returns the schema of what a map holds under key, and whether the key is allowed.
func (s *Schema) Field(key string) (field *Schema, known bool) {
	if s == nil {
		return nil, true
	}
	if field, ok := s.Properties[key]; ok {
		return field, true
	}
	return s.Values, s.Values != nil || s.Open || s.Type == ""
}

// Item returns the schema of the items of a list.
func (s *Schema) Item() *Schema {
	if s == nil {
		return nil
	}
	return s.Items
}

// Keys returns the fields that tell the items of a list apart, if it has any.
func (s *Schema) Keys() []string {
	switch {
	case s == nil:
		return nil
	case s.ListType == "map":
		return s.ListKeys
	case s.ListType == "" && s.MergeKey != "":
		return []string{s.MergeKey}
	}
	return nil
}

// Selector identifies an item of a list by its Keys, as in port=53,protocol=UDP.
// It is empty if the list has no keys, or the item lacks one with no default.
func (s *Schema) Selector(item any) yamlpath.Selector {
	var selector yamlpath.Selector
	for _, key := range s.Keys() {
		value := apiobject.Get(item, key)
		if field, _ := s.Items.Field(key); value == nil && field != nil {
			value = field.Default
		}
		switch value.(type) {
		case nil, apiobject.Map, []any:
			return nil
		}
		selector = append(selector, yamlpath.Field{Key: key, Value: fmt.Sprint(value)})
	}
	return selector
}

// DefaultKeys returns those of a list's Keys that an item may leave out, with their defaults.
func (s *Schema) DefaultKeys() []yamlpath.Field {
	var defaults []yamlpath.Field
	for _, key := range s.Keys() {
		if field, _ := s.Items.Field(key); field != nil && field.Default != nil {
			defaults = append(defaults, yamlpath.Field{Key: key, Value: fmt.Sprint(field.Default)})
		}
	}
	return defaults
}

// Kind is what is known of one version of a kind.
type Kind struct {
	APIVersion    string `json:"apiVersion"`
	Kind          string `json:"kind"`
	ClusterScoped bool   `json:"clusterScoped,omitempty"`
	// Aliases holds the plural and the short names.
	Aliases []string `json:"aliases,omitempty"`
	// Status means that status is written through a subresource only.
	Status bool `json:"status,omitempty"`
	// Replicas is the field that the scale subresource writes, if there is one.
	Replicas []string `json:"replicas,omitempty"`
	Schema   *Schema  `json:"schema"`

	// BuiltIn means that the API server has a Go type for the kind.
	BuiltIn bool `json:"-"`
	// Approximate means that Schema is that of a later version.
	Approximate bool `json:"-"`
	// LacksDefaults means that Schema came from OpenAPI v2, which has no defaults, nulls or alternatives.
	LacksDefaults bool `json:"-"`
	// Guessed means that no schema was found: only metadata is described.
	Guessed bool `json:"-"`
}

// Group is the content of one embedded file. That of a release after Assumed holds only what is new or changed.
type Group struct {
	Kinds []*Kind `json:"kinds"`
	// Optional names the kinds that are served only if they are switched on, each as APIVERSION KIND.
	Optional    []string           `json:"optional"`
	Definitions map[string]*Schema `json:"definitions"`
}
