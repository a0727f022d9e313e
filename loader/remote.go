package loader

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/input/sourcetree"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// resolverFor returns the source of remotes for a build that starts at dir.
func (l *Loader) resolverFor(dir string) *remote.Resolver {
	if l.options.Remotes != nil {
		return l.options.Remotes
	}
	if l.options.FS != nil || isURL(dir) {
		dir = ""
	}
	return l.session.Resolver(dir)
}

// Remotes returns the source of the remotes that d names.
func (d *Dir) Remotes() *remote.Resolver { return d.remotes }

// Repository returns the top of the remote repository that d lies in, or "".
func (d *Dir) Repository() string { return d.repository }

// Expose records that another program may read all that is at or under a path,
// which for a remote kustomization must be in its repository.
func (d *Dir) Expose(path string) error {
	if d.loader.options.FS != nil {
		return errors.New("other programs can take part only in a build of folders on disk")
	}
	t := d.follow(path)
	d.log.Consulted(t.path)
	if absent, ok := errors.AsType[sourcetree.Absent](t.err); ok {
		return absent
	}
	if undecided, ok := errors.AsType[sourcetree.Undecided](t.err); ok {
		return undecided
	}
	return d.checkInRepository(t.path, path)
}

func (d *Dir) checkInRepository(path, written string) error {
	if _, inside := within(d.repository, path); d.repository != "" && !inside {
		return fmt.Errorf("%s lies outside the repository of this remote kustomization", written)
	}
	return nil
}

// isRemoteFolder reports whether a URL names a repository. For a path, ok is false.
func (d *Dir) isRemoteFolder(ctx context.Context, entry settings.Text) (isRepo, ok bool) {
	repo, isRepo := remoteurl.ParseRepo(entry.Value)
	switch isFile := remoteurl.IsFile(entry.Value); {
	case isFile && isRepo:
		return d.remotes.IsRepo(ctx, entry.Value, repo, hasObjects), true
	case isFile:
		return false, true
	}
	// A local file can have a name such as a@b/c/d.yaml.
	return isRepo, isRepo && (strings.Contains(entry.Value, ":") || d.follow(entry.Value).err != nil)
}

func hasObjects(data []byte) bool {
	f, err := yamlread.Decode(new(source.Set), "", data)
	if err == nil {
		_, err = manifest.Read(f, new(diag.Reporter))
	}
	return err == nil
}

// openRemote opens a folder of a repository. For a path, ok is false.
func (d *Dir) openRemote(ctx context.Context, entry settings.Text) (dir *Dir, ok bool, err error) {
	repo, ok := remoteurl.ParseRepo(entry.Value)
	switch {
	case !ok:
		return nil, false, nil
	case d.loader.options.FS != nil:
		return nil, true, fmt.Errorf("%s is a repository, which only a build of folders on disk can use", repo)
	case strings.HasPrefix(d.url, entry.Value):
		return nil, true, fmt.Errorf("%s counts as a cycle, because the URL of this kustomization starts with it", repo)
	}
	d.dependOnLock()
	top, err := d.remotes.Repo(ctx, repo)
	if err != nil {
		return nil, true, err
	}
	t := d.followAnywhere(filepath.Join(top, filepath.FromSlash(repo.Path)))
	if t.err != nil || !t.mode.IsDir() {
		return nil, true, fmt.Errorf("%s has no folder %s", repo, repo.Path)
	}
	dir = d.at(t.path)
	dir.repository, dir.url = top, entry.Value
	return dir, true, dir.checkInRepository(t.path, repo.Path)
}

// locateRemote finds a file by its URL. For a path, ok is false.
func (d *Dir) locateRemote(ctx context.Context, entry settings.Text) (f file, ok bool, err error) {
	if !remoteurl.IsFile(entry.Value) {
		return file{}, false, nil
	}
	d.dependOnLock()
	data, err := d.remotes.File(ctx, entry.Value)
	return file{
		key:  d.remotes.Lock() + "\x00" + entry.Value,
		name: redact.URL(entry.Value),
		read: func(b *budget.Budget) ([]byte, error) {
			if !b.Spend(entry.At, int64(len(data))*budget.PerByteRead) {
				return nil, b.Err()
			}
			return data, nil
		},
	}, true, err
}

// dependOnLock records the lock, which stands for the content that it pins.
func (d *Dir) dependOnLock() {
	if lock := d.remotes.Lock(); lock != "" {
		d.log.Read(lock)
	}
}
