package fieldspec

import (
	"slices"

	"github.com/kply/kply/internal/kustomize/settings"
)

// OfLabels returns where an entry of labels writes.
func OfLabels(entry settings.Labels, all *settings.FieldSpecs) ([]settings.FieldSpec, error) {
	own := []settings.FieldSpec{{Path: "metadata/labels", Create: true}}
	switch {
	case entry.IncludeSelectors:
		own = all.CommonLabels
	case entry.IncludeTemplates:
		own = slices.Concat(all.TemplateLabels, own)
	}
	return Add(entry.Fields, slices.Concat(all.Labels, own)...)
}
