package loader

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/version"
)

// Dir is the folder of one kustomization, on one visit. It is safe for concurrent use.
type Dir struct {
	loader *Loader
	// files is the Loader's Snapshot, or the view of a remote repository.
	files   *snapshot.Snapshot
	log     *reads.Log
	remotes *remote.Resolver
	// url is the entry that led to the remote repository that d lies in, if any.
	url string
	// fileNames holds the kustomization files that it has, once it has been searched.
	fileNames []string
	searched  sync.Once
}

// Open returns the folder where a build starts, which the user has named.
func (l *Loader) Open(ctx context.Context, dir string) (*Dir, error) {
	files := l.options.Files
	tree := dir
	if isURL(dir) {
		tree = ""
	}
	start := &Dir{loader: l, files: files, log: &reads.Log{Dir: files.Home()}, remotes: l.options.Remotes(tree)}
	return start.open(ctx, settings.Text{Value: dir}, files.Resolve)
}

// At returns the folder at an absolute path that has no links in it.
func (l *Loader) At(dir string) *Dir {
	return &Dir{loader: l, files: l.options.Files, log: &reads.Log{Dir: dir}, remotes: l.options.Remotes(dir)}
}

// Snapshot returns the files that d lies in.
func (d *Dir) Snapshot() *snapshot.Snapshot { return d.files }

// Path returns the absolute path of d, without symbolic links.
func (d *Dir) Path() string { return d.log.Dir }

// Log returns the record of what has been read through d.
func (d *Dir) Log() *reads.Log { return d.log }

// Enter returns the folder of a base or a component, which may lie outside d.
func (d *Dir) Enter(ctx context.Context, entry settings.Text) (*Dir, error) {
	if filepath.IsAbs(entry.Value) {
		return nil, diag.Errorf(entry.At, "expected a folder relative to the kustomization, found the absolute path %s", entry.Value)
	}
	if d.loader.options.Kustomize >= version.Kustomize582 && hasDotsInName(entry.Value) {
		return nil, diag.Errorf(entry.At,
			"kustomize %s refuses a folder with two dots inside a name, as in %s", version.Kustomize582, entry.Value).
			Hint("if these are two entries, indent their dashes alike; otherwise rename the folder")
	}
	return d.open(ctx, entry, d.resolve)
}

// hasDotsInName reports whether a path, and no URL, has a name such as a..b.
func hasDotsInName(path string) bool {
	if _, isRepo := remoteurl.ParseRepo(path); isRepo {
		return false
	}
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(name string) bool {
		return name != ".." && strings.Contains(name, "..")
	})
}

func (d *Dir) open(ctx context.Context, entry settings.Text, resolve func(string) snapshot.Entry) (*Dir, error) {
	if entry.Value == "" {
		return nil, diag.Errorf(entry.At, "expected a path, found nothing")
	}
	if dir, ok, err := d.openRemote(ctx, entry); ok {
		return dir, diag.At(entry.At, err)
	}
	found := resolve(entry.Value)
	switch {
	case found.Err != nil:
		return nil, d.unreachable(entry, found)
	case !found.IsDir():
		d.log.Consulted(found.Path)
		return nil, diag.Errorf(entry.At, "expected a folder with a kustomization, found the file %s", entry.Value).
			Hint("name the folder that it is in")
	}
	return d.at(found.Path), nil
}

// at returns a new visit to a folder, in the same build and repository as d.
func (d *Dir) at(path string) *Dir {
	return &Dir{loader: d.loader, files: d.files, log: &reads.Log{Dir: path}, remotes: d.remotes, url: d.url}
}

// IsFolder reports whether an entry of resources names a folder, and not a file.
func (d *Dir) IsFolder(ctx context.Context, entry settings.Text) bool {
	if isRepo, ok := d.isRemoteFolder(ctx, entry); ok {
		return isRepo
	}
	return d.resolve(entry.Value).IsDir()
}

// resolve follows a path that is written in d. It records the links on the way
// and a dead end, since the build depends on those too.
func (d *Dir) resolve(path string) snapshot.Entry {
	found := d.files.ResolveFrom(d.Path(), path)
	d.log.Resolved(found)
	return found
}

// file is a file that a kustomization may read.
type file struct {
	version snapshot.Version
	read    func(*budget.Budget) ([]byte, error)
}

func (d *Dir) locate(ctx context.Context, entry settings.Text) (file, error) {
	if err := ctx.Err(); err != nil {
		return file{}, err
	}
	if remoteurl.IsFile(entry.Value) {
		return d.locateRemote(ctx, entry)
	}
	files := d.files
	found := d.resolve(entry.Value)
	inside := snapshot.Holds(d.Path(), found.Path)
	if found.Err != nil {
		// kustomize would have unpacked a chart there.
		if chart, path := d.log.InPulled(snapshot.Join(d.Path(), entry.Value)); chart != nil {
			files = chart
			found = chart.Resolve(path)
		}
	}
	switch {
	case found.Err != nil:
		return file{}, d.unreachable(entry, found)
	case found.IsDir():
		d.log.Consulted(found.Path)
		return file{}, diag.Errorf(entry.At, "expected a file, found the folder %s", files.Name(found.Path))
	}

	d.log.Read(found.Path)
	switch {
	case !inside && d.IsRemote():
		return file{}, diag.Errorf(entry.At, "%s lies outside the folder of this remote kustomization", entry.Value)
	case !inside && !d.loader.options.Unrestricted:
		return file{}, diag.Errorf(entry.At, "%s lies outside the folder of the kustomization", files.Name(found.Path)).
			Hint("move it there, make its folder a base, or build with --load-restrictor LoadRestrictionsNone")
	case !found.IsFile():
		return file{}, diag.Errorf(entry.At, "%s is not a regular file", entry.Value)
	}
	version := files.Version(found)
	return file{version, func(payer *budget.Budget) ([]byte, error) {
		data, err := files.Read(found, payer, entry.At)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", version.Name(), err)
		}
		return data, nil
	}}, nil
}

// Text returns a file that messages may point into.
func (d *Dir) Text(ctx context.Context, entry settings.Text) (*source.File, error) {
	return loadText(ctx, d, &d.loader.cache.texts, entry, new(diag.Reporter), func(f *source.File, _ *diag.Reporter) (*source.File, error) {
		return f, nil
	})
}

// Bytes returns the content of a file, which must not be written.
func (d *Dir) Bytes(ctx context.Context, entry settings.Text) ([]byte, error) {
	return load(ctx, d, &d.loader.cache.contents, entry, new(diag.Reporter), func(_ string, data []byte, rep *diag.Reporter) ([]byte, error) {
		// Whoever asks makes a value of it, perhaps in base64.
		if err := rep.Spend(entry.At, int64(len(data))*budget.PerByte); err != nil {
			return nil, err
		}
		return data, nil
	})
}
