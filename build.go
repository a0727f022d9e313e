// Package kply builds kustomize overlays, with the same bytes as kustomize 5.8.1.
//
// Build builds one folder. A Builder builds many, at once if need be, and reads
// and builds each base that they share only once. Every failure is an *Error,
// whose Diagnostics give the file, line and column of each fault.
package kply

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/worklog"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/transformers"
)

// Options configures a build. The zero value builds as kustomize does with no flags.
type Options struct {
	// FS holds the folders to build. If it is nil they are on disk.
	FS fs.FS
	// LoadAnywhere lets a kustomization read files outside its own folder, as
	// --load-restrictor LoadRestrictionsNone does.
	LoadAnywhere bool
	// KeepOrder leaves objects in the order of loading, unless the kustomization has sortOptions.
	KeepOrder bool
	// ManagedByLabel labels every object with app.kubernetes.io/managed-by.
	ManagedByLabel bool
	// Transformers run in order, after the root kustomization and before names get
	// their hashes and references follow. Builds that run at once call them at once.
	Transformers []transformers.Transformer

	// SaveConfig gives every object the last-applied annotation of kubectl apply.
	SaveConfig bool
	// Validate refuses objects that do not fit the Kubernetes schemas, the CRDs
	// in the build, or Schemas, which holds more CRDs or OpenAPI documents.
	Validate bool
	Schemas  []InputFile
	// KubeVersion, such as 1.31, picks the API versions that Validate takes as served. Empty means 1.34.
	KubeVersion string
	// RequireSchemas makes Validate refuse an object whose kind has no schema.
	RequireSchemas bool

	// Corrected gives the plainly right result where kustomize loses or changes data.
	Corrected bool
	// Strict makes warnings fail the build.
	Strict bool
	// IgnoreWarnings lists the codes to drop.
	IgnoreWarnings []Code
	// OnNote is called by the Affected functions, one call at a time, for each
	// change whose reach they cannot follow. Other results hold their own notes.
	OnNote func(Diagnostic)

	// External allows Helm, functions and fetching.
	External External

	// queue is set where several Builders serve one call.
	queue budget.Queue
}

// Build builds the kustomization in dir.
func Build(ctx context.Context, dir string, options Options) (*Result, error) {
	return NewBuilder(options).Build(ctx, dir)
}

// Builder builds any number of folders with one set of Options. It is safe for
// concurrent use. It keeps what it has read, so make a new one after files change.
type Builder struct {
	options Options
	builder *build.Builder
	// validator reads the schemas when it is first called.
	validator func() (*validate.Validator, error)
}

// NewBuilder returns a Builder that has read nothing yet.
func NewBuilder(options Options) *Builder {
	return newBuilder(options, options.forBuild())
}

// newTracingBuilder returns a Builder whose objects keep their revisions.
func newTracingBuilder(options Options) *Builder {
	traced := options.forBuild()
	traced.Trace = true
	return newBuilder(options, traced)
}

func newBuilder(options Options, forBuild build.Options) *Builder {
	return &Builder{options, build.New(forBuild), sync.OnceValues(func() (*validate.Validator, error) { return newValidator(options) })}
}

func (o Options) forBuild() build.Options {
	options := build.Options{
		Loader:    loader.Options{FS: o.FS, Unrestricted: o.LoadAnywhere, Corrected: o.Corrected, Outlines: o.outlines()},
		KeepOrder: o.KeepOrder, ManagedByLabel: o.ManagedByLabel, Transformers: slices.Clone(o.Transformers), Queue: o.queue,
	}
	o.External.configure(&options)
	return options
}

// outlines returns nil if a step is asked for that reads all of every CRD.
func (o Options) outlines() *outline.Reader {
	if o.Validate || o.SaveConfig || o.Corrected || len(o.Transformers) > 0 {
		return nil
	}
	return new(outline.Reader)
}

// Build builds the kustomization in dir.
func (b *Builder) Build(ctx context.Context, dir string) (*Result, error) {
	result, _, err := b.run(ctx, dir)
	return result, err
}

// run also tells what the build read, even if it failed. That is nil if dir is not there.
func (b *Builder) run(ctx context.Context, dir string) (result *Result, read *reads.Log, err error) {
	files := b.builder.Files()
	defer func() {
		if value := recover(); value != nil {
			result, err = nil, diag.Resolve(files, fmt.Errorf("kply has a bug, met while building %s: %w", dir, parallel.Caught(value)))
		}
	}()
	built, err := b.builder.Build(ctx, dir)
	result = &Result{files: files, objects: built.Objects, at: built.At}
	if err == nil && b.options.SaveConfig {
		err = result.saveConfig()
	}
	if err == nil {
		result.documents, err = built.Objects.Print(ctx)
	}
	if err == nil && b.options.Validate {
		validator, unusable := b.validator()
		if unusable != nil {
			return nil, built.Reads, unusable
		}
		_, end := worklog.Begin(ctx, "validating this kustomization", files.Locate(built.At))
		defer end()
		roots, _ := result.nodes()
		err = validator.Objects(roots, result.objects.Report)
	}
	if ctx.Err() != nil {
		return nil, built.Reads, diag.Resolve(files, ctx.Err())
	}
	policy := diag.Policy{Strict: b.options.Strict, Ignore: b.options.IgnoreWarnings}
	if result.Warnings, err = built.Report.Conclude(files, policy, diag.At(built.At, err)); err != nil {
		return nil, built.Reads, err
	}
	return result, built.Reads, nil
}
