package apiobject

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// Written returns the value that kubectl reads from the text that n was parsed from.
func Written(n *yaml.Node) (any, error) {
	switch {
	case n == nil:
		return nil, nil
	case node.IsList(n):
		return listOf(n, Written)
	case node.IsMap(n):
		m := make(Map, len(n.Content)/2)
		for keyNode, value := range node.Entries(n) {
			key, err := scalar.Key11(keyNode)
			if err != nil {
				return nil, diag.At(source.Of(keyNode), err)
			}
			m[key], err = Written(value)
			if err != nil {
				return nil, err
			}
		}
		return m, nil
	}
	value, err := scalar.YAML11(n)
	return valueOf(value), diag.At(source.Of(n), err)
}

// Printed returns the object that kubectl reads once a build has printed root.
// It takes its settings from rep, and leaves warnings to the printing.
func Printed(root *yaml.Node, rep *diag.Reporter) (Object, error) {
	return new(Reader).Printed(root, rep)
}

// Equal is reflect.DeepEqual, made many times faster for the values of objects. But a nil map or list equals an empty one.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case Map:
		other, isMap := b.(Map)
		return isMap && maps.EqualFunc(a, other, Equal)
	case []any:
		other, isList := b.([]any)
		return isList && slices.EqualFunc(a, other, Equal)
	case string:
		return a == b
	}
	return reflect.DeepEqual(a, b)
}

// A Reader reads one object after another into the same maps. The zero Reader is ready for use.
type Reader struct {
	// maps holds the small ones, of which the first are in use.
	maps []Map
	used int
}

// Printed is the function of that name, but the Object is valid only until Recycle.
func (r *Reader) Printed(root *yaml.Node, rep *diag.Reporter) (Object, error) {
	value, err := r.printed(root, scalar.Place{}, rep.Fork())
	return Object{Data: MapAt(value), Node: root}, err
}

// Recycle lets r use again the maps of all that it has read.
func (r *Reader) Recycle() {
	for _, m := range r.maps[:r.used] {
		clear(m)
	}
	r.used = 0
}

// smallMap is the size up to which all of Go's maps take the same memory.
const smallMap = 8

func (r *Reader) newMap(size int) Map {
	if size > smallMap {
		return make(Map, size)
	}
	if r.used == len(r.maps) {
		r.maps = append(r.maps, Map{})
	}
	r.used++
	return r.maps[r.used-1]
}

func (r *Reader) printed(n *yaml.Node, at scalar.Place, rep *diag.Reporter) (any, error) {
	switch {
	case node.IsList(n):
		return listOf(n, func(item *yaml.Node) (any, error) { return r.printed(item, at.Inside(n), rep) })
	case node.IsMap(n):
		var buffer [smallMap]scalar.Entry
		entries, err := scalar.Entries(buffer[:], n, at, scalar.ByBytes, rep)
		m := r.newMap(len(entries))
		for i := 0; i < len(entries) && err == nil; i++ {
			m[entries[i].Key.Value], err = r.printed(entries[i].Value, at.Inside(n).Under(entries[i].Key), rep)
		}
		return m, err
	}
	value, err := scalar.Read(n, at, rep)
	return valueOf(value), err
}

func listOf(n *yaml.Node, read func(*yaml.Node) (any, error)) (list []any, err error) {
	list = make([]any, len(n.Content))
	for i := 0; i < len(list) && err == nil; i++ {
		list[i], err = read(n.Content[i])
	}
	return list, err
}

func valueOf(v scalar.Value) any {
	switch v.Kind {
	case scalar.String:
		return v.Text
	case scalar.Bool:
		return v.Text == "true"
	case scalar.Number:
		if integer, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return integer
		}
		number, _ := strconv.ParseFloat(v.Text, 64) // It is JSON, and finite.
		return number
	}
	return nil
}
