// Package loader reads the files of a build, from disk or from an fs.FS. For a
// program that wants objects without a build, there is [Parse].
//
// A Loader reads and parses each file once, however many builds ask, and keeps
// the warnings with the result. So it does not see later changes to the files.
// All access goes through a Dir, which holds a kustomization to its own folder.
package loader

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/gittree"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/sourcetree"
	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// Options configures a Loader.
type Options struct {
	// FS holds the files. If it is nil they are on disk.
	FS fs.FS
	// Unrestricted lets a kustomization read files outside its own folder.
	Unrestricted bool
	// Corrected reads values rightly where kustomize has a quirk.
	Corrected bool
	// Fetch gets from the network the remotes that no lock pins.
	Fetch bool
	// Remotes, if set, serves all remotes in place of the nearest lock.
	Remotes *remote.Resolver
	// Files, if set, takes the files that are read, so that several Loaders share positions.
	Files *source.Set
	// Tree, if set, is all that there is to read, apart from remotes.
	Tree *sourcetree.Tree
	// Outlines, if set, keeps the schemas of CRDs as text until they are asked for.
	Outlines *outline.Reader
}

// Loader reads files for any number of concurrent builds.
type Loader struct {
	options Options
	system  fileSystem
	files   *source.Set
	session remote.Session
	// home is the folder that names in messages are relative to.
	home func() (string, error)

	paths      memo.Map[string, target]
	shortlists memo.Map[string, func(string) []string]
	*parsedFiles
	// revision is set, with the Loader of the working tree, if it is what FS holds.
	revision *gittree.Tree
	present  *Loader
}

// parsedFiles holds each file as it was read, by its key.
type parsedFiles struct {
	contents       budget.Cache[string, parsed[[]byte]]
	trees          budget.Cache[string, parsed[*yaml.Node]]
	definitions    budget.Cache[string, parsed[*yaml.Node]]
	kustomizations budget.Cache[string, parsed[*settings.Kustomization]]
	manifests      budget.Cache[string, parsed[[]*resource.Resource]]
	patches        budget.Cache[string, parsed[manifest.Patch]]
	envs           budget.Cache[string, parsed[[]settings.Pair]]
	schemas        budget.Cache[string, parsed[*schema.Schema]]
}

// New returns a Loader that has read nothing yet.
func New(options Options) *Loader {
	l := &Loader{options: options, system: disk{}, parsedFiles: new(parsedFiles), files: cmp.Or(options.Files, new(source.Set)), session: remote.Session{Fetch: options.Fetch}}
	if options.FS != nil {
		l.system = mounted{options.FS}
	}
	l.home = sync.OnceValues(l.system.home)
	return l
}

// At returns a Loader for a git revision of the files that l reads from disk.
// The two give a file the same name, and parse it once if it has not changed.
func (l *Loader) At(revision *gittree.Tree) *Loader {
	options := l.options
	options.FS, options.Files, options.Fetch = revision, l.files, false
	past := New(options)
	past.parsedFiles, past.revision, past.present = l.parsedFiles, revision, l
	return past
}

// inWorkingTree returns where a path of the revision is on disk, and whether it is the same file there.
func (l *Loader) inWorkingTree(path string) (onDisk string, same bool) {
	name, inside := within(mountPoint, path)
	if l.revision == nil || !inside {
		return "", false
	}
	return l.revision.OnDisk(filepath.ToSlash(name))
}

// Files returns the files that the positions of everything loaded point into.
func (l *Loader) Files() *source.Set { return l.files }

// Name returns a path as messages show it: relative to the working folder.
func (l *Loader) Name(path string) string {
	if onDisk, _ := l.inWorkingTree(path); onDisk != "" {
		return l.present.Name(onDisk)
	}
	if shown, ok := l.options.Tree.Shown(path); ok {
		return shown
	}
	home, _ := l.home() // Without one, the path stays whole.
	if rest, ok := within(home, path); ok {
		return rest
	}
	if relative, err := filepath.Rel(home, path); err == nil {
		return relative
	}
	return path
}

// parsed is the outcome of reading one file in one way.
type parsed[T any] struct {
	value  T
	report *diag.Reporter
	err    error
}

// load reads the file that an entry names, and parses it unless that has been done.
func load[T any](ctx context.Context, d *Dir, cache *budget.Cache[string, parsed[T]], entry settings.Text, rep *diag.Reporter,
	parse func(name string, data []byte, rep *diag.Reporter) (T, error),
) (T, error) {
	f, err := d.locate(ctx, entry)
	if err != nil {
		var none T
		return none, diag.At(entry.At, err)
	}
	result := cache.Get(ctx, f.key, func(ctx context.Context) (result parsed[T]) {
		result.report = (&diag.Reporter{Corrected: d.loader.options.Corrected}).Spending(budget.From(ctx))
		data, err := f.read(budget.From(ctx))
		if result.err = err; err == nil {
			result.value, result.err = parse(f.name, data, result.report)
		}
		return result
	})
	rep.Join(result.report)
	return result.value, diag.At(entry.At, result.err)
}

// loadText is load for a text file.
func loadText[T any](ctx context.Context, d *Dir, cache *budget.Cache[string, parsed[T]], entry settings.Text, rep *diag.Reporter,
	parse func(*source.File, *diag.Reporter) (T, error),
) (T, error) {
	return load(ctx, d, cache, entry, rep, func(name string, data []byte, rep *diag.Reporter) (value T, err error) {
		f, err := yamlread.Decode(d.loader.files, name, data)
		if err != nil {
			return value, err
		}
		value, err = parse(f, rep)
		return value, diag.At(f.Pos(0, 0), err)
	})
}
