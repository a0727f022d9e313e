package apischema

import (
	"maps"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/yaml/objectid"
)

// FromJSONSchema returns a custom kind by its JSON Schema. Such a schema is nearly always made from a CRD's,
// so it is turned back into one. What a CRD cannot say is left out in a way that lets more pass, never less.
func (c *Catalog) FromJSONSchema(ref objectid.Ref, document apiobject.Map) *Kind {
	own := c.fork()
	own.definitions = map[string]*Schema{}
	for _, section := range []string{"definitions", "$defs"} {
		for name, definition := range apiobject.MapAt(document, section) {
			own.definitions[shortName(name)] = parseSchema(asStructural(definition))
		}
	}
	root := parseSchema(asStructural(document))
	if definition := own.definitions[root.Name]; definition != nil {
		*root = *definition
		root.Properties = maps.Clone(root.Properties)
	}
	root.Name = ""
	root.addObjectFields()
	own.link(root)
	// Most kinds have a status that only their controller writes.
	return &Kind{APIVersion: ref.APIVersion, Kind: ref.Kind, Status: true, Schema: root}
}

// asStructural returns a copy of a JSON Schema in the dialect of CRDs.
func asStructural(raw any) apiobject.Map {
	schema := maps.Clone(apiobject.MapAt(raw))
	if schema == nil || !isLocal(apiobject.Text(schema, "$ref")) {
		return apiobject.Map{}
	}
	if types := stringsIn(schema["type"]); types != nil {
		schema["nullable"] = slices.Contains(types, "null")
		types = slices.DeleteFunc(types, func(name string) bool { return name == "null" })
		if len(types) == 1 {
			schema["type"] = types[0]
		}
	}
	if constant, ok := schema["const"]; ok {
		schema["enum"] = []any{constant}
	}
	properties := apiobject.Map{}
	for key, property := range apiobject.MapAt(schema, "properties") {
		properties[key] = asStructural(property)
	}
	schema["properties"] = properties
	if items := apiobject.MapAt(schema, "items"); items != nil {
		schema["items"] = asStructural(items)
	}

	// Unlike a CRD's, a map is open unless it says otherwise.
	switch others := schema["additionalProperties"]; {
	case others == nil || schema["patternProperties"] != nil:
		schema["additionalProperties"] = true
	case apiobject.MapAt(others) != nil:
		schema["additionalProperties"] = asStructural(others)
	}
	keepBranches(schema)
	return schema
}

func isLocal(reference string) bool {
	section := reference[:strings.LastIndexByte(reference, '/')+1]
	return reference == "" || section == "#/definitions/" || section == "#/$defs/"
}

// keepBranches converts the schemas under allOf and the like. If a branch lets more pass than it
// did, oneOf and not would refuse more, so they are kept only if all their branches are understood.
func keepBranches(schema apiobject.Map) {
	if !isUnderstood(schema["not"]) {
		delete(schema, "not")
	}
	if slices.ContainsFunc(apiobject.ListAt(schema, "oneOf"), func(branch any) bool { return !isUnderstood(branch) }) {
		schema["anyOf"] = schema["oneOf"]
		delete(schema, "oneOf")
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		var branches []any
		for _, branch := range apiobject.ListAt(schema, keyword) {
			branches = append(branches, asStructural(branch))
		}
		if branches != nil {
			schema[keyword] = branches
		}
	}
}

// isUnderstood reports whether a branch means the same in both dialects.
func isUnderstood(branch any) bool {
	schema, isMap := branch.(apiobject.Map)
	for keyword, value := range schema {
		switch keyword {
		case "required", "enum", "pattern", "description":
		case "type":
			if !slices.Contains([]string{Object, Array, String, Integer, Boolean}, apiobject.Text(value)) {
				return false
			}
		case "not":
			if !isUnderstood(value) {
				return false
			}
		default:
			return false
		}
	}
	return isMap
}
