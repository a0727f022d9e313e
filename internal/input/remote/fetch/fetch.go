// Package fetch gets remotes from their servers: git repositories with the git
// program, and files, charts and artifacts by itself.
//
// The rules:
//   - A fetch first asks the server what a request names now, and then downloads that.
//   - What it leaves in a folder is plain files, and links that stay inside.
//   - A login goes only to the server that it is for, and into no message.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
)

// timeout is how long one download, or one git command for a source, may take.
const timeout = 5 * time.Minute

// Fetcher asks for each thing once, however many builds need it. It is safe for concurrent use.
type Fetcher struct {
	// turns holds a token for each fetch that is under way.
	turns     chan struct{}
	progress  progressCounter
	transport func() *http.Transport

	cached memo.Results[Key, Folder]
	files  memo.Results[Key, []byte]

	indexes    memo.Results[string, *helmRepository]
	registries memo.Results[registryKey, *registry]
}

// New returns a Fetcher that has opened no connection yet.
func New() *Fetcher {
	return &Fetcher{turns: make(chan struct{}, parallel.Waiters), transport: sync.OnceValue(newTransport)}
}

// Folder is a remote that has been fetched. Its Pin tells the version, and lists no files.
type Folder struct {
	Dir string
	Pin lock.Pin
}

// ErrFailed matches the error of every fetch that has failed.
var ErrFailed = errors.New("a fetch has failed")

type failure struct{ error }

func (failure) Is(target error) bool { return target == ErrFailed }

func (f failure) Unwrap() error { return f.error }

// download is a remote that has been located on its server.
type download struct {
	pin lock.Pin
	// contentID stands for the content, for good. It is empty while only the content itself can tell.
	contentID string
	// identify, if set, asks the server for contentID.
	identify func(ctx context.Context) error
	// fill writes the content into an empty folder. It may complete pin and contentID.
	fill func(ctx context.Context, dir string) error
}

// locate finds what a request names now or, if pinned is not nil, what it named then.
func (f *Fetcher) locate(ctx context.Context, r Request, pinned *lock.Pin) (*download, error) {
	switch {
	case r.ID.Git != "":
		return locateCommit(ctx, r, pinned)
	case r.ID.OCI != "":
		return f.locateArtifact(ctx, r, pinned)
	case r.ID.Chart != "":
		return f.locateChart(ctx, r, pinned)
	}
	return f.locateFile(r), nil
}

func (d *download) into(ctx context.Context, dir string) error {
	if err := d.fill(ctx, dir); err != nil {
		return err
	}
	return confine(dir)
}

// Into fills an empty folder with what a request names now or, if pinned is not nil, with what it named then.
func (f *Fetcher) Into(ctx context.Context, dir string, r Request, pinned *lock.Pin) (Folder, error) {
	if pinned != nil {
		r.ID = pinned.Identity
	}
	fetched, err := inTurn(ctx, f, r, func() (Folder, error) {
		d, err := f.locate(ctx, r, pinned)
		if err != nil {
			return Folder{}, err
		}
		err = d.into(ctx, dir)
		return Folder{dir, d.pin}, err
	})
	// Unlike a commit or a digest, a file or a chart's version can change on the server.
	if err == nil && pinned != nil && pinned.Commit == "" && pinned.Digest == "" {
		err = checkUnchanged(dir, pinned)
	}
	return fetched, err
}

func checkUnchanged(dir string, pinned *lock.Pin) error {
	content, err := contentOf(dir)
	if err != nil || maps.Equal(content.Sums(), pinned.Files) {
		return err
	}
	return failure{diag.Errorf(source.Pos{}, "%s is no longer what %s pins", pinned, lock.FileName).
		Hint("to accept the new content, run `kply vendor --update`")}
}

// Bytes returns the content of a File. It stores nothing.
func (f *Fetcher) Bytes(ctx context.Context, r Request) ([]byte, error) {
	data, err := f.files.Get(ctx, r.Key(), func() ([]byte, error) {
		return inTurn(ctx, f, r, func() ([]byte, error) { return f.getFile(ctx, r) })
	})
	return slices.Clone(data), err
}

// inTurn runs one fetch, once few enough others are under way.
func inTurn[T any](ctx context.Context, f *Fetcher, r Request, work func() (T, error)) (result T, err error) {
	end := f.progress.begin(ctx, r.ID.String())
	defer end()
	select {
	case f.turns <- struct{}{}:
		defer func() { <-f.turns }()
		result, err = work()
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return result, failure{fmt.Errorf("cannot fetch %s: %w", r, err)}
	}
	return result, nil
}
