package jsonschema

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// keywordReader fills one schema from its JSON, and checks that as the draft's own schema does.
type keywordReader struct {
	*compiler
	s       *schema
	draft   draft
	written map[string]any
	err     error
}

func (c *compiler) readKeywords(s *schema, written map[string]any) error {
	r := keywordReader{compiler: c, s: s, draft: s.resource.draft, written: written}
	var first error
	var firstKeyword string
	for keyword, value := range written {
		if r.draft < introducedIn(keyword) {
			continue
		}
		r.err = nil
		r.read(keyword, value)
		if r.err != nil && (first == nil || keyword < firstKeyword) {
			first = under(keyword, r.err)
			firstKeyword = keyword
		}
	}
	if s.reference != nil && r.draft < draft2019 {
		// The drafts ignore all beside a $ref. Helm's library still applies const.
		*s = schema{resource: s.resource, reference: s.reference, constant: s.constant, description: s.description}
	}
	return first
}

func introducedIn(keyword string) draft {
	switch keyword {
	case "$id", "const", "contains", "propertyNames":
		return draft6
	case "if", "then", "else", "examples", "$comment", "readOnly", "writeOnly", "contentEncoding", "contentMediaType":
		return draft7
	case "$defs", "$anchor", "$recursiveRef", "$recursiveAnchor", "dependentRequired", "dependentSchemas",
		"minContains", "maxContains", "unevaluatedProperties", "unevaluatedItems", "deprecated", "contentSchema":
		return draft2019
	case "prefixItems", "$dynamicRef", "$dynamicAnchor":
		return draft2020
	}
	return draft4
}

func (r *keywordReader) read(keyword string, value any) {
	s := r.s
	switch keyword {
	case "description":
		s.description = r.text(value)
	case "title", "$comment", "$schema", "$anchor", "$dynamicAnchor", "contentEncoding", "contentMediaType":
		r.text(value)
	case "readOnly", "writeOnly", "deprecated":
		r.flag(value)
	case "examples":
		r.list(value)
	case "$id":
		_, fragment, _ := strings.Cut(r.text(value), "#")
		r.expect(fragment == "" || r.draft < draft2019, "a URL without a fragment")
	case "definitions", "$defs":
		r.schemasByKey(value)
	case "contentSchema":
		r.schema(value)
	case "$ref":
		made(&s.reference).static = reference{isSet: true, text: r.text(value)}
	case "$recursiveRef":
		made(&s.reference).recursive = reference{isSet: true, text: r.text(value)}
	case "$dynamicRef":
		made(&s.reference).dynamic = reference{isSet: true, text: r.text(value)}
	case "type":
		s.types = r.types(value)
	case "enum":
		s.enum = r.list(value)
		s.hasEnum = true
		r.expect(r.draft >= draft2019 || len(s.enum) > 0 && firstRepeat(s.enum) < 0, "a list of different values")
	case "const":
		s.constant = &value
	case "format":
		// From 2019 on a format only describes.
		name := r.text(value)
		if r.draft < draft2019 {
			s.format = name
		}
	case "minLength":
		made(&s.strings).length.least = r.count(value)
	case "maxLength":
		made(&s.strings).length.most = r.count(value)
	case "pattern":
		made(&s.strings).pattern = r.pattern(r.text(value))
	default:
		r.readLogic(keyword, value)
		r.readObjectRule(keyword, value)
		r.readArrayRule(keyword, value)
		r.readNumberRule(keyword, value)
	}
}

func (r *keywordReader) readLogic(keyword string, value any) {
	logic := &r.s.logic
	switch keyword {
	case "allOf":
		made(logic).allOf = r.schemas(value)
	case "anyOf":
		made(logic).anyOf = r.schemas(value)
	case "oneOf":
		made(logic).oneOf = r.schemas(value)
	case "not":
		made(logic).not = r.schema(value)
	case "if":
		made(logic).condition = r.schema(value)
	case "then":
		branch := r.schema(value)
		if r.written["if"] != false {
			made(logic).then = branch
		}
	case "else":
		branch := r.schema(value)
		if r.written["if"] != true {
			made(logic).otherwise = branch
		}
	}
}

func (r *keywordReader) readObjectRule(keyword string, value any) {
	objects := &r.s.objects
	switch keyword {
	case "properties":
		made(objects).properties = r.schemasByKey(value)
	case "patternProperties":
		schemas := r.schemasByKey(value)
		o := made(objects)
		for _, pattern := range slices.Sorted(maps.Keys(schemas)) {
			o.patterns = append(o.patterns, patternRule{r.pattern(pattern), schemas[pattern]})
		}
	case "additionalProperties":
		made(objects).additional = r.schemaOrFlag(value)
	case "propertyNames":
		made(objects).names = r.schema(value)
	case "unevaluatedProperties":
		made(objects).unevaluated = r.schema(value)
	case "required":
		made(objects).required = r.keys(value)
	case "minProperties":
		made(objects).count.least = r.count(value)
	case "maxProperties":
		made(objects).count.most = r.count(value)
	case "dependencies", "dependentRequired", "dependentSchemas":
		byKey := r.object(value)
		o := made(objects)
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			_, isList := byKey[key].([]any)
			if keyword == "dependentRequired" || keyword == "dependencies" && isList {
				o.needs = append(o.needs, need{key, r.keys(byKey[key])})
			} else {
				o.implies = append(o.implies, implication{key, r.schemaAt(key, byKey[key])})
			}
		}
	}
}

