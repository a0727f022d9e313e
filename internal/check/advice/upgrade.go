package advice

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/version"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

const claimTemplates = "volumeClaimTemplates"

// Upgrades finds the labels that the next kustomize would take off the claim templates of a StatefulSet.
// Those cannot change, so from then on the API server would refuse every apply.
func Upgrades(x *Build) {
	labels := x.labelsOfTemplatesOnly()
	if len(labels) == 0 {
		return
	}
	for _, o := range x.objects {
		if o.Id().Kind != "StatefulSet" {
			continue
		}
		for i := range node.Items(node.Get(o.Node(), "spec", claimTemplates)) {
			set := x.labelsAt(o, yamlpath.Of("spec", claimTemplates).Item(i).Key("metadata", "labels"))
			blamed := slices.IndexFunc(set.keys, func(key string) bool { return labels[source.Of(set.setBy[key])] })
			if blamed < 0 {
				continue
			}
			key := set.keys[blamed]
			x.Warn(diag.KustomizeUpgrade, source.Of(set.setBy[key]),
				"kustomize %s takes the label %s off the %s of %s, which cannot change", version.Kustomize582, key, claimTemplates, o)
			break
		}
	}
}

// labelsOfTemplatesOnly returns the places of the values that reach claim templates through includeTemplates alone.
func (x *Build) labelsOfTemplatesOnly() map[source.Pos]bool {
	isConfigured := func(spec *yaml.Node) bool { return strings.Contains(node.Text(spec, "path"), claimTemplates) }
	isListed := func(spec settings.FieldSpec) bool { return strings.Contains(spec.Path, claimTemplates) }
	places := map[source.Pos]bool{}
	for _, w := range x.written {
		if w.Kustomize >= version.Kustomize582 || slices.ContainsFunc(w.FieldSpecs, isConfigured) {
			return nil
		}
		for _, entry := range w.Labels {
			if !entry.IncludeTemplates || entry.IncludeSelectors || slices.ContainsFunc(entry.Fields, isListed) {
				continue
			}
			for _, pair := range entry.Pairs {
				places[pair.Value.At] = true
			}
		}
	}
	return places
}
