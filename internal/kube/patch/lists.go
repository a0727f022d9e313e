package patch

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// compoundKey stands in, during a merge, for the several keys of a custom
// resource's list: the engine knows only one.
const compoundKey = "\x00key"

// walk calls visit for value and everything inside it, in a fixed order. In a
// patch, the list of a $setElementOrder has the schema of the list that it orders.
func walk(s *apischema.Schema, value any, path yamlpath.Path, visit func(*apischema.Schema, any, yamlpath.Path)) {
	visit(s, value, path)
	for i, item := range apiobject.ListAt(value) {
		walk(s.Item(), item, path.Item(i), visit)
	}
	m := apiobject.MapAt(value)
	for _, key := range apiobject.Keys(m) {
		field, _ := s.Field(strings.TrimPrefix(key, "$setElementOrder/"))
		walk(field, m[key], path.Key(key), visit)
	}
}

func addCompoundKeys(kind *apischema.Kind, data apiobject.Map) {
	if kind.BuiltIn {
		return
	}
	walk(kind.Schema, data, nil, func(s *apischema.Schema, value any, _ yamlpath.Path) {
		if _, key := mergingOf(s, false); key == compoundKey {
			for _, item := range apiobject.MapsAt(value) {
				if selector := s.Selector(item); selector != nil {
					item[compoundKey] = selector.String()
				}
			}
		}
	})
}

func removeCompoundKeys(kind *apischema.Kind, data apiobject.Map) {
	if !kind.BuiltIn {
		walk(nil, data, nil, func(_ *apischema.Schema, value any, _ yamlpath.Path) { delete(apiobject.MapAt(value), compoundKey) })
	}
}

// keylessItem finds the first item of a merged list that lacks its key.
func keylessItem(kind *apischema.Kind, data apiobject.Map) (found yamlpath.Path, keys []string) {
	walk(kind.Schema, data, nil, func(s *apischema.Schema, value any, path yamlpath.Path) {
		_, key := mergingOf(s, kind.BuiltIn)
		for i, item := range apiobject.ListAt(value) {
			switch {
			case found != nil || key == "" || apiobject.Get(item, "$patch") == "replace":
			case key == compoundKey && s.Selector(item) == nil:
				found = path.Item(i)
				keys = s.Keys()
			case key != compoundKey && apiobject.Get(item, key) == nil:
				found = path.Item(i)
				keys = []string{key}
			}
		}
	})
	return found, keys
}

// badDirective finds the first $patch that is neither replace nor delete.
func badDirective(data apiobject.Map) (found yamlpath.Path) {
	walk(nil, data, nil, func(_ *apischema.Schema, value any, path yamlpath.Path) {
		if directive, ok := apiobject.MapAt(value)["$patch"]; ok && found == nil && directive != "replace" && directive != "delete" {
			found = path.Key("$patch")
		}
	})
	return found
}

// firstPath finds the first field that keys lead to, through any item of the lists on the way.
func firstPath(value any, path yamlpath.Path, keys []string) yamlpath.Path {
	if len(keys) == 0 {
		return path
	}
	for i, item := range apiobject.ListAt(value) {
		if found := firstPath(item, path.Item(i), keys); found != nil {
			return found
		}
	}
	if next, ok := apiobject.MapAt(value)[keys[0]]; ok {
		return firstPath(next, path.Key(keys[0]), keys[1:])
	}
	return nil
}

// Collision is an item of a list that a strategic merge cannot tell from an earlier one.
type Collision struct {
	List, Item, Earlier yamlpath.Path
	// Key is the field that the two have in common.
	Key string
	// Distinct means that server-side apply, which may know more keys, tells them apart.
	Distinct bool
}

// Collisions finds the items that client-side apply would take for one another.
func Collisions(kind *apischema.Kind, data apiobject.Map) []Collision {
	var found []Collision
	walk(kind.Schema, data, nil, func(s *apischema.Schema, value any, path yamlpath.Path) {
		if s == nil || s.MergeKey == "" {
			return
		}
		first := map[string]int{}
		items := apiobject.ListAt(value)
		for i, item := range items {
			id := string(apiobject.JSON(apiobject.Get(item, s.MergeKey)))
			if earlier, ok := first[id]; ok {
				distinct := !slices.Equal(s.Selector(item), s.Selector(items[earlier]))
				found = append(found, Collision{path, path.Item(i), path.Item(earlier), s.MergeKey, distinct})
			} else {
				first[id] = i
			}
		}
	})
	return found
}
