package build

import (
	"context"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/resource"
)

// BuildOver builds k as if it lay in the working folder, with objects for its first resources.
func (b *Builder) BuildOver(ctx context.Context, objects []*resource.Resource, k *settings.Kustomization) (Result, error) {
	ctx, end := b.options.Queue.Begin(ctx)
	defer end()
	dir, err := b.Open(ctx, ".")
	if err != nil {
		return Result{Report: b.newReport(ctx)}, err
	}
	l := b.newLoading(ctx, dir, inherited{}, b.graph.vertexIn(dir.Path()))
	l.k = k
	l.err = l.run(ctx)
	l.resources = append([]entry{{name: settings.Text{At: k.At}, objects: objects}}, l.resources...)
	return b.apply(ctx, l.loaded)
}
