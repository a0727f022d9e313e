package advice

import (
	"iter"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// field is a value of an object, with what stands around it. An item of a list stands where its list does.
type field struct {
	value *yaml.Node
	// holder is the map that it is in, and list the list that holder is an item of, if any.
	holder, list *yaml.Node
	// key is its own or that of its list, and parent the same for holder.
	key, parent string
}

// fields yields the maps and scalars of o, apart from schemas and a Secret's data.
func (o *object) fields() iter.Seq[field] {
	return func(yield func(field) bool) {
		if kind := o.Id().Kind; kind == secret.Kind || kind == "CustomResourceDefinition" {
			field{value: node.Get(o.Outline(), "metadata"), key: "metadata"}.each(nil, yield)
		} else {
			field{value: o.Node()}.each(nil, yield)
		}
	}
}

func (f field) each(list *yaml.Node, yield func(field) bool) bool {
	if node.IsList(f.value) {
		for _, item := range f.value.Content {
			if !(field{item, f.holder, f.list, f.key, f.parent}).each(f.value, yield) {
				return false
			}
		}
		return true
	}
	for key, value := range node.Entries(f.value) {
		if !(field{value, f.value, list, key.Value, f.key}).each(nil, yield) {
			return false
		}
	}
	return yield(f)
}

// texts returns the scalars of a list.
func texts(list *yaml.Node) (all []string) {
	for _, item := range node.Items(list) {
		all = append(all, node.Text(item))
	}
	return all
}
