package apischema

import (
	"slices"

	"github.com/kply/kply/internal/kube/apiobject"
)

// Constraints is what a CRD asks of a value beyond its shape.
type Constraints struct {
	Pattern    string  `json:"pattern,omitempty"`
	MultipleOf float64 `json:"multipleOf,omitempty"`
	// Value bounds a number. The others bound the size of a string, a list and a map.
	Value      Range `json:"value,omitzero"`
	Length     Range `json:"length,omitzero"`
	Items      Range `json:"items,omitzero"`
	Properties Range `json:"properties,omitzero"`
	// Enum holds the allowed values as JSON, if not all are strings.
	Enum  []string  `json:"enum,omitempty"`
	AllOf []*Schema `json:"allOf,omitempty"`
	AnyOf []*Schema `json:"anyOf,omitempty"`
	OneOf []*Schema `json:"oneOf,omitempty"`
	// Not has at most one schema.
	Not   []*Schema `json:"not,omitempty"`
	Rules []Rule    `json:"rules,omitempty"`
}

// Range bounds a number. A nil end is open.
type Range struct {
	Min         *float64 `json:"min,omitempty"`
	Max         *float64 `json:"max,omitempty"`
	ExcludesMin bool     `json:"excludesMin,omitempty"`
	ExcludesMax bool     `json:"excludesMax,omitempty"`
}

// Rule is an item of x-kubernetes-validations.
type Rule struct {
	Expression string `json:"rule"`
	Message    string `json:"message,omitempty"`
	FieldPath  string `json:"fieldPath,omitempty"`
}

// parseConstraints returns nil for a schema that has none, as most do.
func parseConstraints(m apiobject.Map) *Constraints {
	found := false
	get := func(key string) any {
		found = found || m[key] != nil
		return m[key]
	}
	bounds := func(least, most string) Range { return Range{Min: numberIn(get(least)), Max: numberIn(get(most))} }
	branches := func(list any) (schemas []*Schema) {
		for _, branch := range apiobject.ListAt(list) {
			schemas = append(schemas, parseSchema(branch))
		}
		return schemas
	}
	c := Constraints{
		Pattern: apiobject.Text(get("pattern")),
		Value:   bounds("minimum", "maximum"), Length: bounds("minLength", "maxLength"),
		Items: bounds("minItems", "maxItems"), Properties: bounds("minProperties", "maxProperties"),
		AllOf: branches(get("allOf")), AnyOf: branches(get("anyOf")), OneOf: branches(get("oneOf")),
	}
	c.Value.ExcludesMin = m["exclusiveMinimum"] == true
	c.Value.ExcludesMax = m["exclusiveMaximum"] == true
	if step := numberIn(get("multipleOf")); step != nil {
		c.MultipleOf = *step
	}
	if not := apiobject.MapAt(get("not")); not != nil {
		c.Not = []*Schema{parseSchema(not)}
	}
	isNotString := func(choice any) bool { return apiobject.DescribeValue(choice) != "a string" }
	if slices.ContainsFunc(apiobject.ListAt(m, "enum"), isNotString) {
		for _, choice := range apiobject.ListAt(get("enum")) {
			c.Enum = append(c.Enum, string(apiobject.JSON(choice)))
		}
	}
	for _, rule := range apiobject.MapsAt(get("x-kubernetes-validations")) {
		c.Rules = append(c.Rules, Rule{apiobject.Text(rule, "rule"), apiobject.Text(rule, "message"), apiobject.Text(rule, "fieldPath")})
	}
	if !found {
		return nil
	}
	return new(c)
}

func numberIn(value any) *float64 {
	switch n := value.(type) {
	case int64:
		return new(float64(n))
	case float64:
		return new(n)
	}
	return nil
}
