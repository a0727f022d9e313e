package validate

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// A field is a place in the object that is being checked, whether or not a value is there.
type field struct {
	*checker
	schema *apischema.Schema
	value  any

	// parent is nil for the object itself. An item of a list has an index, and anything else a key.
	parent *field
	key    string
	index  int
}

// The indexes of what is not an item.
const (
	isEntry = -1
	isKey   = -2
)

// get follows keys down from f.
func (f *field) get(keys ...string) *field {
	for _, key := range keys {
		schema, _ := f.schema.Field(key)
		f = f.entry(key, schema, apiobject.MapAt(f.value)[key])
	}
	return f
}

func (f *field) entry(key string, schema *apischema.Schema, value any) *field {
	return f.scratch.newField(field{checker: f.checker, schema: schema, value: value, parent: f, key: key, index: isEntry})
}

func (f *field) items() []*field {
	list := apiobject.ListAt(f.value)
	items := make([]*field, len(list))
	for i, item := range list {
		items[i] = f.scratch.newField(field{checker: f.checker, schema: f.schema.Item(), value: item, parent: f, index: i})
	}
	return items
}

// each returns what every item of a list has under key.
func (f *field) each(key string) []*field {
	fields := f.items()
	for i, item := range fields {
		fields[i] = item.get(key)
	}
	return fields
}

// entries returns the fields that a map has, by key.
func (f *field) entries() []*field {
	return f.pick(apiobject.Keys(apiobject.MapAt(f.value))...)
}

func (f *field) pick(keys ...string) []*field {
	fields := make([]*field, len(keys))
	for i, key := range keys {
		fields[i] = f.get(key)
	}
	return fields
}

// under returns f as another schema or checker sees it.
func (f *field) under(schema *apischema.Schema, c *checker) *field {
	other := *f
	other.schema, other.checker = schema, c
	return &other
}

// asKey returns the key of an entry as a field, which may be wrong or pending whatever the value is.
func (f *field) asKey() *field {
	return &field{checker: f.checker, value: f.key, parent: f.parent, key: f.key, index: isKey}
}

func (f *field) path() yamlpath.Path {
	switch {
	case f.parent == nil:
		return nil
	case f.index >= 0:
		return f.parent.path().Item(f.index, f.parent.schema.Selector(f.value)...)
	}
	return f.parent.path().Key(f.key)
}

// id tells f from the other fields of its object, even from an item with the same name.
func (f *field) id() string {
	if f.parent == nil {
		return ""
	}
	return f.parent.id() + "\x00" + f.key + strconv.Itoa(f.index)
}

func (f *field) String() string { return cmp.Or(f.path().String(), "the object") }

// isSet reports whether the server sees a value, which for most Go types is one that is not zero.
func (f *field) isSet() bool {
	if f.value == nil || f.schema == nil || f.schema.Zero == apischema.ZeroKept {
		return f.value != nil
	}
	return !apiobject.IsZero(f.value)
}

// isEmpty is true for no value, and for a string, map or list with nothing in it.
func isEmpty(value any) bool {
	return value == nil || apiobject.IsZero(value) && value != int64(0) && value != false
}

// effective returns the value of f, or its default.
func (f *field) effective() any {
	if !f.isSet() && f.schema != nil && f.schema.Default != nil {
		return f.schema.Default
	}
	return f.value
}

func (f *field) text() string { return apiobject.Text(f.effective()) }

func (f *field) integer() (int64, bool) {
	n, ok := f.effective().(int64)
	return n, ok
}

// is reports whether f is known to hold one of the texts, and isNot whether it is known not to.
func (f *field) is(texts ...string) bool { return slices.Contains(texts, f.text()) }

func (f *field) isNot(texts ...string) bool { return !f.is(texts...) && !f.inDoubt() }

// has reports whether a map has a key, even one with a null.
func (f *field) has(key string) bool {
	_, ok := apiobject.MapAt(f.value)[key]
	return ok
}

// root returns the whole object.
func (f *field) root() *field {
	for f.parent != nil {
		f = f.parent
	}
	return f
}
