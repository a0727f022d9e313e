package fieldspec

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// maxDefinitionFields bounds the walk through definitions that refer to each other.
const maxDefinitionFields = 200_000

// FromDefinitions returns the specs that a file under crds implies. It maps type
// names to OpenAPI schemas, whose x-kubernetes extensions mark the fields.
func FromDefinitions(definitions *yaml.Node) (*settings.FieldSpecs, error) {
	if definitions != nil && !node.IsMap(definitions) {
		return nil, diag.Errorf(source.Of(definitions), "expected a map of OpenAPI definitions, found %s", node.Describe(definitions))
	}
	w := definitionWalk{properties: map[string]*yaml.Node{}, specs: &settings.FieldSpecs{}}
	for name, definition := range node.Entries(definitions) {
		if !node.IsMap(definition) && !node.IsNull(definition) {
			return nil, diag.Errorf(source.Of(definition),
				"expected an OpenAPI definition for %s, found %s", name.Value, node.Describe(definition)).
				Hint("crds takes OpenAPI definitions; a CustomResourceDefinition goes under resources")
		}
		w.properties[name.Value] = getFold(getFold(definition, "schema"), "properties")
	}
	for name := range node.Entries(definitions) {
		properties := w.properties[name.Value]
		if node.Get(properties, "kind") == nil || node.Get(properties, "apiVersion") == nil || node.Get(properties, "metadata") == nil {
			continue
		}
		w.kind.Kind = name.Value[strings.LastIndexByte(name.Value, '.')+1:]
		if err := w.walk([]string{name.Value}, ""); err != nil {
			return nil, err
		}
	}
	return Merge(nil, Sorted(*w.specs))
}

func getFold(m *yaml.Node, key string) *yaml.Node {
	for k, value := range node.Entries(m) {
		if strings.EqualFold(k.Value, key) {
			return value
		}
	}
	return nil
}

type definitionWalk struct {
	properties map[string]*yaml.Node
	kind       settings.Kinds
	specs      *settings.FieldSpecs
	visited    int
}

// walk visits the properties of the last of types, which lies at a path.
func (w *definitionWalk) walk(types []string, path string) error {
	for name, property := range node.Entries(w.properties[types[len(types)-1]]) {
		w.visited++
		if w.visited > maxDefinitionFields {
			return diag.Errorf(source.Of(name), "the definitions expand to more than %d fields", maxDefinitionFields)
		}
		w.mark(property, settings.FieldSpec{At: source.Of(name), Kinds: w.kind, Path: path + name.Value})
		ref := node.Get(property, "$ref")
		if ref == nil {
			continue
		}
		if slices.Contains(types, ref.Value) {
			return diag.Errorf(source.Of(ref), "definition %s contains itself", ref.Value)
		}
		if err := w.walk(append(types, ref.Value), path+name.Value+"/"); err != nil {
			return err
		}
	}
	return nil
}

func (w *definitionWalk) mark(property *yaml.Node, spec settings.FieldSpec) {
	extension := func(name string) (string, bool) {
		value := node.Get(property, "x-kubernetes-"+name)
		return node.Text(value), value != nil && value.Tag == node.TagString
	}
	for name, list := range map[string]*[]settings.FieldSpec{
		"annotation": &w.specs.CommonAnnotations, "label-selector": &w.specs.CommonLabels, "identity": &w.specs.NamePrefix,
	} {
		if _, ok := extension(name); ok {
			*list = append(*list, spec)
		}
	}
	version, hasVersion := extension("object-ref-api-version")
	kind, hasKind := extension("object-ref-kind")
	if hasVersion && hasKind {
		nameKey, ok := extension("object-ref-name-key")
		if !ok {
			nameKey = "name"
		}
		spec.Path += "/" + nameKey
		w.specs.NameReference = append(w.specs.NameReference,
			settings.NameReference{Kinds: settings.Kinds{Version: version, Kind: kind}, FieldSpecs: []settings.FieldSpec{spec}})
	}
}
