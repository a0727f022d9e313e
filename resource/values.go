package resource

import (
	"encoding/json"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// ErrNoField marks the failure of Get on a field that the object does not have.
var ErrNoField = errors.New("no such field")

// FromMap returns the Resource for an object, whose values may be any that
// encoding/json can write. It keeps nothing of the map.
func FromMap(object map[string]any) (*Resource, error) {
	root, err := treeOf(object)
	if err != nil {
		return nil, err
	}
	return New(root)
}

// Map returns a copy of the object as it is printed, in the types of
// unstructured: map[string]any, []any, string, int64, float64, bool and nil.
func (r *Resource) Map() (map[string]any, error) {
	value, err := r.valueAt(nil)
	return apiobject.MapAt(value), err
}

// Get returns a copy of the value of a field, in the types of Map. The path is
// one that kply explain takes, such as spec.containers[name=app].image. If the
// field is missing, the error is ErrNoField.
func (r *Resource) Get(path string) (any, error) {
	parsed, err := yamlpath.Parse(path)
	if err != nil {
		return nil, err
	}
	return r.valueAt(parsed)
}

func (r *Resource) valueAt(path yamlpath.Path) (any, error) {
	unheard := new(diag.Reporter) // Whoever prints the object warns.
	finished, err := r.Finished(unheard)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.id, err)
	}
	field := path.Get(finished.Node())
	if field == nil {
		return nil, fmt.Errorf("%s: %w: %s", r.id, ErrNoField, path)
	}
	// Printed reads a map, whose style must be flow if any above the field is.
	holder := node.With(node.Map(source.Of(field)), path.String(), field)
	for depth := range path {
		holder.Style |= path[:depth].Get(finished.Node()).Style & yaml.FlowStyle
	}
	printed, err := apiobject.Printed(holder, unheard)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.id, err)
	}
	return printed.Data[path.String()], nil
}

// With returns r with a field set to any value that encoding/json can write.
// The path is as for Get. Missing maps on the way are made, and so is an item
// that is named by a key. A nil value writes null.
func (r *Resource) With(path string, value any) (*Resource, error) {
	parsed, err := yamlpath.Parse(path)
	if err != nil {
		return nil, err
	}
	root, err := treeOf(value)
	if err == nil {
		root, err = parsed.With(r.Node(), root)
	}
	edited := r
	if err == nil {
		edited = r.WithNode(root)
		err = edited.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.id, err)
	}
	return edited, nil
}

// treeOf returns the nodes for a Go value. They are written nowhere.
func treeOf(value any) (*yaml.Node, error) {
	// Only a map or a list is read as JSON.
	text, err := json.Marshal([]any{value})
	if err != nil {
		return nil, err
	}
	lists, err := apiobject.Documents(new(source.Set).Add("", string(text)), new(diag.Reporter))
	if err != nil {
		return nil, err
	}
	settle(lists[0])
	return lists[0].Content[0], nil
}

// settle takes the positions off a new tree, and gives its numbers the tags that
// YAML's parser would: vars take a scalar without one for a string.
func settle(n *yaml.Node) {
	source.Pos{}.Stamp(n).Tag = n.ShortTag()
	for _, child := range n.Content {
		settle(child)
	}
}
