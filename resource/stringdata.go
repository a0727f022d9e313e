package resource

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// withStringDataEncoded returns a Secret with its stringData moved to its data, as the API server stores it.
func withStringDataEncoded(secret *yaml.Node) (*yaml.Node, error) {
	stringData := node.Get(secret, "stringData")
	secret = node.Without(secret, "stringData")
	if node.IsNull(stringData) {
		return secret, nil
	}
	if !node.IsMap(stringData) {
		return nil, diag.Errorf(source.Of(stringData), "expected a map for stringData, found %s", node.Describe(stringData))
	}

	var encoded []*yaml.Node
	for _, entry := range stringmap.Read(stringData) {
		at := source.Of(entry.Value)
		if !node.IsScalar(entry.Value) && !node.IsNull(entry.Value) {
			return nil, diag.Errorf(at, "expected a string in stringData, found %s", node.Describe(entry.Value))
		}
		text := entry.Value.Value
		if node.IsNull(entry.Value) {
			text = ""
		}
		encoded = append(encoded, entry.Key, stringmap.Base64(at, text))
	}
	if data := node.Get(secret, "data"); node.IsMap(data) {
		for key, value := range node.Entries(data) {
			if node.Index(stringData, key.Value) < 0 {
				encoded = append(encoded, key, value)
			}
		}
	}
	return node.With(secret, "data", node.Map(source.Of(stringData), encoded...)), nil
}
