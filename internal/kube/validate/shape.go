package validate

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
)

// walk holds f and all below it to their schemas, the innermost first.
func (f *field) walk(level Level) {
	s := f.schema
	if s == nil || s.Type == "" && f.kind.BuiltIn || f.value == nil && !f.isForbiddenNull(level) {
		return
	}
	if name, ok := hasType(s, f.value); !ok {
		f.expected(name + ", found " + apiobject.DescribeValue(f.value)).Hint(typeHint(s, f.value))
		f.close()
		return
	}
	switch f.value.(type) {
	case apiobject.Map:
		f.walkEntries(level)
	case []any:
		for _, item := range f.items() {
			item.walk(level)
		}
	default:
		if f.kind.BuiltIn && missedForm(s, f.value) != "" {
			f.expected(missedForm(s, f.value))
		}
	}
	switch {
	case level < Rules:
	case f.kind.BuiltIn:
		builtInRules(f)
	default:
		customRules(f)
	}
}

// isForbiddenNull is for a null item in a custom object. Go types read it as a zero, and a null field is dropped.
func (f *field) isForbiddenNull(level Level) bool {
	if level != Rules || f.index < 0 || f.kind.BuiltIn || f.kind.LacksDefaults {
		return false
	}
	if f.schema.Nullable || f.schema.Default != nil {
		return false
	}
	isInMetadata := f.parent.parent != nil && f.parent.parent.schema.Name == apischema.ObjectMeta
	return !isInMetadata
}

func (f *field) walkEntries(level Level) {
	type pair struct {
		key     string
		value   any
		schema  *apischema.Schema
		isKnown bool
	}
	pairs := make([]pair, 0, 16)
	for key, value := range apiobject.MapAt(f.value) {
		schema, isKnown := f.schema.Field(key)
		if !isKnown || !isFreeText(schema, value) {
			pairs = append(pairs, pair{key, value, schema, isKnown})
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return strings.Compare(a.key, b.key) })

	for _, each := range pairs {
		entry := f.entry(each.key, each.schema, each.value)
		switch {
		case each.isKnown && f.parent == nil && entry.key == "status" && (f.kind.Status || f.kind.BuiltIn):
			entry.walk(min(level, Fields)) // The server reads it, then drops it.
		case each.isKnown:
			entry.walk(level)
		case level >= Fields && !f.inBranch:
			entry.unknown()
		}
	}
}

// isFreeText reports whether a value is a string, where the schema takes any. Most are.
func isFreeText(s *apischema.Schema, value any) bool {
	_, isText := value.(string)
	return isText && s != nil && s.Type == apischema.String && s.Enum == nil && s.Format == "" && s.Constraints == nil
}

// unknown reports a field that the schema lacks, and excuses the absence of the one that was meant.
func (f *field) unknown() {
	s := f.parent.schema
	names := slices.Collect(maps.Keys(s.Properties))
	at := f.object.KeyAt(f.path())
	hint := unknownFieldHint(s, f.key, names)
	if f.mayBeNewer(f.key, names) {
		f.doubt(at, hint, "no field %s", f)
		return
	}
	f.asKey().reportAt(at, "unknown field %s", f).Hint(hint)
	if meant := f.parent.get(diag.Nearest(f.key, names)); meant.value == nil {
		meant.close()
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
func missedForm(s *apischema.Schema, value any) string {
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
