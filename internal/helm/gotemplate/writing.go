package gotemplate

import (
	"errors"
	"reflect"

	"dario.cat/mergo"
)

type dict = map[string]any

// writingFunctions returns those of sprig that change a map in place.
func writingFunctions() Library {
	return Library{
		"set":                Bound(func(e *Execution) func(dict, string, any) (dict, error) { return e.setKey }),
		"unset":              Bound(func(e *Execution) func(dict, string) (dict, error) { return e.unsetKey }),
		"merge":              merging(merger{hidesErrors: true}),
		"mergeOverwrite":     merging(merger{hidesErrors: true, overwrites: true}),
		"mustMerge":          merging(merger{}),
		"mustMergeOverwrite": merging(merger{overwrites: true}),
	}
}

// payToWrite pays for one entry of a map.
func (e *Execution) payToWrite(key string) error {
	e.hasChangedData = true
	e.keep(memoryPerNode)
	return e.admit(Estimate{Work: 300 + float64(len(key))/2})
}

func (e *Execution) setKey(d dict, key string, value any) (dict, error) {
	if err := e.payToWrite(key); err != nil {
		return nil, err
	}
	d[key] = value
	return d, nil
}

func (e *Execution) unsetKey(d dict, key string) (dict, error) {
	if err := e.payToWrite(key); err != nil {
		return nil, err
	}
	delete(d, key)
	return d, nil
}

// A merger gives the results of mergo, which sprig uses. The cost of that cannot be
// foreseen: where the maps share a part, a merge changes its own source, and may make it hold itself.
type merger struct {
	*Execution
	overwrites, hidesErrors bool
}

func merging(m merger) Function {
	return Bound(func(e *Execution) func(dict, ...dict) (any, error) {
		return merger{e, m.overwrites, m.hidesErrors}.mergeAll
	})
}

func (m merger) mergeAll(into dict, sources ...dict) (any, error) {
	for _, source := range sources {
		if into == nil && source != nil {
			into = dict{}
		}
		err := m.merge(into, source, 0)
		if _, isLimit := errors.AsType[LimitError](err); err != nil && m.hidesErrors && !isLimit {
			return "", nil
		}
		if err != nil {
			return nil, err
		}
	}
	return into, nil
}

func (m merger) merge(into, source dict, depth int) error {
	if depth > maxValueDepth {
		return errValueTooDeep()
	}
	for key, value := range source {
		if err := m.payToWrite(key); err != nil {
			return err
		}
		if err := m.mergeEntry(into, key, value, depth); err != nil {
			return err
		}
	}
	return nil
}

func (m merger) mergeEntry(into dict, key string, value any, depth int) error {
	old := into[key]
	oldDict, wasDict := asDict(old)
	newDict, isDict := asDict(value)
	switch {
	case wasDict && isDict && oldDict != nil:
		if err := m.merge(oldDict, newDict, depth+1); err != nil || len(oldDict) > 0 {
			return err
		}
		into[key] = value
	case !isPlain(old) && !wasDict, old != nil && !isPlain(value) && !isDict:
		return m.mergeByLibrary(into, key, value)
	case m.overwrites, value != nil && isEmpty(old):
		into[key] = value
	}
	return nil
}

// mergeByLibrary merges an entry where a side has a type that templates cannot write into, such as a struct.
func (m merger) mergeByLibrary(into dict, key string, value any) error {
	size, err := m.measure(into[key], value)
	if err != nil {
		return err
	}
	m.keep(memoryPerNode * size.Nodes)
	if err := m.admit(printing(size)); err != nil {
		return err
	}
	if m.overwrites {
		return mergo.Merge(&into, dict{key: value}, mergo.WithOverride)
	}
	return mergo.Merge(&into, dict{key: value})
}

// asDict also takes a named type, such as Helm has for values.
func asDict(value any) (dict, bool) {
	switch value := value.(type) {
	case dict:
		return value, true
	case interface{ AsMap() dict }: // This spares the reflection.
		return value.AsMap(), true
	}
	if isPlain(value) {
		return nil, false
	}
	v := reflect.ValueOf(value)
	if v.Kind() != reflect.Map || !v.CanConvert(reflect.TypeFor[dict]()) {
		return nil, false
	}
	return reflect.TypeAssert[dict](v.Convert(reflect.TypeFor[dict]()))
}

// isPlain tells a value that is replaced as a whole.
func isPlain(value any) bool {
	kind := reflect.ValueOf(value).Kind()
	return kind != reflect.Map && kind != reflect.Struct && kind != reflect.Pointer
}

func isEmpty(value any) bool {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid:
		return true
	case reflect.Map, reflect.Slice:
		return v.Len() == 0
	default:
		return v.IsZero()
	}
}
