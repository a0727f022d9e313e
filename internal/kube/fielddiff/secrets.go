package fielddiff

import (
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/lastapplied"
)

// Placeholder is shown in place of a Secret's value.
const Placeholder = "(hidden)"

// hidden is a value that can be compared, but not shown.
type hidden struct{ value any }

// String keeps the value out of the label of a list item.
func (hidden) String() string { return Placeholder }

func isHidden(value any) bool {
	_, ok := value.(hidden)
	return ok
}

// Conceal returns a copy of an object for Compare or Shown, in which the values
// of every Secret are hidden, at whatever depth the Secret is. So is any other
// scalar that copied accepts, unless that is nil.
func Conceal(object apiobject.Map, copied func(scalar any) bool) apiobject.Map {
	return apiobject.MapAt(rebuild(object, func(value any) any {
		switch value := value.(type) {
		case apiobject.Map:
			if kind := value["kind"]; kind == "Secret" || kind == (hidden{"Secret"}) {
				hideValues(value)
			}
		case []any:
		default:
			if copied != nil && copied(value) {
				return hidden{value}
			}
		}
		return value
	}))
}

func hideValues(secret apiobject.Map) {
	for _, field := range []string{"data", "stringData"} {
		values := apiobject.MapAt(secret, field)
		for key, value := range values {
			values[key] = hidden{value}
		}
		if values == nil && secret[field] != nil {
			secret[field] = hidden{secret[field]}
		}
	}
	if annotations := apiobject.MapAt(secret, "metadata", "annotations"); annotations[lastapplied.Annotation] != nil {
		annotations[lastapplied.Annotation] = hidden{annotations[lastapplied.Annotation]}
	}
}

// Shown returns a copy of a value, with Placeholder for all that is hidden in it.
func Shown(value any) any {
	return rebuild(value, func(value any) any {
		if isHidden(value) {
			return Placeholder
		}
		return value
	})
}

// rebuild copies a value from its leaves up. edit may write to the copies that it is given.
func rebuild(value any, edit func(any) any) any {
	switch old := value.(type) {
	case apiobject.Map:
		m := make(apiobject.Map, len(old))
		for key, each := range old {
			m[key] = rebuild(each, edit)
		}
		value = m
	case []any:
		list := make([]any, len(old))
		for i, each := range old {
			list[i] = rebuild(each, edit)
		}
		value = list
	}
	return edit(value)
}
