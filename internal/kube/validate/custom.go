package validate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

const (
	unreadablePattern gap = "with a pattern that does not compile"
	unknownDefaults   gap = "that may be met by defaults, which OpenAPI v2 leaves out"
)

// customRules holds one value to its CRD's schema, once all inside it has been checked.
func customRules(f *field) {
	s := f.schema
	switch value := f.value.(type) {
	case apiobject.Map:
		for _, key := range s.Required {
			required := f.get(key)
			switch {
			case f.has(required.key) && (required.value != nil || required.schema == nil || required.schema.Nullable || f.inBranch):
			case f.kind.LacksDefaults:
				f.skip(unknownDefaults)
			default:
				required.missing()
			}
		}
	case []any:
		distinctItems(f)
	case string:
		if len(s.Enum) > 0 {
			f.oneOf(s.Enum...)
		}
		format(f, value)
	}
	if f.parent == nil && f.kind.Replicas != nil {
		f.get(f.kind.Replicas...).between(0, math.MaxInt32)
	}
	if s.Constraints != nil && f.value != nil {
		bounds(f, s.Constraints)
		alternatives(f, s.Constraints)
		expressions(f)
	}
}

func distinctItems(list *field) {
	switch keys := list.schema.ListKeys; {
	case list.parent != nil && list.parent.schema.Name == apischema.ObjectMeta:
	case list.schema.ListType == "set":
		uniqueBy(list.items(), "item", func(item *field) string { return string(apiobject.JSON(item.value)) })
	case list.schema.ListType == "map" && len(keys) > 0 && !list.kind.LacksDefaults:
		uniqueBy(list.items(), strings.Join(keys, " and "), valuesOf(keys...))
	}
}

func bounds(f *field, c *apischema.Constraints) {
	switch value := f.value.(type) {
	case apiobject.Map:
		if !f.kind.LacksDefaults {
			count(f, len(value), c.Properties, "fields")
		}
	case []any:
		count(f, len(value), c.Items, "items")
	case string:
		count(f, utf8.RuneCountInString(value), c.Length, "characters")
		pattern(f, value, c.Pattern)
	case int64:
		number(f, float64(value), c)
	case float64:
		number(f, value, c)
	}
	if len(c.Enum) > 0 && !slices.Contains(c.Enum, string(apiobject.JSON(f.value))) && !f.inDoubt() {
		f.expected("one of " + strings.Join(c.Enum, ", "))
	}
}

func count(f *field, n int, allowed apischema.Range, things string) {
	within(f, float64(n), allowed, " "+things)
}

func within(f *field, n float64, r apischema.Range, unit string) {
	expect := func(relation string, bound float64) {
		if bound == 1 {
			unit = strings.TrimSuffix(unit, "s")
		}
		f.expected(relation + " " + strconv.FormatFloat(bound, 'f', -1, 64) + unit)
	}
	switch {
	case r.Min != nil && r.ExcludesMin && n <= *r.Min:
		expect("more than", *r.Min)
	case r.Min != nil && n < *r.Min:
		expect("at least", *r.Min)
	case r.Max != nil && r.ExcludesMax && n >= *r.Max:
		expect("less than", *r.Max)
	case r.Max != nil && n > *r.Max:
		expect("at most", *r.Max)
	}
}

func number(f *field, n float64, c *apischema.Constraints) {
	within(f, n, c.Value, "")
	if c.MultipleOf > 0 {
		const tolerance = 1e-9 // 0.3 is a multiple of 0.1.
		if times := n / c.MultipleOf; math.Abs(times-math.Round(times)) > tolerance*math.Abs(times) {
			f.expected(fmt.Sprint("a multiple of ", c.MultipleOf))
		}
	}
}

func pattern(f *field, text, source string) {
	if source == "" {
		return
	}
	switch matches, err := f.budget().Matches(source, text); {
	case f.isOverBudget("pattern", source):
		f.skip(pastLimit)
	case err != nil:
		f.skip(unreadablePattern)
	case !matches:
		f.expected("a match for " + source)
	}
}
