package celrule

import (
	"encoding/base64"
	"strings"
	"time"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/matchcost"
)

// Subject is the value that rules know as self.
type Subject struct {
	value ref.Val
	// inexact means that the server may read some of it otherwise.
	inexact bool
	// longest is the length of its longest string, and work what it took to convert.
	longest float64
	work    matchcost.Steps
}

// NewSubject gives a value the CEL types that its schema calls for.
func (b *Budget) NewSubject(schema *apischema.Schema, value any) Subject {
	var s Subject
	if b.err == nil {
		s.value = s.convert(schema, value)
		_ = b.work(s.work) // The first evaluation fails for it.
	}
	return s
}

func (s *Subject) convert(schema *apischema.Schema, value any) ref.Val {
	adapter := types.DefaultTypeAdapter
	s.work += 5 * workPerNode
	switch v := value.(type) {
	case apiobject.Map:
		fields := make(map[string]any, len(v))
		for key, inner := range v {
			s.addText(key)
			switch field, _ := schema.Field(key); {
			case schema == nil || schema.Properties[key] == nil:
				fields[key] = s.convert(field, inner)
			case inner != nil: // To has(), a null field of an object is absent.
				converted := s.convert(field, inner)
				fields[key] = converted
				fields[escape(key)] = converted
			}
		}
		return types.NewStringInterfaceMap(adapter, fields)
	case []any:
		items := make([]ref.Val, len(v))
		for i, item := range v {
			items[i] = s.convert(schema.Item(), item)
		}
		if schema != nil && (schema.ListType == "set" || schema.ListType == "map") {
			return unordered{types.NewRefValList(adapter, items)}
		}
		return types.NewRefValList(adapter, items)
	case int64:
		if schema != nil && schema.Type == apischema.Number {
			return types.Double(v)
		}
	case string:
		s.addText(v)
		if schema != nil {
			return s.formatted(schema.Format, v)
		}
	}
	return adapter.NativeToValue(value)
}

func (s *Subject) addText(text string) {
	s.longest = max(s.longest, float64(len(text)))
	s.work += float64(len(text))
}

// escape spells the name of a field that is a keyword, or not an identifier, as rules do.
func escape(name string) string {
	switch name {
	case "true", "false", "null", "in", "as", "break", "const", "continue", "else", "for", "function", "if", "import", "let",
		"loop", "package", "namespace", "return", "var", "void", "while":
		return "__" + name + "__"
	}
	if !strings.ContainsAny(name, "_.-/") {
		return name
	}
	for _, pair := range [][2]string{{"__", "__underscores__"}, {".", "__dot__"}, {"-", "__dash__"}, {"/", "__slash__"}} {
		name = strings.ReplaceAll(name, pair[0], pair[1])
	}
	return name
}

func (s *Subject) formatted(format, text string) ref.Val {
	var value any
	var err error
	switch format {
	case "duration":
		value, err = time.ParseDuration(text)
	case "date":
		value, err = time.Parse(time.DateOnly, text)
	case "date-time":
		value, err = ParseTime(text)
	case "byte":
		value, err = base64.StdEncoding.DecodeString(text)
	default:
		return types.String(text)
	}
	s.inexact = s.inexact || err != nil
	return types.DefaultTypeAdapter.NativeToValue(value)
}

// ParseTime reads the format date-time.
func ParseTime(text string) (time.Time, error) {
	return time.Parse(time.RFC3339, strings.ToUpper(text))
}

// An unordered list equals any other with the same items.
type unordered struct{ traits.Lister }

func (u unordered) Equal(other ref.Val) ref.Val {
	list, ok := other.(traits.Lister)
	return types.Bool(ok && list.Size() == u.Size() && containsAll(u, list) && containsAll(list, u))
}

func containsAll(whole, part traits.Lister) bool {
	for _, item := range itemsOf(part) {
		if whole.Contains(item) != types.True {
			return false
		}
	}
	return true
}

func itemsOf(list ref.Val) []ref.Val {
	var items []ref.Val
	for it := list.(traits.Lister).Iterator(); it.HasNext() == types.True; {
		items = append(items, it.Next())
	}
	return items
}
