// Package loader reads objects from files.
//
// # For programs
//
// [Parse] returns the objects in a text, without a build.
//
// # Inside a build
//
// The rest of the package serves kply itself, and may change in any release.
// A Loader reads one Snapshot, and parses each file once, however many builds ask.
// All access goes through a Dir, which holds a kustomization to its own folder.
package loader

import (
	"context"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/version"
	"github.com/kply/kply/internal/yaml/outline"
)

// Options configures a Loader.
type Options struct {
	// Files is all that there is to read, apart from remotes.
	Files *snapshot.Snapshot
	// Unrestricted lets a kustomization read files outside its own folder.
	Unrestricted bool
	// Corrected reads values rightly where kustomize has a quirk.
	Corrected bool
	// Kustomize is the release whose fields and quirks count.
	Kustomize version.Kustomize
	// Remotes returns the source of remotes for a build that starts at a folder, or with "" at none.
	// If it is nil they come from the nearest lock, and nothing is fetched.
	Remotes func(dir string) *remote.Resolver
	// Cache may be shared with other Loaders. If it is nil, this one has its own.
	Cache *Cache
	// Outlines, if set, keeps the schemas of CRDs as text until they are asked for.
	Outlines *outline.Reader
}

// NewReport returns a Reporter that answers for the quirks of kustomize as the Options say.
func (o Options) NewReport(ctx context.Context) *diag.Reporter {
	return (&diag.Reporter{Corrected: o.Corrected, Kustomize: o.Kustomize}).Spending(budget.From(ctx))
}

// Loader reads files for any number of concurrent builds.
type Loader struct {
	options    Options
	cache      *Cache
	shortlists memo.Map[string, func(string) []string]
}

// New returns a Loader that has read nothing yet.
func New(options Options) *Loader {
	if options.Cache == nil {
		options.Cache = new(Cache)
	}
	if options.Remotes == nil {
		options.Remotes = (&remote.Session{Files: options.Files}).Resolver
	}
	return &Loader{options: options, cache: options.Cache}
}

// Files returns the files that the positions of everything loaded point into.
func (l *Loader) Files() *source.Set { return &l.cache.Files }

// Name returns an absolute path as messages show it.
func (l *Loader) Name(path string) string { return l.options.Files.Name(path) }
