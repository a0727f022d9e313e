package jsonpatch

import (
	"encoding/json"
	"errors"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// Patch is a list of operations. It is never written, so it can be applied to
// many objects at once.
type Patch []Operation

// Operation is one step of a Patch. Its fields are checked only when it runs.
type Operation struct {
	// fields is a map in JSON form, or null.
	fields *yaml.Node
}

// Parse reads a patch document, which may be nil or null for an empty patch.
// Its scalars are YAML 1.1, or JSON if isJSON, as kustomize has it when the text
// begins with [. Nodes do not show comments or trailing commas: for those, the
// caller checks such a text with json.Valid.
func Parse(list *yaml.Node, isJSON bool) (Patch, error) {
	if list == nil {
		return nil, nil
	}
	read := reader{value: scalar.YAML11, key: scalar.Key11}
	if isJSON {
		read = reader{value: jsonScalar, key: jsonKey}
	}
	list, err := read.node(list)
	switch {
	case err != nil:
		return nil, err
	case !node.IsList(list) && !node.IsNull(list):
		return nil, diag.Errorf(source.Of(list), "expected a list of JSON patch operations, found %s", node.Describe(list))
	}
	var patch Patch
	var errs []error
	for _, item := range list.Content {
		if !node.IsMap(item) && !node.IsNull(item) {
			errs = append(errs, diag.Errorf(source.Of(item), "expected an operation with op and path, found %s", node.Describe(item)))
		}
		patch = append(patch, Operation{item})
	}
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	return patch, nil
}

// reader puts a patch document in JSON form.
type reader struct {
	value func(*yaml.Node) (scalar.Value, error)
	key   func(*yaml.Node) (string, error)
}

func (r reader) node(n *yaml.Node) (*yaml.Node, error) {
	switch n.Kind {
	case yaml.MappingNode:
		return r.mapping(n)
	case yaml.SequenceNode:
		list, err := node.Rewrite(n, func(_, item *yaml.Node) (*yaml.Node, error) { return r.node(item) })
		if err != nil {
			return nil, err
		}
		return styledCollection(list), nil
	}
	v, err := r.value(n)
	return withValue(n, v), err
}

// mapping keeps the last of each repeated key.
func (r reader) mapping(m *yaml.Node) (*yaml.Node, error) {
	var content []*yaml.Node
	seen := map[string]bool{}
	for i := len(m.Content) - 2; i >= 0; i -= 2 {
		name, err := r.key(m.Content[i])
		if err != nil {
			return nil, err
		}
		name = asUTF8(name)
		if seen[name] {
			continue
		}
		seen[name] = true
		value, err := r.node(m.Content[i+1])
		if err != nil {
			return nil, err
		}
		content = append(content, node.String(source.Of(m.Content[i]), name), value)
	}
	return sortKeys(node.Map(source.Of(m), content...)), nil
}

func jsonScalar(n *yaml.Node) (scalar.Value, error) {
	v := scalar.Value{Kind: scalar.Number, Text: n.Value}
	switch {
	case n.Style == yaml.DoubleQuotedStyle:
		v.Kind = scalar.String
	case n.Style != 0 || !json.Valid([]byte(n.Value)):
		return v, notJSON(n, "a JSON value")
	case n.Value == "null":
		v.Kind = scalar.Null
	case n.Value == "true" || n.Value == "false":
		v.Kind = scalar.Bool
	}
	return v, nil
}

func jsonKey(n *yaml.Node) (string, error) {
	if n.Style != yaml.DoubleQuotedStyle {
		return "", notJSON(n, "a key in double quotes")
	}
	return n.Value, nil
}

func notJSON(n *yaml.Node, expected string) error {
	return diag.Errorf(source.Of(n), "expected %s: a patch that begins with [ must be strict JSON", expected).
		Hint("put keys and strings in double quotes, or write the patch as a YAML list with dashes")
}
