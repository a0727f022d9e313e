package loader

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
)

// Dir is the folder of one kustomization, on one visit. It is safe for concurrent use.
type Dir struct {
	loader  *Loader
	log     *reads.Log
	remotes *remote.Resolver
	// repository is the top of the remote repository that d lies in, if any, and
	// url the entry that led there.
	repository, url string
	// fileNames holds the kustomization files that it has, once it has been searched.
	fileNames []string
	searched  sync.Once
}

// Open returns the folder where a build starts.
func (l *Loader) Open(ctx context.Context, dir string) (*Dir, error) {
	home, err := l.home()
	if err != nil {
		return nil, err
	}
	start := &Dir{loader: l, log: &reads.Log{Dir: home}, remotes: l.resolverFor(dir)}
	return start.open(ctx, settings.Text{Value: dir})
}

// Path returns the absolute path of d, without symbolic links.
func (d *Dir) Path() string { return d.log.Dir }

// Log returns the record of what has been read through d.
func (d *Dir) Log() *reads.Log { return d.log }

// Enter returns the folder of a base or a component, which may lie outside d.
func (d *Dir) Enter(ctx context.Context, entry settings.Text) (*Dir, error) {
	if filepath.IsAbs(entry.Value) {
		return nil, diag.Errorf(entry.At, "expected a folder relative to the kustomization, found the absolute path %s", entry.Value)
	}
	return d.open(ctx, entry)
}

func (d *Dir) open(ctx context.Context, entry settings.Text) (*Dir, error) {
	if entry.Value == "" {
		return nil, diag.Errorf(entry.At, "expected a path, found nothing")
	}
	if dir, ok, err := d.openRemote(ctx, entry); ok {
		return dir, diag.At(entry.At, err)
	}
	t := d.follow(entry.Value)
	switch {
	case t.err != nil:
		return nil, d.loader.unreachable(entry, t)
	case !t.mode.IsDir():
		d.log.Consulted(t.path)
		return nil, diag.Errorf(entry.At, "expected a folder with a kustomization, found the file %s", entry.Value).Hint("name the folder that it is in")
	}
	if err := d.checkInRepository(t.path, entry.Value); err != nil {
		return nil, diag.At(entry.At, err)
	}
	return d.at(t.path), nil
}

// at returns a new visit to a folder, in the same build and repository as d.
func (d *Dir) at(path string) *Dir {
	return &Dir{loader: d.loader, log: &reads.Log{Dir: path}, remotes: d.remotes, repository: d.repository, url: d.url}
}

// IsFolder reports whether an entry of resources names a folder, and not a file.
func (d *Dir) IsFolder(ctx context.Context, entry settings.Text) bool {
	if isRepo, ok := d.isRemoteFolder(ctx, entry); ok {
		return isRepo
	}
	t := d.follow(entry.Value)
	return t.err == nil && t.mode.IsDir()
}

// follow resolves a path, and records the links on the way and a dead end, since
// the build depends on those too.
func (d *Dir) follow(path string) target {
	t := d.followAnywhere(path)
	if tree := d.loader.options.Tree; tree != nil && d.repository == "" && t.err == nil {
		if t.err = tree.Check(t.path, t.mode, t.links != nil); t.err != nil {
			d.log.Consulted(t.path)
		}
	}
	return t
}

// followAnywhere is follow for a path that may lie outside Options.Tree.
func (d *Dir) followAnywhere(path string) target {
	t := d.loader.resolve(d.absolute(path), d.Path())
	d.log.Consulted(t.links...)
	if t.err != nil {
		d.log.Consulted(t.path)
	}
	return t
}

func (d *Dir) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	// Most are plain names, which Join would spend its time on cleaning the folder for.
	if dir := d.Path(); fs.ValidPath(path) && path != "." && filepath.Separator == '/' && dir != "/" {
		return dir + "/" + path
	}
	return filepath.Join(d.Path(), path)
}

// file is a file that a kustomization may read.
type file struct {
	// key identifies its content, and name is what messages call it.
	key, name string
	read      func(*budget.Budget) ([]byte, error)
}

func (d *Dir) locate(ctx context.Context, entry settings.Text) (file, error) {
	if err := ctx.Err(); err != nil {
		return file{}, err
	}
	if f, ok, err := d.locateRemote(ctx, entry); ok {
		return f, err
	}
	l, t := d.loader, d.follow(entry.Value)
	_, inside := within(d.Path(), t.path)
	if t.err != nil {
		// kustomize would have unpacked a chart there.
		if path, ok := d.log.InPulled(d.absolute(entry.Value)); ok {
			t = d.followAnywhere(path)
		}
	}
	switch {
	case t.err != nil:
		return file{}, l.unreachable(entry, t)
	case t.mode.IsDir():
		d.log.Consulted(t.path)
		return file{}, diag.Errorf(entry.At, "expected a file, found the folder %s", l.Name(t.path))
	}
	d.log.Read(t.path)
	switch {
	case !inside && d.repository != "":
		return file{}, diag.Errorf(entry.At, "%s lies outside the folder of this remote kustomization", entry.Value)
	case !inside && !l.options.Unrestricted:
		return file{}, diag.Errorf(entry.At, "%s lies outside the folder of the kustomization", l.Name(t.path)).
			Hint("move it there, make its folder a base, or build with --load-restrictor LoadRestrictionsNone")
	case !t.mode.IsRegular():
		return file{}, diag.Errorf(entry.At, "%s is not a regular file", entry.Value)
	}
	key, name := t.path, l.Name(t.path)
	if onDisk, same := l.inWorkingTree(t.path); same {
		key = onDisk
	}
	return file{key: key, name: name, read: func(b *budget.Budget) ([]byte, error) {
		if !b.Spend(entry.At, t.size*budget.PerByteRead) {
			return nil, fmt.Errorf("cannot read %s: %w", name, b.Err())
		}
		data, err := l.system.readFile(t.path, t.size)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", name, reason(err))
		}
		return data, nil
	}}, nil
}

// Bytes returns the content of a file, which must not be written.
func (d *Dir) Bytes(ctx context.Context, entry settings.Text) ([]byte, error) {
	return load(ctx, d, &d.loader.contents, entry, new(diag.Reporter), func(_ string, data []byte, rep *diag.Reporter) ([]byte, error) {
		// Whoever asks makes a value of it, perhaps in base64.
		if err := rep.Spend(entry.At, int64(len(data))*budget.PerByte); err != nil {
			return nil, err
		}
		return data, nil
	})
}
