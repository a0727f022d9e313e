package loader

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Remotes returns the source of the remotes that d names.
func (d *Dir) Remotes() *remote.Resolver { return d.remotes }

// IsRemote reports whether d lies in a remote repository.
func (d *Dir) IsRemote() bool { return d.url != "" }

// Expose records that another program may read all that is at or under a path.
// It fails if the kustomization may not name that path. The path need not exist.
func (d *Dir) Expose(path string) (snapshot.Entry, error) {
	found := d.resolve(path)
	d.log.Consulted(found.Path)
	if found.Err == nil || errors.Is(found.Err, fs.ErrNotExist) || errors.Is(found.Err, syscall.ENOTDIR) {
		return found, nil
	}
	return found, d.unreachable(settings.Text{Value: d.files.Name(snapshot.Join(d.Path(), path))}, found)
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
	return isRepo, isRepo && (strings.Contains(entry.Value, ":") || d.resolve(entry.Value).Err != nil)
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
	case !d.files.IsDisk():
		return nil, true, fmt.Errorf("%s is a repository, which only a build of folders on disk can use", repo)
	case strings.HasPrefix(d.url, entry.Value):
		return nil, true, fmt.Errorf("%s counts as a cycle, because the URL of this kustomization starts with it", repo)
	}
	d.remotes.Record(d.log)
	files, err := d.remotes.Repo(ctx, repo)
	if err != nil {
		return nil, true, err
	}
	top := d.at(files.Root())
	top.files = files
	top.url = entry.Value
	found := files.ResolveFrom(files.Root(), "./"+repo.Path)
	d.log.Resolved(found)
	switch {
	case errors.Is(found.Err, snapshot.ErrOutsideView):
		return nil, true, top.unreachable(settings.Text{Value: repo.Path}, found)
	case !found.IsDir():
		return nil, true, fmt.Errorf("%s has no folder %s", repo, repo.Path)
	}
	return top.at(found.Path), true, nil
}

// locateRemote finds a file by its URL.
func (d *Dir) locateRemote(ctx context.Context, entry settings.Text) (file, error) {
	d.remotes.Record(d.log)
	data, err := d.remotes.File(ctx, entry.Value)
	return file{snapshot.VersionOf(redact.URL(entry.Value), data), func(payer *budget.Budget) ([]byte, error) {
		if !payer.Spend(entry.At, int64(len(data))*budget.PerByteRead) {
			return nil, payer.Err()
		}
		return data, nil
	}}, err
}
