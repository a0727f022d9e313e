// Package field walks an object of any kind, for the checks that go by the names of its keys.
package field

import (
	"iter"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// Field is a value of an object, with what stands around it. An item of a list stands where its list does.
type Field struct {
	Value *yaml.Node
	// Holder is the map that it is in, and List the list that Holder is an item of, if any.
	Holder, List *yaml.Node
	// Key is its own or that of its list, and Parent the same for Holder.
	Key, Parent string
}

// Of yields the maps and scalars of an object, apart from schemas and a Secret's data.
func Of(object *resource.Resource) iter.Seq[Field] {
	if kind := object.Id().Kind; kind == secret.Kind || kind == "CustomResourceDefinition" {
		return Under("metadata", node.Get(object.Outline(), "metadata"))
	}
	return Under("", object.Node())
}

// Under yields the maps and scalars of the value of a key.
func Under(key string, value *yaml.Node) iter.Seq[Field] {
	return func(yield func(Field) bool) { Field{Value: value, Key: key}.each(nil, yield) }
}

func (f Field) each(list *yaml.Node, yield func(Field) bool) bool {
	if node.IsList(f.Value) {
		for _, item := range f.Value.Content {
			if !(Field{item, f.Holder, f.List, f.Key, f.Parent}).each(f.Value, yield) {
				return false
			}
		}
		return true
	}
	for key, value := range node.Entries(f.Value) {
		if !(Field{value, f.Value, list, key.Value, f.Key}).each(nil, yield) {
			return false
		}
	}
	return yield(f)
}
