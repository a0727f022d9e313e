package gotemplate

import "reflect"

// maxValueDepth bounds the nesting of a value that is read whole. One that holds itself passes any bound.
const maxValueDepth = 1000

func errValueTooDeep() error {
	return limitf("the template reads a value that holds itself, or is nested more than %d deep", maxValueDepth)
}

const (
	// memoryPerNode is that of an entry of a map, and a value in it.
	memoryPerNode = 64
	// workPerNodeMeasured is what it takes to find a Size.
	workPerNodeMeasured = 50
)

// Size is that of a value as it would be printed: a part that is shared counts each time.
type Size struct {
	// Nodes counts its keys and values, and Text the bytes of its strings.
	Nodes, Text float64
	// Longest is the length of its longest string.
	Longest float64
	Depth   int
}

// Bytes returns the memory of a copy that shares nothing.
func (s Size) Bytes() float64 { return memoryPerNode*s.Nodes + s.Text }

// A ruler adds up the Size of values. It gives up at a limit on Bytes, or at maxValueDepth.
type ruler struct {
	Size
	limit float64
}

func (r *ruler) hasGivenUp() bool { return r.Depth > maxValueDepth || r.Bytes() > r.limit }

func (r *ruler) addText(length int) {
	r.Text += float64(length)
	r.Longest = max(r.Longest, float64(length))
}

// add is addValue, but quicker on the types that most data has.
func (r *ruler) add(value any, depth int) {
	r.Depth = max(r.Depth, depth)
	switch value := value.(type) {
	case nil, bool, int, int64, float64:
		r.Nodes++
	case string:
		r.Nodes++
		r.addText(len(value))
	case []any:
		r.Nodes++
		for i := 0; i < len(value) && !r.hasGivenUp(); i++ {
			r.add(value[i], depth+1)
		}
	case map[string]any:
		r.Nodes++
		for key, item := range value {
			if r.hasGivenUp() {
				return
			}
			r.Nodes++
			r.addText(len(key))
			r.add(item, depth+1)
		}
	case interface{ AsMap() dict }:
		r.add(value.AsMap(), depth)
	default:
		r.addValue(reflect.ValueOf(value), depth)
	}
}

func (r *ruler) addValue(v reflect.Value, depth int) {
	isDict := v.Kind() == reflect.Map && v.Type() == reflect.TypeFor[dict]()
	if (isDict || v.Kind() == reflect.Interface) && v.CanInterface() {
		r.add(v.Interface(), depth)
		return
	}
	r.Depth = max(r.Depth, depth)
	r.Nodes++
	if r.hasGivenUp() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		r.addText(v.Len())
	case reflect.Pointer, reflect.Interface:
		r.addValue(v.Elem(), depth+1)
	case reflect.Slice, reflect.Array:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			r.addText(len("255 ") * v.Len())
			return
		}
		for i := 0; i < v.Len() && !r.hasGivenUp(); i++ {
			r.addValue(v.Index(i), depth+1)
		}
	case reflect.Map:
		for entry := v.MapRange(); entry.Next() && !r.hasGivenUp(); {
			r.addValue(entry.Key(), depth+1)
			r.addValue(entry.Value(), depth+1)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			r.addValue(field, depth+1)
		}
	}
}

// sizeUpTo returns the Bytes of a value, or limit if it has more.
func sizeUpTo(limit float64, value any) float64 {
	r := ruler{limit: limit}
	r.add(value, 0)
	if r.hasGivenUp() {
		return limit
	}
	return r.Bytes()
}
