package schema

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// The types of JSON, as node.Describe names them.
const (
	aMap     = "a map"
	aList    = "a list"
	aString  = "a string"
	aNumber  = "a number"
	aBoolean = "a boolean"
)

// documentKeyword returns the type that OpenAPI 2 gives to a top-level key, if any.
func documentKeyword(key string) string {
	switch key {
	case "swagger", "host", "basePath", "id":
		return aString
	case "consumes", "produces", "schemes", "security", "tags":
		return aList
	case "info", "paths", "definitions", "parameters", "responses", "securityDefinitions", "externalDocs":
		return aMap
	}
	return ""
}

// schemaKeyword returns the type that OpenAPI 2 gives to a key of a schema, if it has just one.
func schemaKeyword(key string) string {
	switch key {
	case "id", "title", "description", "format", "pattern", "discriminator":
		return aString
	case "required", "enum", "allOf", "anyOf", "oneOf":
		return aList
	case "properties", "patternProperties", "definitions", "not":
		return aMap
	case "minimum", "maximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		return aNumber
	case "nullable", "readOnly", "uniqueItems", "exclusiveMinimum", "exclusiveMaximum":
		return aBoolean
	}
	return ""
}

// checkKeywords refuses what kustomize refuses, whether or not merging needs it.
func (r *reader) checkKeywords(object *yaml.Node, typeOf func(key string) string) {
	for key, value := range node.Entries(object) {
		if want := typeOf(key.Value); want != "" {
			r.expect(value, want, key.Value)
		}
	}
}

// expect reports whether n has the wanted type. Null is no error, as it stands
// for a missing value.
func (r *reader) expect(n *yaml.Node, want, what string) bool {
	found := node.Describe(n)
	if found == want || node.IsNull(n) {
		return found == want
	}
	if want == aBoolean && found == aString && n.Style == 0 && n.Decode(new(bool)) == nil {
		// The file is YAML 1.1, where yes and no are booleans.
		return true
	}
	problem := diag.Errorf(source.Of(n), "expected %s for %s, found %s", want, what, found)
	if want == aString && node.IsScalar(n) {
		problem = problem.Hint("quote it")
	}
	r.errs = append(r.errs, problem)
	return false
}
