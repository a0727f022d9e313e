package jsonnet

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	gojsonnet "github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"
)

// go-jsonnet takes no context, and limits nothing but its stack. It does call two hooks around
// every expression, for its debugger, but it exports neither their fields nor its values.
// This file is all that knows of those. TestLimits fails if a later release changes them.

// hooks has the layout of gojsonnet.EvalHook.
type hooks struct {
	before func(interpreter unsafe.Pointer, n ast.Node)
	after  func(interpreter unsafe.Pointer, n ast.Node, v opaque, err error)
}

// opaque stands for go-jsonnet's interface of values. It is only ever converted to any, and its method is never called.
type opaque interface{ opaque() }

// observe has a VM tell m of every expression.
func observe(vm *gojsonnet.VM, m *meter) error {
	if !isLaidOutAs(reflect.TypeFor[gojsonnet.EvalHook](), reflect.TypeFor[hooks]()) {
		return fmt.Errorf("kply cannot limit the programs of go-jsonnet %s, with which it was built", gojsonnet.Version())
	}
	*(*hooks)(unsafe.Pointer(&vm.EvalHook)) = hooks{
		before: func(_ unsafe.Pointer, n ast.Node) { m.enter(n) },
		after: func(_ unsafe.Pointer, _ ast.Node, v opaque, _ error) {
			m.leave(value{reflect.ValueOf(any(v))})
		},
	}
	return nil
}

// isLaidOutAs reports whether one of go-jsonnet's types can be taken for one of hooks.
func isLaidOutAs(theirs, ours reflect.Type) bool {
	switch {
	case theirs == ours:
		return true
	case ours.Kind() == reflect.UnsafePointer:
		return theirs.Kind() == reflect.Pointer
	case ours.Kind() != theirs.Kind():
		return false
	case ours == reflect.TypeFor[opaque]():
		return theirs.NumMethod() > 0
	case ours.Kind() == reflect.Struct:
		matches := theirs.NumField() == ours.NumField()
		for i := 0; matches && i < ours.NumField(); i++ {
			matches = isLaidOutAs(theirs.Field(i).Type, ours.Field(i).Type)
		}
		return matches
	case ours.Kind() == reflect.Func:
		matches := theirs.NumIn() == ours.NumIn() && theirs.NumOut() == 0
		for i := 0; matches && i < ours.NumIn(); i++ {
			matches = isLaidOutAs(theirs.In(i), ours.In(i))
		}
		return matches
	}
	return false
}

// value is a pointer to one of go-jsonnet's values, or nothing after an error.
type value struct{ pointer reflect.Value }

func (v value) is(other value) bool { return v.pointer.Equal(other.pointer) }

// inspector reads values. It remembers where each type has the field that it asks for, since reflection is slow to find one.
type inspector map[fieldOfType]int

type fieldOfType struct {
	of   reflect.Type
	name string
}

// field follows a pointer or an interface to a field of a struct. It returns the zero Value if there is no such thing.
func (in inspector) field(v reflect.Value, name string) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	key := fieldOfType{v.Type(), name}
	index, isKnown := in[key]
	if !isKnown {
		index = -1
		if field, ok := key.of.FieldByName(name); ok {
			index = field.Index[0]
		}
		in[key] = index
	}
	if index < 0 {
		return reflect.Value{}
	}
	return v.Field(index)
}

// magnitude is what a value tells of the work that can come of it.
type magnitude struct {
	// size counts the characters of a string, the items of an array, or the objects that were added up to one.
	size float64
	// number is the value of a number.
	number  float64
	isArray bool
}

func (in inspector) magnitudeOf(v value) magnitude {
	switch content := in.field(v.pointer, "value"); content.Kind() {
	case reflect.Float64:
		return magnitude{number: content.Float()}
	case reflect.Slice:
		return magnitude{size: float64(content.Len())}
	case reflect.Bool:
		return magnitude{}
	}
	if items := in.field(v.pointer, "elements"); items.Kind() == reflect.Slice {
		return magnitude{size: float64(items.Len()), isArray: true}
	}
	if length := in.field(v.pointer, "len"); length.CanInt() {
		return magnitude{size: float64(length.Int())}
	}
	if layers := in.field(in.field(v.pointer, "uncached"), "totalInheritanceSize"); layers.CanInt() {
		return magnitude{size: float64(layers.Int())}
	}
	return magnitude{}
}

// builtinOf returns the name of a function that is written in Go, or "".
func (in inspector) builtinOf(v value) string {
	if name := in.field(in.field(v.pointer, "ec"), "name"); name.Kind() == reflect.String {
		return name.String()
	}
	return ""
}

// evaluatedParts returns those items of an array, or those fields of an object but the hidden ones, that have a value so far.
func (in inspector) evaluatedParts(v value, hidden map[string]bool) (parts []value) {
	if items := in.field(v.pointer, "elements"); items.Kind() == reflect.Slice {
		for i := range items.Len() {
			if content := in.field(items.Index(i), "content"); content.Kind() == reflect.Interface && !content.IsNil() {
				parts = append(parts, value{content.Elem()})
			}
		}
		return parts
	}
	cache := in.field(v.pointer, "cache")
	if cache.Kind() != reflect.Map {
		return nil
	}
	// The cache also has what super gives, at a greater depth.
	depths := map[string]int64{}
	fields := map[string]value{}
	for key, content := range cache.Seq2() {
		name := in.field(key, "field").String()
		depth := in.field(key, "depth").Int()
		if least, isSeen := depths[name]; !hidden[name] && (!isSeen || depth < least) {
			depths[name] = depth
			fields[name] = value{content.Elem()}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		parts = append(parts, fields[name])
	}
	return parts
}
