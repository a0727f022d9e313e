package crd

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/outline"
)

// APIs returns, sorted, what discovery lists for the definitions among some objects, which may be
// outlines: each API version that is served, and each with its kind, as in example.com/v1/Widget.
func APIs(objects []*yaml.Node) []string {
	var apis []string
	for _, root := range objects {
		if !Is(objectid.Of(root)) {
			continue
		}
		definition := Definition{Node: outline.Abridged(root)}
		for _, version := range definition.Versions() {
			if !version.Withdrawn {
				apis = append(apis, version.APIVersion, version.APIVersion+"/"+definition.Kind())
			}
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}