func (r *keywordReader) readArrayRule(keyword string, value any) {
	arrays := &r.s.arrays
	_, itemsAreListed := r.written["items"].([]any)
	switch keyword {
	case "items":
		if itemsAreListed && r.draft < draft2020 {
			made(arrays).first = r.schemas(value)
		} else {
			made(arrays).rest = r.schema(value)
		}
	case "additionalItems":
		if r.draft == draft2020 {
			return
		}
		rest := r.schemaOrFlag(value)
		if itemsAreListed {
			made(arrays).rest = rest
		}
	case "prefixItems":
		made(arrays).first = r.schemas(value)
	case "contains":
		made(arrays).contains = r.schema(value)
	case "unevaluatedItems":
		made(arrays).unevaluated = r.schema(value)
	case "uniqueItems":
		made(arrays).unique = r.flag(value)
	case "minItems":
		made(arrays).count.least = r.count(value)
	case "maxItems":
		made(arrays).count.most = r.count(value)
	case "minContains":
		made(arrays).matches.least = r.count(value)
	case "maxContains":
		made(arrays).matches.most = r.count(value)
	}
}

func (r *keywordReader) readNumberRule(keyword string, value any) {
	numbers := &r.s.numbers
	switch keyword {
	case "minimum":
		if r.draft == draft4 && r.written["exclusiveMinimum"] == true {
			made(numbers).above = r.number(value)
		} else {
			made(numbers).minimum = r.number(value)
		}
	case "maximum":
		if r.draft == draft4 && r.written["exclusiveMaximum"] == true {
			made(numbers).below = r.number(value)
		} else {
			made(numbers).maximum = r.number(value)
		}
	case "exclusiveMinimum", "exclusiveMaximum":
		switch limit := strings.ToLower(strings.TrimPrefix(keyword, "exclusive")); {
		case r.draft == draft4:
			r.flag(value)
			r.expect(r.written[limit] != nil, "a "+limit+" beside it")
		case limit == "minimum":
			made(numbers).above = r.number(value)
		default:
			made(numbers).below = r.number(value)
		}
	case "multipleOf":
		factor := r.number(value)
		r.expect(*factor > 0, "a number above 0")
		made(numbers).multipleOf = factor
	}
}

func (r *keywordReader) expect(holds bool, what string) {
	if !holds && r.err == nil {
		r.err = &malformed{expected: what}
	}
}

func as[T any](r *keywordReader, value any, what string) T {
	typed, ok := value.(T)
	r.expect(ok, what)
	return typed
}

func (r *keywordReader) text(value any) string { return as[string](r, value, "a string") }

func (r *keywordReader) flag(value any) bool { return as[bool](r, value, "true or false") }

func (r *keywordReader) list(value any) []any { return as[[]any](r, value, "a list") }

func (r *keywordReader) object(value any) map[string]any {
	return as[map[string]any](r, value, "a map")
}

func (r *keywordReader) number(value any) *float64 { return new(as[float64](r, value, "a number")) }

func (r *keywordReader) count(value any) *int {
	number := *r.number(value)
	r.expect(number >= 0 && number == math.Trunc(number), "an integer from 0 on")
	return new(int(min(number, math.MaxInt32)))
}

func (r *keywordReader) keys(value any) []string {
	list := r.list(value)
	keys := make([]string, len(list))
	for i, item := range list {
		keys[i] = r.text(item)
	}
	r.expect(firstRepeat(list) < 0, "a list of different keys")
	r.expect(len(list) > 0 || r.draft > draft4, "at least one key")
	return keys
}

func (r *keywordReader) types(value any) (all types) {
	names, isList := value.([]any)
	if !isList {
		names = []any{value}
	}
	for _, name := range names {
		named := typeNamed(r.text(name))
		r.expect(named != 0 && all&named == 0, "the name of a type, or a list of different ones")
		all |= named
	}
	r.expect(all != 0, "at least one type")
	return all
}

func (r *keywordReader) pattern(text string) *regexp.Regexp {
	compiled := r.patterns[text]
	if compiled == nil {
		compiled, _ = regexp.Compile(text) // It is nil on failure.
		r.patterns[text] = compiled
	}
	r.expect(compiled != nil, "a regular expression in Go's syntax")
	return compiled
}

func (r *keywordReader) schema(value any) *schema {
	s, err := r.compile(value, r.s.resource, false)
	if r.err == nil {
		r.err = err
	}
	return s
}

func (r *keywordReader) schemaAt(key string, value any) *schema {
	s, err := r.compile(value, r.s.resource, false)
	if err != nil {
		r.err = firstByText([]error{r.err, under(key, err)})
	}
	return s
}

// schemaOrFlag is for the places where even draft 4 takes a boolean.
func (r *keywordReader) schemaOrFlag(value any) *schema {
	if allows, ok := value.(bool); ok {
		return &schema{resource: r.s.resource, never: !allows}
	}
	return r.schema(value)
}

func (r *keywordReader) schemas(value any) []*schema {
	list := r.list(value)
	r.expect(len(list) > 0, "at least one schema")
	schemas := make([]*schema, len(list))
	for i, item := range list {
		schemas[i] = r.schemaAt(strconv.Itoa(i), item)
	}
	return schemas
}

func (r *keywordReader) schemasByKey(value any) map[string]*schema {
	object := r.object(value)
	schemas := make(map[string]*schema, len(object))
	for key, inner := range object {
		schemas[key] = r.schemaAt(key, inner)
	}
	return schemas
}
