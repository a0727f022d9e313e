package fetch

import (
	"context"
	"os"
	"path/filepath"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/scratch"
	"github.com/kply/kply/internal/support/source"
)

// The cache holds what --fetch has fetched. A folder is named by something that cannot
// change (a commit, a digest, or its content), appears by one rename, and is never written
// again. So processes share it without locks, and it is safe to delete whenever no build is running.
//
// Those processes may have different credentials, as the Applications of one Argo
// CD have. So a folder is served only after the server has answered this process.

// Cached returns a folder of the user's cache with what a request names now.
func (f *Fetcher) Cached(ctx context.Context, r Request) (Folder, error) {
	return f.cached.Get(ctx, r.Key(), func() (Folder, error) {
		return inTurn(ctx, f, r, func() (Folder, error) { return f.throughCache(ctx, r) })
	})
}

func (f *Fetcher) throughCache(ctx context.Context, r Request) (Folder, error) {
	d, err := f.locate(ctx, r, nil)
	if err == nil && d.identify != nil {
		err = d.identify(ctx)
	}
	if err != nil {
		return Folder{}, err
	}
	cache, err := openCache()
	if err != nil {
		return Folder{}, err
	}
	nameFor := func(contentID string) string { return lock.Sum([]byte(r.ID.Key() + contentID))[:32] }
	if dir := filepath.Join(cache, nameFor(d.contentID)); d.contentID != "" && diskpath.IsDir(dir) {
		return Folder{dir, d.pin}, nil
	}

	dir, err := scratch.Publish(ctx, cache, func(dir string) (string, error) {
		if err := d.into(ctx, dir); err != nil {
			return "", err
		}
		if d.contentID != "" {
			return nameFor(d.contentID), nil
		}
		content, err := contentOf(dir)
		return nameFor(content.Fingerprint()), err
	})
	return Folder{dir, d.pin}, err
}

// openCache returns the cache's folder, creating it if need be.
func openCache() (string, error) {
	dir, err := cacheDir()
	if err == nil {
		err = os.MkdirAll(dir, 0o700) // It may hold private repositories.
	}
	if err != nil {
		return "", diag.Errorf(source.Pos{}, "cannot create the cache: %w", err).Hint("set KPLY_CACHE to a writable folder")
	}
	return diskpath.Real(dir)
}

func cacheDir() (string, error) {
	if dir := os.Getenv("KPLY_CACHE"); dir != "" {
		return filepath.Join(dir, "remotes"), nil
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "kply", "remotes"), err
}
