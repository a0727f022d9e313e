package helm

// A release's values get the defaults of its charts from the top down. A null
// removes a default, but only once it has reached the chart whose default that is.
// Helm 3 and Helm 4 differ in the nulls that remain.

import (
	"maps"
	"slices"

	"github.com/kply/kply/internal/support/diag"
)

const globalKey = "global"

// addDefaults completes the values of m, and of all below it, in place. With keepNulls, no null takes effect yet.
func (m *member) addDefaults(given map[string]any, keepNulls bool) error {
	dropsOwnNulls := m.helm >= Helm4 && !keepNulls
	for key, fallback := range m.base {
		value, isGiven := given[key]
		table, isTable := value.(map[string]any)
		fallbackTable, hasTable := fallback.(map[string]any)
		switch {
		case !isGiven && fallback == nil && dropsOwnNulls:
		case !isGiven && hasTable && dropsOwnNulls:
			given[key] = copyWithoutNulls(fallbackTable)
		case !isGiven:
			given[key] = copyValue(fallback)
		case value == nil && !keepNulls:
			delete(given, key)
		case !isTable || !hasTable:
		case keepNulls || m.hasMember(key):
			m.helm.fillIn(table, copyMap(fallbackTable), true)
		case dropsOwnNulls:
			m.helm.fillIn(table, copyWithoutNulls(fallbackTable), false)
		default:
			m.helm.fillIn(table, copyMap(fallbackTable), false)
		}
	}
	for _, each := range m.members {
		if _, isGiven := given[each.name]; !isGiven {
			given[each.name] = map[string]any{}
		}
		own, isTable := given[each.name].(map[string]any)
		if !isTable {
			return diag.Errorf(m.metadataAt("dependencies"), "expected a map as the value of %s, which holds the values of that subchart", each.name)
		}
		m.helm.passGlobals(given, own)
		if err := each.addDefaults(own, keepNulls); err != nil {
			return err
		}
	}
	return nil
}

func (m *member) hasMember(name string) bool {
	return slices.ContainsFunc(m.members, func(each *member) bool { return each.name == name })
}

// fillIn gives table what it lacks of fallback, at every depth, and shares that with it.
// Unless keepNulls, a null in table removes its key where it hides a fallback.
func (v Version) fillIn(table, fallback map[string]any, keepNulls bool) {
	for key, below := range fallback {
		value, isGiven := table[key]
		inner, isTable := value.(map[string]any)
		innerFallback, hasTable := below.(map[string]any)
		switch {
		case !isGiven:
			table[key] = below
		case value == nil && !keepNulls && (below != nil || v == Helm3):
			delete(table, key)
		case isTable && hasTable:
			v.fillIn(inner, innerFallback, keepNulls)
		}
	}
}

// passGlobals puts the globals of a chart over those of a subchart. A map and a scalar never replace each other.
func (v Version) passGlobals(parent, child map[string]any) {
	from, parentFits := tableOrNone(parent, globalKey)
	to, childFits := tableOrNone(child, globalKey)
	if !parentFits || !childFits {
		return
	}
	for key, value := range from {
		table, isTable := value.(map[string]any)
		own, hasOwn := to[key]
		ownTable, hasOwnTable := own.(map[string]any)
		switch {
		case isTable && (hasOwnTable || !hasOwn):
			// As in Helm, the maps further down stay the parent's, which so gets some of the child's globals.
			table = maps.Clone(table)
			v.fillIn(table, ownTable, true)
			to[key] = table
		case !isTable && !hasOwnTable:
			to[key] = value
		}
	}
	child[globalKey] = to
}

// tableOrNone returns the map under a key, or a new one if the key is missing.
func tableOrNone(m map[string]any, key string) (table map[string]any, ok bool) {
	value, has := m[key]
	if !has {
		return map[string]any{}, true
	}
	table, ok = value.(map[string]any)
	return table, ok
}

func copyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return copyMap(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = copyValue(item)
		}
		return items
	}
	return value
}

func copyMap(m map[string]any) map[string]any {
	copied := make(map[string]any, len(m))
	for key, value := range m {
		copied[key] = copyValue(value)
	}
	return copied
}

// copyWithoutNulls leaves those that are within lists.
func copyWithoutNulls(m map[string]any) map[string]any {
	copied := make(map[string]any, len(m))
	for key, value := range m {
		if table, isTable := value.(map[string]any); isTable {
			copied[key] = copyWithoutNulls(table)
		} else if value != nil {
			copied[key] = copyValue(value)
		}
	}
	return copied
}
