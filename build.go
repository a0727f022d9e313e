// Package kply tells what kustomize, Flux and Argo CD will give a cluster, offline.
//
//   - [Build] builds one kustomization, with the same bytes as kustomize 5.8.1. A [Builder]
//     builds many, and reads and builds each base that they share only once.
//   - [Render] gives the units of a cluster, with their objects.
//   - [Check] finds mistakes, [DiffAgainst] and [FindAffected] tell what a change does, and
//     [Explain] why a field has its value.
//   - [Vendor] stores remotes, and [Setup] writes kply.yaml.
//   - [Patch] and [Plan] do what kubectl and the API server would.
//
// The calls that work on a repository read its kply.yaml and find its clusters, as the commands do.
// Their results have a method WriteAs, which gives the command's report in some [Format].
//
// A failure is an [*Error], whose Diagnostics give the file, line and column of each fault.
package kply

import (
	"context"
	"io/fs"
	"slices"
	"sync"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/manifestfiles"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/version"
	"github.com/kply/kply/internal/support/worklog"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/transformers"
)

// Options configures a build. The zero value builds as kustomize does with no flags.
type Options struct {
	// FS holds the folders to build. If it is nil they are on disk.
	FS fs.FS
	// LoadAnywhere lets a kustomization read files outside its own folder, as
	// --load-restrictor LoadRestrictionsNone does, and outside the repository too.
	// LoadRootOnly holds it to its folder, whatever kply.yaml says.
	LoadAnywhere, LoadRootOnly bool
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
	// SchemaPaths names more such files, folders of them, or catalogues of JSON Schemas.
	SchemaPaths []string
	// KubeVersion, such as 1.31, picks the fields and API versions of Validate. Empty allows those of 1.34 to 1.37.
	KubeVersion string
	// FeatureGates holds those that the API server is given, such as HPAScaleToZero.
	FeatureGates map[string]bool
	// RequireSchemas makes Validate refuse an object whose kind has no schema.
	// AllowMissingSchemas keeps it from that, whatever kply.yaml says.
	RequireSchemas, AllowMissingSchemas bool

	// Corrected gives the plainly right result where kustomize loses or changes data.
	Corrected bool
	// KustomizeVersion is 5.8.1 or 5.8.2. Empty means that of kply.yaml, where that is read, or else 5.8.1.
	KustomizeVersion string
	// Strict makes warnings fail the build.
	Strict bool
	// IgnoreWarnings lists the codes to drop.
	IgnoreWarnings []Code
	// OnNote is called by Affected and its three variants, one call at a time, for each
	// change whose reach they cannot follow. Other results hold their own notes.
	OnNote func(Diagnostic)

	// External allows Helm, functions and fetching.
	External External

	// TargetBranch is the branch that a change is aimed at, for a revision to compare with that names none.
	// The working tree stands for it.
	TargetBranch string
}

// Build builds the kustomization in dir.
func Build(ctx context.Context, dir string, options Options) (*Result, error) {
	return NewBuilder(options).Build(ctx, dir)
}

// Builder builds any number of folders with one set of Options. It is safe for
// concurrent use. It keeps what it has read, so make a new one after files change.
type Builder struct {
	options Options
	files   *snapshot.Snapshot
	builder *build.Builder
	// err is why nothing can be read at all.
	err error
	// validator reads the schemas when it is first called.
	validator func() (*validate.Validator, error)
}

// NewBuilder returns a Builder that has read nothing yet. It does not read kply.yaml.
func NewBuilder(options Options) *Builder {
	files, err := options.files()
	if err != nil {
		return &Builder{err: asError(err)}
	}
	release, err := version.ParseKustomize(options.KustomizeVersion)
	if err != nil {
		return &Builder{err: asError(err)}
	}
	b := &Builder{options: options, files: files}
	b.validator = sync.OnceValues(b.newValidator)

	forBuild := options.forBuild()
	forBuild.Loader.Files = files
	forBuild.Loader.Kustomize = release
	if options.LoadAnywhere {
		forBuild.Loader.Files = files.Unconfined()
	}
	remotes := &remote.Session{Files: files}
	if options.External.Fetch {
		remotes.Fetcher = fetch.New()
	}
	forBuild.Loader.Remotes = remotes.Resolver
	b.builder = build.New(forBuild)
	return b
}

func (o Options) forBuild() build.Options {
	options := build.Options{
		Loader:    loader.Options{Unrestricted: o.LoadAnywhere, Corrected: o.Corrected, Outlines: o.outlines()},
		KeepOrder: o.KeepOrder, ManagedByLabel: o.ManagedByLabel, Transformers: slices.Clone(o.Transformers),
	}
	if o.SaveConfig {
		options.Finish = saveConfig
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
	if b.err != nil {
		return nil, b.err
	}
	texts := b.builder.Files()
	built, err := b.builder.Print(ctx, dir)
	result := &Result{files: texts, objects: built.Objects, documents: built.Documents}
	if err == nil && b.options.Validate {
		validator, unusable := b.validator()
		if unusable != nil {
			return nil, asError(unusable)
		}
		_, end := worklog.Begin(ctx, "validating this kustomization", texts.Locate(built.At))
		defer end()
		err = parallel.Guard("validating "+dir, func() error { return validator.Objects(manifest.Roots(result.Resources()), built.Report) })
	}
	if ctx.Err() != nil {
		return nil, diag.Resolve(texts, ctx.Err())
	}

	policy := diag.Policy{Strict: b.options.Strict, Ignore: b.options.IgnoreWarnings}
	result.Warnings, err = built.Report.Conclude(texts, policy, diag.At(built.At, err))
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (b *Builder) newValidator() (*validate.Validator, error) {
	schemas, err := b.schemas()
	if err != nil {
		return nil, err
	}
	o := b.options
	return workspace.NewValidator(workspace.SchemaOptions{
		Schemas: schemas, KubeVersion: o.KubeVersion, Gates: o.FeatureGates, RequireSchemas: o.RequireSchemas, Corrected: o.Corrected,
	})
}

// schemas returns, with an error, as many as it has found.
func (b *Builder) schemas() (*manifestfiles.Schemas, error) {
	schemas := &manifestfiles.Schemas{Files: slices.Clone(b.options.Schemas)}
	for _, path := range b.options.SchemaPaths {
		if err := schemas.Add(b.files, path); err != nil {
			return schemas, err
		}
	}
	return schemas, nil
}
