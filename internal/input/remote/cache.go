package remote

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/source"
)

// The cache holds what --fetch has fetched. A folder is named by something that
// cannot change (a commit, an exact chart version, or its content), appears by
// one rename, and is never written again. So processes share it without locks,
// and it is safe to delete whenever no build is running.
//
// Those processes may have different credentials, as the Applications of one Argo
// CD have. So a folder's name also tells who may be served from it.

// openCache returns the cache's folder, creating it if need be.
func openCache() (string, error) {
	dir := os.Getenv("KPLY_CACHE")
	var err error
	if dir == "" {
		dir, err = os.UserCacheDir()
		dir = filepath.Join(dir, "kply")
	}
	dir = filepath.Join(dir, "remotes")
	if err == nil {
		err = os.MkdirAll(dir, 0o700) // It may hold private repositories.
	}
	if err != nil {
		return "", diag.Errorf(source.Pos{}, "cannot create the cache: %w", err).Hint("set KPLY_CACHE to a writable folder")
	}
	return diskpath.Real(dir)
}

// fetchCached returns a folder with what a request names now. Of its pin, only the commit is set.
func fetchCached(ctx context.Context, r request) (dir string, found pin, err error) {
	cache, err := openCache()
	if err != nil {
		return "", found, err
	}
	nameFor := func(version string, open audience) string {
		return digest([]byte(r.id.key() + version))[:32] + "-" + string(open)
	}
	version, err := r.current(ctx, cache)
	if err != nil {
		return "", found, r.cannotFetch(err)
	}
	if r.id.Git != "" {
		found.Commit = version
	}
	dir = filepath.Join(cache, nameFor(version, anyone))
	if diskpath.IsDir(dir) {
		return dir, found, nil
	}
	dir = filepath.Join(cache, nameFor(version, readers))
	if diskpath.IsDir(dir) {
		// For any other ref, the server has just answered.
		if isCommit(r.id.Ref) {
			if err := (clone{r.repo, cache}).reach(ctx); err != nil {
				return "", found, r.cannotFetch(err)
			}
		}
		return dir, found, nil
	}
	dir, err = publish(ctx, cache, func(dir string) (string, error) {
		fetched, err := r.fetchInto(ctx, dir, nil)
		if err != nil {
			return "", err
		}
		found.Commit = fetched.Commit
		open := r.audience(ctx, dir)
		if err := confine(dir); err != nil {
			return "", err
		}
		// The ref may have moved since it was asked for.
		if version := cmp.Or(fetched.Commit, version); version != "" && open != fetchers {
			return nameFor(version, open), nil
		}
		c := newContent()
		err = c.collectFolder(dir)
		return nameFor(fingerprint(c.sums(), c.links), fetchers), err
	})
	return dir, found, err
}
