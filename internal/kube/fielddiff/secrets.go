package fielddiff

import (
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/secret"
)

// Placeholder is shown in place of a Secret's value.
const Placeholder = diag.Hidden

// hidden is a value that can be compared, but not shown.
type hidden struct{ value any }

// String keeps the value out of the label of a list item.
func (hidden) String() string { return Placeholder }

func isHidden(value any) bool {
	_, ok := value.(hidden)
	return ok
}

func hideValues(object apiobject.Map) {
	for _, field := range []string{"data", "stringData"} {
		values := apiobject.MapAt(object, field)
		for key, value := range values {
			values[key] = hidden{value}
		}
		if values == nil && object[field] != nil {
			object[field] = hidden{object[field]}
		}
	}
	if annotations := apiobject.MapAt(object, "metadata", "annotations"); annotations[secret.LastApplied] != nil {
		annotations[secret.LastApplied] = hidden{annotations[secret.LastApplied]}
	}
}

// Shown returns a copy of a value, with Placeholder for all that is hidden in it.
func Shown(value any) any {
	switch value := value.(type) {
	case hidden:
		return Placeholder
	case apiobject.Map:
		m := make(apiobject.Map, len(value))
		for key, each := range value {
			m[key] = Shown(each)
		}
		return m
	case []any:
		list := make([]any, len(value))
		for i, each := range value {
			list[i] = Shown(each)
		}
		return list
	}
	return value
}
