// Package apiobject holds Kubernetes objects as kubectl and the API server do:
// as JSON data, in which key order, styles and comments are gone.
//
// A value is nil, bool, int64, float64, string, []any or Map. The tree that an
// Object was read from stays beside its data, so that a path into the data
// leads back to a line of the user's file.
package apiobject

import (
	"fmt"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Map is a JSON object.
type Map = map[string]any

// Object is a Kubernetes object and the tree that it was read from.
type Object struct {
	Data Map
	Node *yaml.Node
	// Finder, which may be nil, is for whoever asks for the places of many fields.
	Finder *yamlpath.Finder
}

// RefOf returns the name that data gives itself.
func RefOf(data Map) objectid.Ref {
	return objectid.Ref{
		APIVersion: Text(data, "apiVersion"), Kind: Text(data, "kind"),
		Namespace: Text(data, "metadata", "namespace"), Name: Text(data, "metadata", "name"),
	}
}

// Describe names an object for a message, as in `Deployment "web"`.
func Describe(data Map) string {
	ref := RefOf(data)
	if ref.Name == "" {
		return ref.Kind
	}
	return fmt.Sprintf("%s %q", ref.Kind, ref.Name)
}

// Get follows keys down from value. It returns nil if one is missing.
func Get(value any, keys ...string) any {
	for _, key := range keys {
		m, _ := value.(Map)
		value = m[key]
	}
	return value
}

// At follows the keys and item numbers of a path down from value. It returns nil if one is missing.
func At(value any, path yamlpath.Path) any {
	for _, step := range path {
		if i, err := strconv.Atoi(step.Key); err == nil && 0 <= i && i < len(ListAt(value)) {
			value = ListAt(value)[i]
		} else {
			value = Get(value, step.Key)
		}
	}
	return value
}

// Text returns the string under keys, or "".
func Text(value any, keys ...string) string {
	text, _ := Get(value, keys...).(string)
	return text
}

// MapAt returns the map under keys, or nil.
func MapAt(value any, keys ...string) Map {
	m, _ := Get(value, keys...).(Map)
	return m
}

// ListAt returns the list under keys, or nil.
func ListAt(value any, keys ...string) []any {
	list, _ := Get(value, keys...).([]any)
	return list
}

// MapsAt returns the maps among the items of the list under keys.
func MapsAt(value any, keys ...string) []Map {
	var found []Map
	for _, item := range ListAt(value, keys...) {
		if m, ok := item.(Map); ok {
			found = append(found, m)
		}
	}
	return found
}

// Set puts value under keys. Whatever on the way is not a map becomes one.
func Set(m Map, value any, keys ...string) {
	last := len(keys) - 1
	for _, key := range keys[:last] {
		if MapAt(m, key) == nil {
			m[key] = Map{}
		}
		m = MapAt(m, key)
	}
	m[keys[last]] = value
}

// Carry makes the field under keys in m what it is in from, present or absent.
func Carry(m, from Map, keys ...string) {
	last := len(keys) - 1
	if value, ok := MapAt(from, keys[:last]...)[keys[last]]; ok {
		Set(m, Clone(value), keys...)
	} else {
		delete(MapAt(m, keys[:last]...), keys[last])
	}
}

// Clone returns a deep copy.
func Clone[T any](value T) T {
	clone, _ := runtime.DeepCopyJSONValue(value).(T)
	return clone
}

// Keys returns the keys of all the maps, sorted, each once.
func Keys(all ...Map) []string {
	var keys []string
	for _, m := range all {
		keys = slices.Grow(keys, len(m))
		for key := range m {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// DescribeValue names the type of a value for a message.
func DescribeValue(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case Map:
		return "a map"
	case []any:
		return "a list"
	case bool:
		return "a boolean"
	case string:
		return "a string"
	}
	return "a number"
}
