// Package build runs a kustomization: its bases, generators, components and
// transformers, and then the steps that are done once, at the top.
//
// The rules of the cache of bases:
//   - A base is built from its folder, what it inherits and the root's lock, and
//     from nothing else. Those are the key; the Builder's options are fixed.
//   - It is kept as it is before hashing and name references, with its warnings
//     or its error, and never written again.
//   - A component works on its parent's objects, so only its files are cached.
//   - Entries are loaded in parallel, but merged and reported in the order of
//     the kustomization, so no result depends on scheduling.
package build

import (
	"context"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/resmap"
)

// Options configures a Builder.
type Options struct {
	Loader loader.Options
	// KeepOrder leaves objects in the order of loading, unless the root has sortOptions.
	KeepOrder bool
	// ManagedByLabel adds the label that buildMetadata can ask for too.
	ManagedByLabel bool
	// Trace records every revision of every object.
	Trace bool
	// External allows other programs to take part.
	External External
}

// Builder builds any number of kustomizations at once, sharing their files and bases.
type Builder struct {
	options Options
	loader  *loader.Loader
	bases   memo.Map[baseKey, *layer]
	graph   graph
}

// New returns a Builder that has read nothing yet.
func New(options Options) *Builder {
	return &Builder{options: options, loader: loader.New(options.Loader)}
}

// Files returns the files that all positions point into.
func (b *Builder) Files() *source.Set { return b.loader.Files() }

// Name returns an absolute path as messages show it.
func (b *Builder) Name(path string) string { return b.loader.Name(path) }

// Result is a build, finished or failed.
type Result struct {
	// Objects are ready to print. They are nil if the build failed.
	Objects *resmap.ResMap
	// Report holds the warnings.
	Report *diag.Reporter
	// Reads tells what was read, up to a failure. It is nil if the folder is not there.
	Reads *reads.Log
	// At is the root kustomization.
	At source.Pos
}

// Build builds the kustomization in a folder.
func (b *Builder) Build(ctx context.Context, path string) (Result, error) {
	result := Result{Report: b.newReport()}
	dir, err := b.loader.Open(ctx, path)
	if err != nil {
		return result, err
	}
	result.Reads = dir.Log()
	k, _, err := dir.Kustomization(ctx, result.Report)
	if err != nil {
		return result, err
	}
	result.At = k.At
	from := inherited{metadata: metadataOf(k)}
	root := b.base(ctx, dir, from)
	// Only now is it known which CRDs the build has, and they bear on every step.
	if b.options.Loader.Corrected && root.err == nil {
		if from.crds = crdsIn(root.objects); from.crds != nil {
			root = b.base(ctx, dir, from)
		}
	}
	result.Reads = root.reads
	result.Report.Join(root.report)
	if root.err != nil {
		return result, root.err
	}
	result.Objects, err = b.finish(root, k, result.Report)
	return result, diag.At(k.At, err)
}

func (b *Builder) newReport() *diag.Reporter {
	return &diag.Reporter{Corrected: b.options.Loader.Corrected}
}
