package jsonschema

import (
	"cmp"
	"maps"
	"slices"
)

// Item stands in a path for any item of a list.
const Item = "-"

// Property is what a schema says of one key.
type Property struct {
	Description string
	// Type is empty if any will do.
	Type string
	// Choices holds the values that it lists.
	Choices []any
}

// Properties returns the keys that the schema names for the map at a path, in any of its alternatives.
func (s *Schema) Properties(path []string) map[string]Property {
	all := withAlternatives(s.root)
	for _, key := range path {
		var below []*schema
		for _, each := range all {
			below = append(below, each.childrenAt(key)...)
		}
		all = withAlternatives(below...)
	}

	properties := map[string]Property{}
	for _, each := range all {
		if each.objects == nil {
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(each.objects.properties)) {
			if property := each.objects.properties[key]; !property.never {
				properties[key] = properties[key].with(property)
			}
		}
	}
	return properties
}

func (p Property) with(s *schema) Property {
	for _, each := range withAlternatives(s) {
		p.Description = cmp.Or(p.Description, each.description)
		if p.Type == "" && each.types != 0 {
			p.Type = each.types.String()
		}
		p.Choices = append(p.Choices, each.enum...)
		if each.constant != nil {
			p.Choices = append(p.Choices, *each.constant)
		}
	}
	return p
}

// childrenAt returns the schemas for the value of a key, or for an Item.
func (s *schema) childrenAt(key string) (children []*schema) {
	if key == Item && s.arrays != nil {
		return append(slices.Clone(s.arrays.first), s.arrays.rest)
	}
	if s.objects == nil {
		return nil
	}
	if named := s.objects.properties[key]; named != nil {
		children = append(children, named)
	}
	for _, rule := range s.objects.patterns {
		if rule.pattern.MatchString(key) {
			children = append(children, rule.schema)
		}
	}
	if children == nil {
		return []*schema{s.objects.additional, s.objects.unevaluated}
	}
	return children
}

// withAlternatives returns some schemas, and all others that may apply to the same value, each once.
func withAlternatives(start ...*schema) (all []*schema) {
	seen := map[*schema]bool{nil: true}
	for queue := start; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		all = append(all, s)
		if r := s.reference; r != nil {
			queue = append(queue, r.static.target, r.recursive.target, r.dynamic.target)
		}
		if l := s.logic; l != nil {
			queue = slices.Concat(queue, l.allOf, l.anyOf, l.oneOf, []*schema{l.then, l.otherwise})
		}
	}
	return all
}
