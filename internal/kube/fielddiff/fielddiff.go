// Package fielddiff compares two states of an object, field by field.
//
// It finds no change exactly when the two are equal, and no change that it
// returns holds a value of a Secret unless that was asked for.
package fielddiff

import (
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Op is what happens to a field.
type Op string

// Reordered is for a list whose items have keys; changes to the items come apart from it.
const (
	Added     Op = "added"
	Removed   Op = "removed"
	Changed   Op = "changed"
	Reordered Op = "reordered"
)

// Change is what happens to one field.
type Change struct {
	Op Op `json:"op"`
	// Path is written as in kustomize's replacements: spec.containers.[name=app].image.
	Path string `json:"path"`
	// Before and After are the values, or for a reordered list the keys of its items.
	Before any `json:"before,omitempty"`
	After  any `json:"after,omitempty"`
	// Masked means that the values are left out, since they are or may hold a Secret's.
	Masked bool `json:"masked,omitempty"`
}

// Found is a Change, and the way to its field in each state.
type Found struct {
	Change
	Place
}

// Place is one field in both states. The two paths differ where list items have moved.
type Place struct{ Old, New yamlpath.Path }

func (p Place) key(key string) Place { return Place{p.Old.Key(key), p.New.Key(key)} }

// Compare returns what differs between two objects, which may have been through Conceal.
func Compare(s *apischema.Schema, before, after apiobject.Map) []Found {
	var d differ
	d.maps(s, Place{}, before, after)
	return d.found
}

// absent stands for a field that is not there, which is not the same as null.
type absent struct{}

func valueAt(m apiobject.Map, key string) any {
	if value, ok := m[key]; ok {
		return value
	}
	return absent{}
}

type differ struct{ found []Found }

func (d *differ) add(op Op, at Place, before, after any) {
	change := Change{Op: op, Path: at.New.String(), Masked: isHidden(before) || isHidden(after)}
	if !change.Masked {
		change.Before, change.After = Shown(before), Shown(after)
	}
	d.found = append(d.found, Found{change, at})
}

func (d *differ) maps(s *apischema.Schema, at Place, before, after apiobject.Map) {
	for _, key := range apiobject.Keys(before, after) {
		field, _ := s.Field(key)
		d.values(field, at.key(key), valueAt(before, key), valueAt(after, key))
	}
}

func (d *differ) values(s *apischema.Schema, at Place, before, after any) {
	if apiobject.Equal(before, after) {
		return
	}
	oldMap, wasMap := before.(apiobject.Map)
	newMap, isMap := after.(apiobject.Map)
	oldList, wasList := before.([]any)
	newList, isList := after.([]any)
	comes, goes := before == absent{}, after == absent{}
	// A map that comes or goes shows key by key if its keys are the user's own.
	byKey := (comes || goes) && len(oldMap)+len(newMap) > 0 && s != nil && s.Values != nil
	switch {
	case wasMap && isMap || byKey:
		d.maps(s, at, oldMap, newMap)
	case wasList && isList:
		d.lists(s, at, oldList, newList)
	case comes:
		d.add(Added, at, nil, after)
	case goes:
		d.add(Removed, at, before, nil)
	default:
		d.add(Changed, at, before, after)
	}
}
