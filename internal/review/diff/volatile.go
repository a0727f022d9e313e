package diff

import (
	"context"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// VolatileField is one that a chart makes of chance or of the clock, so that it changes whenever the chart is rendered anew.
// A comparison gives both sides the same random seed, so the field is among the changes only if something else alters it.
type VolatileField struct {
	Ref  objectid.Ref `json:"ref"`
	Path string       `json:"path"`
	// Source is the line of its template.
	Source source.Location `json:"source,omitzero"`
	// MayBeKept means that the template looks into the cluster, and may keep the value that it finds there.
	MayBeKept bool `json:"mayBeKept,omitempty"`
}

// volatile returns the fields of those releases that the change installs or upgrades.
func (d *Differ) volatile(ctx context.Context, before, after Side) (fields []VolatileField) {
	earlier := &helm.Tracer{Renderings: before.Charts}
	byPlace := map[source.Pos]helm.VolatileField{}
	for _, release := range after.Charts {
		if release.IsLike(earlier.Counterpart(release)) && before.Documents.Equal(after.Documents) {
			continue
		}
		found, _ := release.Volatile(ctx) // The comparison fails once it is cancelled.
		for _, field := range found {
			byPlace[source.Of(field.Node).Public()] = field
		}
	}
	if len(byPlace) == 0 {
		return nil
	}
	// A later step may have moved such a field, or written over it.
	for _, object := range after.Objects {
		root := object.Outline()
		ref := secret.ShownRef(object.Id().Ref(), root)
		eachField(root, nil, func(path yamlpath.Path, n *yaml.Node) {
			field, isVolatile := byPlace[source.Of(n).Public()]
			if isVolatile && (d.Hides == nil || !d.Hides(ref, path)) {
				fields = append(fields, VolatileField{ref, path.String(), after.locate(source.Of(n)), field.MayBeKept && after.LooksUp})
			}
		})
	}
	// A key and its value have one path.
	return slices.CompactFunc(fields, func(a, b VolatileField) bool { return a.Ref == b.Ref && a.Path == b.Path })
}

// eachField visits every key and value below n. The path is valid only during the call.
func eachField(n *yaml.Node, path yamlpath.Path, visit func(yamlpath.Path, *yaml.Node)) {
	if emit.IsPrinted(n) {
		return
	}
	visit(path, n)
	for i, item := range node.Items(n) {
		var selector []yamlpath.Field
		if name := node.Get(item, "name"); node.IsScalar(name) && !secret.Is(name) {
			selector = []yamlpath.Field{{Key: "name", Value: name.Value}}
		}
		eachField(item, path.Item(i, selector...), visit)
	}
	for key, value := range node.Entries(n) {
		below := path.Key(secret.Shown(key))
		visit(below, key)
		eachField(value, below, visit)
	}
}
