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

// maxMerged bounds the entries that one release may merge and copy. Aliases and imports multiply them at each level of subcharts.
const maxMerged = 5_000_000

// A merger merges and copies plain values. Past its limits it does no more, and err says so.
type merger struct {
	helm           Version
	entries, depth int
}

// enter counts a map or a list. If it returns true, leave must follow.
func (g *merger) enter(entries int) bool {
	g.entries += entries + 1
	if g.depth > maxValueDepth { // An import has made a map hold itself.
		g.entries += maxMerged
	}
	if g.entries > maxMerged {
		return false
	}
	g.depth++
	return true
}

func (g *merger) leave() { g.depth-- }

func (g *merger) err(m *member) error {
	if g.entries > maxMerged {
		return diag.Errorf(m.metadataAt("dependencies"), "the values of the chart and its dependencies come to more than %d", maxMerged)
	}
	return nil
}

// addDefaults completes the values of m, and of all below it, in place. With keepNulls, no null takes effect yet.
func (g *merger) addDefaults(m *member, given map[string]any, keepNulls bool) error {
	g.addOwnDefaults(m, given, keepNulls)
	for _, each := range m.members {
		if _, isGiven := given[each.name]; !isGiven {
			given[each.name] = map[string]any{}
		}
		own, isTable := given[each.name].(map[string]any)
		if !isTable {
			return diag.Errorf(m.metadataAt("dependencies"),
				"expected a map as the value of %s, which holds the values of that subchart", each.name)
		}
		g.passGlobals(given, own)
		if err := g.addDefaults(each, own, keepNulls); err != nil {
			return err
		}
	}
	return g.err(m)
}

func (g *merger) addOwnDefaults(m *member, given map[string]any, keepNulls bool) {
	g.entries += len(m.base) + 1
	dropsOwnNulls := g.helm >= Helm4 && !keepNulls
	for key, fallback := range m.base {
		value, isGiven := given[key]
		table, isTable := value.(map[string]any)
		fallbackTable, hasTable := fallback.(map[string]any)
		switch {
		case !isGiven && fallback == nil && dropsOwnNulls:
		case !isGiven && hasTable:
			given[key] = g.copyMap(fallbackTable, dropsOwnNulls)
		case !isGiven:
			given[key] = g.copyValue(fallback)
		case value == nil && !keepNulls:
			delete(given, key)
		case !isTable || !hasTable:
		case m.hasMember(key):
			g.fillIn(table, g.copyMap(fallbackTable, false), true)
		default:
			g.fillIn(table, g.copyMap(fallbackTable, dropsOwnNulls), keepNulls)
		}
	}
}

func (m *member) hasMember(name string) bool {
	return slices.ContainsFunc(m.members, func(each *member) bool { return each.name == name })
}

// fillIn gives table what it lacks of fallback, at every depth, and shares that with it.
// Unless keepNulls, a null in table removes its key where it hides a fallback.
func (g *merger) fillIn(table, fallback map[string]any, keepNulls bool) {
	if !g.enter(len(fallback)) {
		return
	}
	defer g.leave()
	for key, below := range fallback {
		value, isGiven := table[key]
		inner, isTable := value.(map[string]any)
		innerFallback, hasTable := below.(map[string]any)
		switch {
		case !isGiven:
			table[key] = below
		case value == nil && !keepNulls && (below != nil || g.helm == Helm3):
			delete(table, key)
		case isTable && hasTable:
			g.fillIn(inner, innerFallback, keepNulls)
		}
	}
}

// passGlobals puts the globals of a chart over those of a subchart. A map and a scalar never replace each other.
func (g *merger) passGlobals(parent, child map[string]any) {
	from, parentFits := tableOrNone(parent, globalKey)
	to, childFits := tableOrNone(child, globalKey)
	if !parentFits || !childFits {
		return
	}
	for key, value := range from {
		table, isTable := value.(map[string]any)
		own, hasOwn := to[key]
		ownTable, hasOwnTable := own.(map[string]any)
		g.entries += len(table) + 1
		switch {
		case isTable && (hasOwnTable || !hasOwn):
			// As in Helm, the maps further down stay the parent's, which so gets some of the child's globals.
			table = maps.Clone(table)
			g.fillIn(table, ownTable, true)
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

func (g *merger) copyValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return g.copyMap(value, false)
	case []any:
		if !g.enter(len(value)) {
			return nil
		}
		defer g.leave()
		return listOf(value, g.copyValue)
	}
	return value
}

// copyMap with dropNulls leaves only those that are within lists.
func (g *merger) copyMap(m map[string]any, dropNulls bool) map[string]any {
	if !g.enter(len(m)) {
		return map[string]any{}
	}
	defer g.leave()
	copied := make(map[string]any, len(m))
	for key, value := range m {
		if table, isTable := value.(map[string]any); isTable {
			copied[key] = g.copyMap(table, dropNulls)
		} else if value != nil || !dropNulls {
			copied[key] = g.copyValue(value)
		}
	}
	return copied
}
