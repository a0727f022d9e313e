package loader

import (
	"context"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/version"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// Cache holds each version of a file as it was parsed, with its warnings. Any
// number of Loaders may share one, whichever Snapshots they read. The zero Cache is empty.
type Cache struct {
	// Files holds the texts that all positions point into.
	Files source.Set

	contents       parsedFiles[[]byte]
	texts          parsedFiles[*source.File]
	trees          parsedFiles[*yaml.Node]
	definitions    parsedFiles[*yaml.Node]
	kustomizations parsedFiles[*settings.Kustomization]
	manifests      parsedFiles[[]*resource.Resource]
	applied        parsedFiles[[]*resource.Resource]
	patches        parsedFiles[manifest.Patch]
	envs           parsedFiles[[]settings.Pair]
	schemas        parsedFiles[*schema.Schema]
}

type parsedFiles[T any] = budget.Cache[parseKey, parsed[T]]

// parseKey is all that a parse depends on.
type parseKey struct {
	version             snapshot.Version
	kustomize           version.Kustomize
	corrected, outlined bool
}

// parsed is the outcome of reading one file in one way.
type parsed[T any] struct {
	value  T
	report *diag.Reporter
	err    error
}

// load reads the file that an entry names, and parses it unless that has been done.
func load[T any](ctx context.Context, d *Dir, cache *parsedFiles[T], entry settings.Text, rep *diag.Reporter,
	parse func(name string, data []byte, rep *diag.Reporter) (T, error),
) (T, error) {
	f, err := d.locate(ctx, entry)
	if err != nil {
		var none T
		return none, diag.At(entry.At, err)
	}
	options := d.loader.options
	key := parseKey{version: f.version, kustomize: options.Kustomize, corrected: options.Corrected, outlined: options.Outlines != nil}
	result := cache.Get(ctx, key, func(ctx context.Context) (result parsed[T]) {
		result.report = options.NewReport(ctx)
		var data []byte
		data, result.err = f.read(budget.From(ctx))
		if result.err == nil {
			result.value, result.err = parse(f.version.Name(), data, result.report)
		}
		return result
	})
	rep.Join(result.report)
	return result.value, diag.At(entry.At, result.err)
}

// loadText is load for a text file.
func loadText[T any](ctx context.Context, d *Dir, cache *parsedFiles[T], entry settings.Text, rep *diag.Reporter,
	parse func(*source.File, *diag.Reporter) (T, error),
) (T, error) {
	return load(ctx, d, cache, entry, rep, func(name string, data []byte, rep *diag.Reporter) (value T, err error) {
		f, err := yamlread.Decode(d.loader.Files(), name, data)
		if err != nil {
			return value, err
		}
		value, err = parse(f, rep)
		return value, diag.At(f.Pos(0, 0), err)
	})
}
