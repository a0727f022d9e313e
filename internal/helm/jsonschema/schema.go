package jsonschema

import (
	"regexp"
	"strings"
)

// draft is a version of JSON Schema.
type draft int

const (
	draft4    draft = 4
	draft6    draft = 6
	draft7    draft = 7
	draft2019 draft = 2019
	draft2020 draft = 2020
)

// draftAt returns the draft whose own schema is at a URL.
func draftAt(url string) (draft, bool) {
	place, ok := strings.CutPrefix(url, "http://")
	if !ok {
		place, ok = strings.CutPrefix(url, "https://")
	}
	switch strings.TrimSuffix(place, "#") {
	case "json-schema.org/draft-04/schema":
		return draft4, ok
	case "json-schema.org/draft-06/schema":
		return draft6, ok
	case "json-schema.org/draft-07/schema":
		return draft7, ok
	case "json-schema.org/draft/2019-09/schema":
		return draft2019, ok
	case "json-schema.org/draft/2020-12/schema", "json-schema.org/schema":
		return draft2020, ok
	}
	return 0, false
}

// schema is one object or boolean of a document. Most have only a type and
// properties, so the other keywords are in groups that may be nil.
type schema struct {
	resource *resource
	// never is set for the schema false, and gap for one that is not at hand.
	never bool
	gap   *Gap

	description string

	types     types
	enum      []any
	hasEnum   bool
	constant  *any
	format    string
	reference *references

	objects *objectRules
	arrays  *arrayRules
	strings *stringRules
	numbers *numberRules
	logic   *logicRules

	// linked is set once its references, and those of all below it, have their targets.
	linked bool
}

type references struct {
	static, recursive, dynamic reference
}

// reference is a $ref or one of its kin, if it has a text.
type reference struct {
	isSet  bool
	text   string
	target *schema
}

type objectRules struct {
	properties        map[string]*schema
	patterns          []patternRule
	additional, names *schema
	unevaluated       *schema
	required          []string
	// needs and implies hold what must hold if a key is there.
	needs   []need
	implies []implication
	count   bounds
}

type patternRule struct {
	pattern *regexp.Regexp
	schema  *schema
}

type need struct {
	key    string
	others []string
}

type implication struct {
	key    string
	schema *schema
}

type arrayRules struct {
	first       []*schema
	rest        *schema
	contains    *schema
	unevaluated *schema
	unique      bool
	count       bounds
	matches     bounds
}

type stringRules struct {
	length  bounds
	pattern *regexp.Regexp
}

type numberRules struct {
	minimum, maximum, above, below, multipleOf *float64
}

type logicRules struct {
	allOf, anyOf, oneOf             []*schema
	not, condition, then, otherwise *schema
}

// bounds limit a count.
type bounds struct{ least, most *int }

// types is a set of JSON's types. The empty set allows all.
type types uint8

const (
	nullType types = 1 << iota
	booleanType
	integerType
	numberType
	stringType
	arrayType
	objectType
)

func typeNamed(name string) types {
	switch name {
	case "null":
		return nullType
	case "boolean":
		return booleanType
	case "integer":
		return integerType
	case "number":
		return numberType
	case "string":
		return stringType
	case "array":
		return arrayType
	case "object":
		return objectType
	}
	return 0
}

// String names the types as kply's other messages do.
func (t types) String() string {
	var names []string
	for i, name := range [...]string{"null", "a boolean", "an integer", "a number", "a string", "a list", "a map"} {
		if t&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// made returns the group of keywords that p points to, which it makes if there is none yet.
func made[T any](p **T) *T {
	if *p == nil {
		*p = new(T)
	}
	return *p
}

// applied returns the schemas that s holds values to. Some may be nil.
func (s *schema) applied() []*schema {
	var all []*schema
	if o := s.objects; o != nil {
		all = append(all, o.additional, o.names, o.unevaluated)
		for _, property := range o.properties {
			all = append(all, property)
		}
		for _, rule := range o.patterns {
			all = append(all, rule.schema)
		}
		for _, rule := range o.implies {
			all = append(all, rule.schema)
		}
	}
	if a := s.arrays; a != nil {
		all = append(all, a.first...)
		all = append(all, a.rest, a.contains, a.unevaluated)
	}
	if l := s.logic; l != nil {
		all = append(all, l.allOf...)
		all = append(all, l.anyOf...)
		all = append(all, l.oneOf...)
		all = append(all, l.not, l.condition)
		if l.condition != nil {
			all = append(all, l.then, l.otherwise)
		}
	}
	return all
}
