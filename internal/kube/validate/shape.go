package validate

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Level says how much Object checks. Each level includes those before it.
type Level int

const (
	// Types finds values of the wrong type.
	Types Level = iota
	// Fields also finds unknown fields: all that strict decoding refuses.
	Fields
	// Rules also finds missing fields, and names and values that are not allowed.
	Rules
)

// Object checks one object against its kind.
func Object(object apiobject.Object, kind *apischema.Kind, level Level) error {
	c := &checker{object: object, kind: kind}
	c.value(kind.Schema, object.Data, nil, level)
	if level == Rules {
		c.identity()
	}
	return errors.Join(c.errs...)
}

type checker struct {
	object apiobject.Object
	kind   *apischema.Kind
	errs   []error
}

func (c *checker) errorf(at source.Pos, format string, args ...any) *diag.Problem {
	return diag.Errorf(at, "%s: %s", apiobject.Describe(c.object.Data), fmt.Sprintf(format, args...))
}

func (c *checker) expected(path yamlpath.Path, what string) *diag.Problem {
	return c.errorf(c.object.At(path), "%s: expected %s", path, what)
}

func (c *checker) report(err error) { c.errs = append(c.errs, err) }

func (c *checker) value(s *apischema.Schema, value any, path yamlpath.Path, level Level) {
	if s == nil || value == nil || s.Type == "" && c.kind.BuiltIn {
		return
	}
	if name, ok := hasType(s, value); !ok {
		c.report(c.expected(path, name+", found "+apiobject.DescribeValue(value)).Hint(typeHint(s, value)))
		return
	}
	switch v := value.(type) {
	case apiobject.Map:
		c.fields(s, v, path, level)
	case []any:
		for i, item := range v {
			c.value(s.Items, item, path.Item(i, s.Selector(item)...), level)
		}
	default:
		if form := c.missedForm(s, value); form != "" {
			c.report(c.expected(path, form))
		} else if level == Rules {
			c.enum(s, value, path)
		}
	}
}

func (c *checker) fields(s *apischema.Schema, m apiobject.Map, path yamlpath.Path, level Level) {
	var meant []string
	for _, key := range apiobject.Keys(m) {
		field, known := s.Field(key)
		switch {
		case known && path == nil && key == "status" && (c.kind.Status || c.kind.BuiltIn):
			c.value(field, m[key], path.Key(key), min(level, Fields)) // The server reads it, then drops it.
		case known:
			c.value(field, m[key], path.Key(key), level)
		case level >= Fields:
			names := slices.Collect(maps.Keys(s.Properties))
			meant = append(meant, diag.Nearest(key, names))
			c.report(c.errorf(c.object.KeyAt(path.Key(key)), "unknown field %s", path.Key(key)).Hint(unknownFieldHint(s, key, names)))
		}
	}
	if level == Rules {
		c.required(s, m, path, meant)
		c.rules(s, m, path)
	}
}

// unknownFieldHint offers a field that is spelt alike, or one a level deeper.
func unknownFieldHint(s *apischema.Schema, key string, names []string) string {
	if hint := diag.DidYouMean(key, names); hint != "" {
		return hint
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		child := s.Properties[name]
		if child.Items != nil {
			child = child.Items
		}
		if name != "status" && child.Properties[key] != nil {
			return fmt.Sprintf("%s has such a field: check the indentation", name)
		}
	}
	return ""
}

func hasType(s *apischema.Schema, value any) (name string, ok bool) {
	found := apiobject.DescribeValue(value)
	_, isInteger := value.(int64)
	switch s.Type {
	case apischema.Object:
		name = "a map"
	case apischema.Array:
		name = "a list"
	case apischema.String, apischema.Boolean, apischema.Number:
		name = "a " + s.Type
	case apischema.Integer:
		return "an integer", isInteger
	case apischema.IntOrString:
		return "an integer or a string", isInteger || found == "a string"
	case apischema.Quantity:
		return "a quantity", found == "a number" || found == "a string"
	default:
		return "", true
	}
	return name, name == found
}

func typeHint(s *apischema.Schema, value any) string {
	switch value.(type) {
	case bool, int64, float64:
		if s.Type == apischema.String {
			return "quote it"
		}
	case apiobject.Map:
		if s.Type == apischema.Array {
			return "start each item with a dash"
		}
	}
	return ""
}

// missedForm describes the form that a Go type demands of a scalar which lacks it.
func (c *checker) missedForm(s *apischema.Schema, value any) string {
	if !c.kind.BuiltIn {
		return ""
	}
	switch number, _ := value.(int64); {
	case s.Type == apischema.Quantity:
		if _, ok := apiobject.Quantity(value); !ok {
			return "a quantity such as 500m or 2Gi"
		}
	case s.Format == "byte":
		if _, err := base64.StdEncoding.DecodeString(apiobject.Text(value)); err != nil {
			return "base64"
		}
	case s.Format == "date-time":
		if _, err := time.Parse(time.RFC3339, apiobject.Text(value)); err != nil {
			return "a time such as 2025-01-31T12:00:00Z"
		}
	case (s.Format == "int32" || s.Type == apischema.IntOrString) && (number < math.MinInt32 || number > math.MaxInt32):
		return "an integer of at most 32 bits"
	}
	return ""
}
