package remote

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"

	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// Repo returns a view of a repository. It may hold no more than a build of repo.Path reads.
func (r *Resolver) Repo(ctx context.Context, repo remoteurl.Repo) (*snapshot.Snapshot, error) {
	served, err := r.serve(ctx, fetch.Base(repo))
	return served.Files, err
}

// Chart returns a view of the folder that holds the chart's folder, which has the chart's Name.
func (r *Resolver) Chart(ctx context.Context, chart fetch.Chart) (*snapshot.Snapshot, error) {
	served, err := r.serve(ctx, chart.Request())
	return served.Files, err
}

// PinsDespiteCopy reports whether a chart that is on disk, in dir, must be asked
// of r all the same. That is so only while vendoring: kustomize leaves the charts
// that it pulls in the tree, and a clone will not have them.
func (r *Resolver) PinsDespiteCopy(ctx context.Context, chart fetch.Chart, dir string) bool {
	return r.vendoring != nil && r.vendoring.PinsDespiteCopy(ctx, chart.Request(), dir)
}

// File returns the bytes of an http or https URL.
func (r *Resolver) File(ctx context.Context, address string) ([]byte, error) {
	request := fetch.File(address)
	if r.fetches(request) {
		return r.session.Fetcher.Bytes(ctx, request)
	}
	served, err := r.serve(ctx, request)
	if err != nil {
		return nil, err
	}
	// It is the only file there, and the lock does not promise its name.
	folder := served.Files.FS(served.Files.Root())
	entries, err := folder.ReadDir(".")
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == lock.FinderFile })
	if err != nil || len(entries) != 1 {
		return nil, diag.Errorf(source.Pos{}, "%s does not list one file for %s", lock.FileName, request)
	}
	return folder.ReadFile(entries[0].Name())
}

// IsRepo says what an http or https URL is that could be a file or a repository.
// As in kustomize, it is a file if the server has objects there. If it is
// neither, the answer picks the error that is more likely to help.
func (r *Resolver) IsRepo(ctx context.Context, address string, repo remoteurl.Repo, hasObjects func([]byte) bool) bool {
	file := fetch.File(address)
	switch {
	case r.PinOf(fetch.Base(repo)) != nil:
		return true
	case r.PinOf(file) != nil:
		return false
	}
	if data, err := r.File(ctx, address); err == nil && hasObjects(data) {
		return false
	}
	if files, err := r.Repo(ctx, repo); err != nil || !files.Resolve(files.Path(repo.Path)).IsDir() {
		return repo.Ref != "" || !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file.ID.File))
	}
	if r.vendoring != nil {
		r.vendoring.Discard(file.ID) // It was the repository's web page.
	}
	return true
}

// Source is the files that a unit of Flux or Argo CD takes from another repository or from an artifact, or a part of them.
type Source struct {
	Served
	vendoring *Vendoring
}

// Source serves the Request of a fetch.Repository or a fetch.Artifact.
func (r *Resolver) Source(ctx context.Context, request fetch.Request) (Source, error) {
	served, err := r.serve(ctx, request)
	return Source{served, r.vendoring}, err
}

// Revision returns the id of the commit, or the digest of the artifact.
// It is empty for an artifact that is pinned as a chart.
func (s Source) Revision() string { return cmp.Or(s.Pin.Commit, s.Pin.Digest) }

// Lacks returns the first of some absolute paths that lies in s, and at or
// under which the remote may have more than s. It returns "" if there is none.
func (s Source) Lacks(paths []string) string {
	for _, each := range paths {
		name, inside := s.Files.FromRoot(each)
		if !inside || s.Pin.Knows(name) {
			continue
		}
		if s.vendoring != nil {
			s.vendoring.MarkIncomplete(s.Pin.Identity)
		}
		return name
	}
	return ""
}
