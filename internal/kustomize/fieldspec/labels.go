package fieldspec

import (
	"slices"

	"github.com/kply/kply/internal/kustomize/settings"
)

// OfLabels returns where an entry of labels writes.
func OfLabels(entry settings.Labels, all *settings.FieldSpecs) ([]settings.FieldSpec, error) {
	if entry.IncludeSelectors {
		return Add(entry.Fields, slices.Concat(all.Labels, all.CommonLabels)...)
	}
	var own []settings.FieldSpec
	if entry.IncludeTemplates {
		own = append(own, all.TemplateLabels...)
	}
	if entry.IncludeVolumeClaimTemplates {
		own = append(own, all.VolumeClaimTemplateLabels...)
	}
	own = append(own, settings.FieldSpec{Path: "metadata/labels", Create: true})
	return Add(entry.Fields, slices.Concat(all.Labels, own)...)
}
