package apiserver

import (
	"encoding/base64"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

// Decode returns a copy of data as the server would hand it back: with defaults,
// without nulls and zeros that its Go types cannot hold, and with quantities and
// base64 in their canonical form. Fields that the schema lacks stay, since a
// newer server may know them.
func Decode(kind *apischema.Kind, data apiobject.Map) apiobject.Map {
	data = apiobject.Clone(data)
	DecodeInPlace(kind, data)
	return data
}

// DecodeInPlace is Decode without the copy.
func DecodeInPlace(kind *apischema.Kind, data apiobject.Map) {
	decoder{builtIn: kind.BuiltIn, defaults: true, stored: true}.object(kind.Schema, data, 0)
}

// received is Decode for a request, which has not been through storage yet.
func received(kind *apischema.Kind, data apiobject.Map) apiobject.Map {
	return decoder{builtIn: kind.BuiltIn, defaults: true}.copyOf(kind, data)
}

// blank returns the object that a creation is compared with.
func blank(kind *apischema.Kind) apiobject.Map {
	return decoder{builtIn: kind.BuiltIn}.copyOf(kind, apiobject.Map{"apiVersion": kind.APIVersion, "kind": kind.Kind})
}

type decoder struct{ builtIn, defaults, stored bool }

// copyOf returns a decoded copy. The other methods edit in place.
func (d decoder) copyOf(kind *apischema.Kind, data apiobject.Map) apiobject.Map {
	data = apiobject.Clone(data)
	d.object(kind.Schema, data, 0)
	return data
}

// maxDefaultDepth stops a recursive schema whose defaults never end.
const maxDefaultDepth = 64

func (d decoder) value(s *apischema.Schema, value any, depth int) any {
	if s == nil {
		return value
	}
	if value == nil && d.builtIn {
		value = zeroOf(s)
	}
	switch v := value.(type) {
	case apiobject.Map:
		d.object(s, v, depth+1)
	case []any:
		for i := range v {
			v[i] = d.value(s.Items, v[i], depth+1)
		}
	default:
		return d.scalar(s, value)
	}
	return value
}

func (d decoder) scalar(s *apischema.Schema, value any) any {
	switch {
	case !d.builtIn:
	case s.Type == apischema.Quantity:
		if quantity, ok := apiobject.Quantity(value); ok {
			quantity.RoundUp(resource.Milli)
			return quantity.String()
		}
	case s.Format == "byte":
		if data, err := base64.StdEncoding.DecodeString(apiobject.Text(value)); err == nil {
			return base64.StdEncoding.EncodeToString(data)
		}
	}
	return value
}

func (d decoder) object(s *apischema.Schema, m apiobject.Map, depth int) {
	if strings.HasPrefix(s.Name, "apiextensions.v1.JSONSchemaProps") {
		// Under items and additionalProperties, even strict validation lets these pass.
		maps.DeleteFunc(m, func(key string, _ any) bool { return s.Properties[key] == nil })
	}
	for key, field := range s.Properties {
		d.field(field, m, key, depth)
	}
	if d.defaults && d.builtIn {
		derive(s.Name, m)
	}
	for key, value := range m {
		field, _ := s.Field(key)
		switch {
		case value != nil || d.builtIn && field == s.Values:
			m[key] = d.value(field, value, depth)
		case !d.builtIn && field != nil && !field.Nullable:
			delete(m, key)
		}
	}
}

// field settles whether m has key, and gives it its default.
func (d decoder) field(s *apischema.Schema, m apiobject.Map, key string, depth int) {
	value, present := m[key]
	if present && value == nil && s.Nullable {
		return
	}
	unset := value == nil || s.Zero != apischema.ZeroKept && apiobject.IsZero(value)
	switch {
	case !unset:
	case d.defaults && s.Default != nil && depth < maxDefaultDepth && (s.Zero != apischema.ZeroOmitted || !apiobject.IsZero(s.Default)):
		m[key] = apiobject.Clone(s.Default)
	case s.Zero == apischema.ZeroFilled:
		m[key] = zeroOf(s)
	case s.Zero != apischema.ZeroNull:
		delete(m, key)
	case s.Items != nil && d.stored || value == nil:
		m[key] = nil // Storage does not tell an empty list from none.
	}
}

func zeroOf(s *apischema.Schema) any {
	switch s.Type {
	case apischema.Object:
		return apiobject.Map{}
	case apischema.String:
		return ""
	case apischema.Boolean:
		return false
	case apischema.Integer, apischema.Number, apischema.IntOrString, apischema.Quantity:
		return int64(0)
	}
	return nil
}
