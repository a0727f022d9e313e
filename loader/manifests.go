package loader

import (
	"context"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

// Resources reads the objects of a file. The slice must not be written.
func (d *Dir) Resources(ctx context.Context, entry settings.Text, rep *diag.Reporter) ([]*resource.Resource, error) {
	return loadText(ctx, d, &d.loader.cache.manifests, entry, rep, func(f *source.File, rep *diag.Reporter) ([]*resource.Resource, error) {
		return manifest.ReadOutlined(f, d.loader.options.Outlines, rep)
	})
}

// Applied reads the objects of a file as kubectl apply does. The slice must not be written.
func (d *Dir) Applied(ctx context.Context, entry settings.Text, rep *diag.Reporter) ([]*resource.Resource, error) {
	return loadText(ctx, d, &d.loader.cache.applied, entry, rep, manifest.ReadApplied)
}

// Inline reads the objects of an entry that is either YAML or a path. For a path, ok is false.
func (d *Dir) Inline(entry settings.Text, rep *diag.Reporter) (objects []*resource.Resource, ok bool, err error) {
	text := strings.TrimSpace(entry.Value)
	surely := strings.Contains(text, "\n") || strings.HasPrefix(text, "{") || strings.Contains(text, ": ")
	if !surely && !slices.Contains([]string{"", "null", "~", "---", "[]"}, text) && !strings.HasPrefix(text, "#") {
		return nil, false, nil
	}
	objects, err = manifest.Inline(entry.Node(), d.loader.Files().File(entry.At), rep)
	if err != nil && d.resolve(entry.Value).Err == nil {
		return nil, false, nil
	}
	return objects, true, err
}
