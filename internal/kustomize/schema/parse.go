package schema

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

const (
	kindExtension     = "x-kubernetes-group-version-kind"
	strategyExtension = "x-kubernetes-patch-strategy"
	keyExtension      = "x-kubernetes-patch-merge-key"
	keysExtension     = "x-kubernetes-list-map-keys"
)

// Parse reads the OpenAPI 2 document that openapi.path names. at is the place
// of the file, for messages that speak of it as a whole.
//
// For merging, the document replaces the built-in schema: all that remains is
// the Kustomization kind. Built-in kinds keep their scope. Any other kind is
// cluster-scoped if the document has GET operations for it under paths, and
// none of those paths holds "namespaces/{namespace}".
func Parse(doc *yaml.Node, at source.Pos) (*Schema, error) {
	var r reader
	custom := &layer{}
	if r.expect(doc, aMap, "an OpenAPI document") {
		r.checkKeywords(doc, documentKeyword)
		r.definitions(node.Get(doc, "definitions"), custom)
		r.paths(node.Get(doc, "paths"), custom)
	}
	if len(r.errs) > 0 {
		return nil, diag.At(at, errors.Join(r.errs...))
	}
	custom.sort()
	return &Schema{layers: []*layer{&kustomizeLayer, custom}, custom: custom, at: at.Or(source.Of(doc))}, nil
}

// A reader turns OpenAPI into shapes, and collects what is malformed.
type reader struct {
	errs []error
	// crd selects the dialect of a CustomResourceDefinition.
	crd bool
}

func (r *reader) definitions(definitions *yaml.Node, into *layer) {
	for name, definition := range node.Entries(definitions) {
		into.definitions = append(into.definitions, named{name.Value, r.shape(definition)})
		for _, gvk := range node.Items(node.Get(definition, kindExtension)) {
			if kind, ok := r.typeName(gvk); ok {
				into.kinds = append(into.kinds, kindEntry{typeName: kind, definition: name.Value})
			}
		}
	}
}

func (r *reader) paths(paths *yaml.Node, into *layer) {
	var namespaced, cluster []scopeEntry
	for path, operations := range node.Entries(paths) {
		if !strings.HasPrefix(path.Value, "/") || !r.expect(operations, aMap, "a path") {
			continue
		}
		get := node.Get(operations, "get")
		r.expect(get, aMap, "get")
		kind, ok := r.typeName(node.Get(get, kindExtension))
		switch {
		case ok && strings.Contains(path.Value, "namespaces/{namespace}"):
			namespaced = append(namespaced, scopeEntry{kind, false})
		case ok:
			cluster = append(cluster, scopeEntry{kind, true})
		}
	}
	// A namespaced kind has a path for listing across namespaces too.
	into.scopes = slices.Concat(namespaced, cluster)
}

func (r *reader) typeName(gvk *yaml.Node) (typeName, bool) {
	if !node.IsMap(gvk) {
		return typeName{}, false
	}
	for _, key := range [...]string{"version", "kind"} {
		if value := node.Get(gvk, key); node.Describe(value) != aString {
			r.errs = append(r.errs, diag.Errorf(source.Of(value).Or(source.Of(gvk)), "%s needs a string under %s", kindExtension, key))
		}
	}
	return typeName{node.Text(gvk, "kind"), apiVersion(node.Text(gvk, "group"), node.Text(gvk, "version"))}, true
}

func apiVersion(group, version string) string {
	if group == "" {
		return version
	}
	return group + "/" + version
}

func (r *reader) shape(n *yaml.Node) *shape {
	s := &shape{open: r.crd}
	if !r.expect(n, aMap, "a schema") {
		return s
	}
	r.checkKeywords(n, schemaKeyword)
	for name, field := range node.Entries(node.Get(n, "properties")) {
		s.fields = append(s.fields, named{name.Value, r.shape(field)})
	}
	sortByName(s.fields)
	if values := node.Get(n, "additionalProperties"); node.IsMap(values) {
		s.values = r.shape(values)
	}
	if items := node.Get(n, "items"); node.IsMap(items) {
		item := r.shape(items)
		if r.soleType(n) == "array" {
			s.items = item
		}
	}
	s.scalar = r.scalar(n)
	if r.crd {
		s.readListType(n)
	} else {
		s.readStrategy(n)
		s.readReference(node.Get(n, "$ref"))
	}
	return s
}

// soleType returns the type of a schema, unless it has none or several.
func (r *reader) soleType(n *yaml.Node) string {
	types := node.Get(n, "type")
	if !node.IsList(types) {
		r.expect(types, aString, "type")
		return node.Text(types)
	}
	if len(types.Content) != 1 {
		return ""
	}
	return types.Content[0].Value
}

func (r *reader) scalar(n *yaml.Node) Scalar {
	switch r.soleType(n) {
	case "string":
		if node.Text(n, "format") == "int-or-string" {
			return NotString
		}
		return String
	case "integer", "number", "boolean":
		return NotString
	}
	return Unknown
}

func (s *shape) readStrategy(n *yaml.Node) {
	strategy := node.Get(n, strategyExtension)
	if strategy == nil {
		return
	}
	word := func(value *yaml.Node, what string) string {
		if found := node.Describe(value); found != aString {
			s.fault = diag.Errorf(source.Of(value), "expected a string for %s, found %s", what, found)
		}
		return value.Value
	}
	s.merged = slices.Contains(strings.Split(word(strategy, strategyExtension), ","), "merge")
	if key := node.Get(n, keyExtension); key != nil {
		s.keys = []string{word(key, keyExtension)}
	}
	if !s.merged {
		return
	}
	if keys := node.Get(n, keysExtension); keys != nil {
		if !node.IsList(keys) {
			s.fault = diag.Errorf(source.Of(keys), "expected a list for %s, found %s", keysExtension, node.Describe(keys))
		}
		s.keys = nil
		for _, key := range node.Items(keys) {
			s.keys = append(s.keys, word(key, "each of "+keysExtension))
		}
	}
	if slices.Contains(s.keys, "") && s.fault == nil {
		s.fault = diag.Errorf(source.Of(strategy), "expected a field name as the merge key, found an empty string")
	}
	if items := node.Get(n, "items"); node.IsList(items) {
		s.fault = diag.Errorf(source.Of(items), "expected one schema for the items of a list that merges, found a list")
	}
}

// readReference takes only the fragment of a $ref: no other file is ever read.
func (s *shape) readReference(ref *yaml.Node) {
	if node.Describe(ref) != aString || ref.Value == "" || ref.Value == "#" {
		return
	}
	// No definition is called so.
	s.ref = "#"
	s.at = source.Of(ref)
	address, err := url.Parse(ref.Value)
	if err != nil {
		return
	}
	pointer, ok := strings.CutPrefix(address.Fragment, "/definitions/")
	if !ok || pointer == "" {
		return
	}
	steps := strings.Split(pointer, "/")
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	s.ref, s.within = steps[0], steps[1:]
}
