package schema

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// Type is what a Schema says of one place in an object, which may be nothing.
// Walk down from Schema.Root.
type Type struct {
	schema *Schema
	shape  *shape
	// hidden is what the built-in schema says of the same place, as part of an
	// object of hiddenKind, where a schema file has taken over.
	hidden     *shape
	hiddenKind *yaml.Node
}

// Scalar says what a field wants of a scalar.
type Scalar uint8

// A field that takes a number or a string, such as a port, is NotString: it
// reads digits in quotes as a name.
const (
	Unknown Scalar = iota
	String
	NotString
)

// Root returns the type of a document, which is unknown until Object finds its kind.
func (s *Schema) Root() Type { return Type{schema: s.orBuiltin()} }

// Field returns the type of a field of a map.
func (t Type) Field(name string) Type {
	t.shape = t.schema.field(t.shape, name)
	t.hidden = builtin.field(t.hidden, name)
	return t
}

// Item returns the type of the items of a list.
func (t Type) Item() Type {
	t.shape, t.hidden = t.schema.item(t.shape), builtin.item(t.hidden)
	return t
}

// Object returns t, or where the schema leaves the place open, the type of the
// first map whose apiVersion and kind it knows. Either map may be nil.
func (t Type) Object(first, second *yaml.Node) Type {
	open := t.shape == nil || t.shape.open
	hides := t.hidden == nil && t.schema.custom != nil
	for _, object := range [...]*yaml.Node{first, second} {
		if !open {
			break
		}
		name := typeName{apiVersion: node.Text(object, "apiVersion")}
		if name.apiVersion == "" {
			continue
		}
		name.kind = node.Text(object, "kind")
		if name.kind == "" {
			continue
		}
		if hides && t.hidden == nil {
			t.hidden = builtin.kind(name)
			t.hiddenKind = node.Get(object, "kind")
		}
		if found := t.schema.kind(name); found != nil {
			t.shape = found
			open = false
		}
	}
	return t
}

// Merges reports whether a list is merged with its patch, and not replaced by it.
func (t Type) Merges() bool { return t.shape != nil && t.shape.merged }

// Keys returns the fields that identify the items of a list that merges. A list
// of scalars has none. The caller must not change them.
func (t Type) Keys() []string {
	if t.shape == nil {
		return nil
	}
	return t.shape.keys
}

// Err says why the schema cannot say how a list merges, if it cannot.
func (t Type) Err() error {
	if t.shape == nil {
		return nil
	}
	return t.shape.fault
}

// Scalar says what the field wants of a scalar.
func (t Type) Scalar() Scalar {
	for _, s := range [...]*shape{t.shape, t.hidden} {
		if s != nil && s.scalar != Unknown {
			return s.scalar
		}
	}
	return Unknown
}

// Hidden returns the built-in type that a schema file hides in this place, if
// any, and the kind that it is part of.
func (t Type) Hidden() (hidden Type, kind string) {
	return Type{schema: &builtin, shape: t.hidden}, node.Text(t.hiddenKind)
}
