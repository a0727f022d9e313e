// Package build runs a kustomization: its bases, generators, components and
// transformers, and then the steps that are done once, at the top.
//
// It works in two passes. Loading reads all that a kustomization names, and goes
// on past any fault. Applying runs what was loaded, and reads nothing.
//
// The rules of the two caches:
//   - A folder is loaded from its path, what it inherits and the root's lock, and
//     from nothing else. A base is built from what was loaded and the schemas in
//     force. Those are the keys; the Builder's options are fixed.
//   - The error for a remote that is not vendored names the root, so each root gets its own.
//   - A base is kept as it is before hashing and name references. Entries of
//     either cache keep their warnings or their error, and are never written again.
//   - A base that runs a program is not kept: a program may make up a password,
//     and each use of the base must get its own.
//   - A component works on its parent's objects, so only its loading is cached.
//   - Entries are loaded and built in parallel, but merged and reported in the
//     order of the kustomization, so no result depends on scheduling.
//   - Each build has a budget, and pays for what it takes from a cache as if it had made it.
package build

import (
	"cmp"
	"context"

	"github.com/kply/kply/internal/build/helm"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/worklog"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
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
	// DeployedElsewhere lets Load pass over what only the machine that deploys may
	// have: the local files of generators, and plugins.
	DeployedElsewhere bool
	// Transformers are a program's own, run after the root kustomization.
	Transformers []transformers.Transformer
	// Finish, if set, has the last word on the objects that Print prints.
	Finish func(*resmap.ResMap) error
	// Queue may be shared with other Builders. If it is nil, this one has its own.
	Queue budget.Queue
}

// Builder builds any number of kustomizations at once, sharing their files and bases.
type Builder struct {
	options Options
	loader  *loader.Loader
	loads   budget.Cache[loadKey, *loaded]
	bases   budget.Cache[baseKey, *layer]
	graph   graph
}

// New returns a Builder that has read nothing yet.
func New(options Options) *Builder {
	if options.Queue == nil {
		options.Queue = budget.NewQueue()
	}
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
	// Documents holds each object as it is printed. Only Print sets it.
	Documents emit.Stream
	// Report holds the warnings.
	Report *diag.Reporter
	// Reads holds all that the kustomization names, even if the build failed. It is nil if the folder is not there.
	Reads *reads.Log
	// At is the root kustomization.
	At source.Pos
	// Charts holds what came of each chart, even if the build failed.
	Charts []helm.Outcome

	root *loaded
}

// Build builds the kustomization in a folder.
func (b *Builder) Build(ctx context.Context, path string) (Result, error) {
	ctx, end := b.options.Queue.Begin(ctx)
	defer end()
	root, err := b.loadRoot(ctx, path)
	if err != nil {
		return Result{Report: b.newReport(ctx)}, err
	}
	return b.apply(ctx, root)
}

// Print is Build, and prints the objects, since some faults show only then. A panic becomes its error.
func (b *Builder) Print(ctx context.Context, path string) (built Result, err error) {
	built.Report = b.newReport(ctx)
	err = parallel.Guard("building "+path, func() error {
		built, err = b.Build(ctx, path)
		if err == nil && b.options.Finish != nil {
			err = b.options.Finish(built.Objects)
		}
		if err == nil {
			built.Documents, err = built.Objects.Print(ctx)
		}
		return err
	})
	return built, diag.At(built.At, err)
}

// Load reads all that a build of a folder would, even past a fault, and tells
// what that is. The Log is nil if the folder is not there. It renders no chart
// and runs no plugin, except in folders that hold the configurations of plugins.
func (b *Builder) Load(ctx context.Context, path string) (log *reads.Log, err error) {
	ctx, end := b.options.Queue.Begin(ctx)
	defer end()
	err = parallel.Guard("loading "+path, func() error {
		root, err := b.loadRoot(ctx, path)
		if err != nil {
			return err
		}
		log = root.dir.Log()
		return cmp.Or(root.err, b.newReport(ctx).Overspent())
	})
	return log, err
}

// At returns a folder for BuildAs. Its path is absolute, and has no links in it.
func (b *Builder) At(path string) *loader.Dir { return b.loader.At(path) }

// BuildAs builds a folder as if it held k in a file of the given name, in place
// of the kustomization that it may have. The Dir serves one build.
func (b *Builder) BuildAs(ctx context.Context, dir *loader.Dir, fileName string, k *settings.Kustomization) (Result, error) {
	ctx, end := b.options.Queue.Begin(ctx)
	defer end()
	l := b.newLoading(ctx, dir, inherited{metadata: metadataOf(k)}, b.graph.vertexIn(dir.Path()))
	l.k, l.fileName = k, fileName
	l.err = k.Check()
	if l.err == nil {
		l.err = l.run(ctx)
	}
	return b.apply(ctx, l.loaded)
}

// BuildOver builds k as if it lay in the working folder, with objects for its first resources.
func (b *Builder) BuildOver(ctx context.Context, objects []*resource.Resource, k *settings.Kustomization) (Result, error) {
	ctx, end := b.options.Queue.Begin(ctx)
	defer end()
	dir := b.At(b.options.Loader.Files.Home())
	l := b.newLoading(ctx, dir, inherited{}, b.graph.vertexIn(dir.Path()))
	l.k = k
	l.err = l.run(ctx)
	l.resources = append([]entry{{name: settings.Text{At: k.At}, objects: objects}}, l.resources...)
	return b.apply(ctx, l.loaded)
}

// loadRoot fails only if the folder is not there.
func (b *Builder) loadRoot(ctx context.Context, path string) (*loaded, error) {
	dir, err := b.loader.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	var from inherited
	at := source.Location{File: b.Name(dir.Path())}
	_, end := worklog.Begin(ctx, "reading the kustomization in this folder", at)
	if k, err := peek(ctx, dir, b.newReport(ctx)); err == nil {
		from.metadata = metadataOf(k)
		at = b.Files().Locate(k.At)
	}
	end()
	ctx, end = worklog.Begin(ctx, "loading this kustomization", at)
	defer end()
	return b.load(ctx, dir, from), nil
}

func (b *Builder) apply(ctx context.Context, l *loaded) (result Result, err error) {
	result = Result{Report: b.newReport(ctx), Reads: l.dir.Log(), root: l}
	result.Report.Join(l.report)
	if l.k != nil {
		result.At = l.k.At
	}
	if l.err != nil {
		return result, l.err
	}
	ctx, end := worklog.Begin(ctx, "building this kustomization", b.Files().Locate(result.At))
	defer end()
	root := b.base(ctx, l, schemas{})
	// Only now is it known which CRDs the build has, and they bear on every step.
	if b.options.Loader.Corrected && root.err == nil {
		if crds := crdsIn(root.objects); crds != nil {
			root = b.base(ctx, l, schemas{crds: crds})
		}
	}
	result.Charts = root.charts
	result.Report.Join(root.report)
	if root.err != nil {
		return result, root.err
	}
	result.Objects, err = b.finish(root, l, result.Report)
	return result, diag.At(l.k.At, err)
}

func (b *Builder) newReport(ctx context.Context) *diag.Reporter {
	return b.options.Loader.NewReport(ctx)
}
