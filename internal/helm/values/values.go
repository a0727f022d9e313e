// Package values holds the values of charts and releases, each with the place where it was written.
package values

import (
	"maps"
	"slices"
	"strconv"

	"github.com/kply/kply/internal/support/source"
)

// Value is a scalar, a Map or a List.
type Value struct {
	// Data is nil, a bool, a string, a float64, a Map or a List. As in Helm, only Set makes an int64.
	Data any
	// At has the mark of a Secret if the value came from one. KeyAt is the place of its key, if it is in a Map.
	At, KeyAt source.Pos
}

// Map is a map of values, as at the top of a file. Only Set writes to one.
type Map map[string]*Value

// List is a list of values.
type List []*Value

// Overlaid returns m with over on top, as Helm merges files of values: maps by key, and anything else whole.
// The result is a new Map, but shares with both all that it did not have to merge.
func (m Map) Overlaid(over Map) Map {
	merged := make(Map, len(m)+len(over))
	maps.Copy(merged, m)
	for key, value := range over {
		below, wasMap := m[key].data().(Map)
		above, isMap := value.Data.(Map)
		if wasMap && isMap {
			value = &Value{below.Overlaid(above), value.At, value.KeyAt}
		}
		merged[key] = value
	}
	return merged
}

func (v *Value) data() any {
	if v == nil {
		return nil
	}
	return v.Data
}

// Child returns the value of a key, or the item with a number, or nil. v may be nil.
func (v *Value) Child(key string) *Value {
	switch data := v.data().(type) {
	case Map:
		return data[key]
	case List:
		index, err := strconv.Atoi(key)
		if err == nil && 0 <= index && index < len(data) {
			return data[index]
		}
	}
	return nil
}

// IsLeaf reports whether v holds no other values: it is a scalar, or an empty Map or List.
func (v *Value) IsLeaf() bool {
	switch data := v.Data.(type) {
	case Map:
		return len(data) == 0
	case List:
		return len(data) == 0
	}
	return true
}

// Walk calls visit for every value in m, by the order of keys, and goes below those for which it returns true.
// The path is valid only during the call.
func (m Map) Walk(visit func(path []string, v *Value) bool) { walk(m, make([]string, 0, 16), visit) }

func walk(data any, path []string, visit func([]string, *Value) bool) {
	enter := func(key string, v *Value) {
		below := append(path, key) //nolint:gocritic // Each call may write over the last one's path.
		if visit(below, v) {
			walk(v.Data, below, visit)
		}
	}
	switch data := data.(type) {
	case Map:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			enter(key, data[key])
		}
	case List:
		for i, item := range data {
			enter(strconv.Itoa(i), item)
		}
	}
}

// Secrets returns the scalars that have the mark of a Secret, and something to hide.
func (m Map) Secrets() []*Value {
	var secrets []*Value
	m.Walk(func(_ []string, v *Value) bool {
		switch v.Data.(type) {
		case string, bool, float64, int64:
			if v.At.IsSecret() && v.Data != "" {
				secrets = append(secrets, v)
			}
		}
		return true
	})
	return secrets
}

// Plain returns new maps and lists of Go's own, as templates get them. A value in replaced gives way to what stands there.
func (m Map) Plain(replaced map[*Value]any) map[string]any {
	plain := make(map[string]any, len(m))
	for key, value := range m {
		plain[key] = value.Plain(replaced)
	}
	return plain
}

// Plain is Map.Plain for any value.
func (v *Value) Plain(replaced map[*Value]any) any {
	if other, ok := replaced[v]; ok {
		return other
	}
	switch data := v.Data.(type) {
	case Map:
		return data.Plain(replaced)
	case List:
		items := make([]any, len(data))
		for i, item := range data {
			items[i] = item.Plain(replaced)
		}
		return items
	}
	return v.Data
}
