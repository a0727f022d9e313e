package loader

import (
	"context"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// loadJSONOrYAML is loadText for a file that kustomize reads as JSON if its very
// first byte is the given bracket.
func loadJSONOrYAML[T any](ctx context.Context, d *Dir, cache *parsedFiles[T], entry settings.Text, bracket byte, rep *diag.Reporter,
	parse func(f *source.File, isJSON bool, rep *diag.Reporter) (T, error),
) (T, error) {
	return load(ctx, d, cache, entry, rep, func(name string, data []byte, rep *diag.Reporter) (value T, err error) {
		isJSON := len(data) > 0 && data[0] == bracket
		if isJSON {
			data = yamlread.MendedJSON(data)
		}
		f, err := yamlread.Decode(d.loader.Files(), name, data)
		if err != nil {
			return value, err
		}
		value, err = parse(f, isJSON, rep)
		return value, diag.At(f.Pos(0, 0), err)
	})
}
