package vendoring

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/snapshot"
)

// What builds here must also build in a fresh clone of the user's repository.

// gitIgnores reports whether a file or folder is kept out of its repository. Without a repository, or git, nothing is.
func gitIgnores(ctx context.Context, files *snapshot.Snapshot, path string) bool {
	top := files.Top(path)
	return top != "" && len(files.Repository(top).Ignored(ctx, path)) > 0
}

func gitTracks(ctx context.Context, files *snapshot.Snapshot, path string) bool {
	top := files.Top(path)
	return top != "" && files.Repository(top).Tracks(ctx, path)
}

// pinsDespiteCopy reports whether a chart that kustomize has left in dir is to be pinned all the same.
func (c *recorder) pinsDespiteCopy(ctx context.Context, chart fetch.Request, dir string, m mode) bool {
	files := c.store.Files
	metadata := filepath.Join(dir, "Chart.yaml")
	switch {
	case c.isInRemote(dir) || gitTracks(ctx, files, metadata):
		return false
	case c.store.Find(chart.Identities()...) != nil:
		return true
	case !m.named:
		return false
	case gitIgnores(ctx, files, metadata):
		return true
	}
	c.note(fmt.Sprintf("did not pin %s, because builds take it from %s: commit that folder, or delete it and vendor again",
		chart, files.Name(dir)))
	return false
}

// missingFromClones says why clones of the trees would lack the lock or its content.
func missingFromClones(ctx context.Context, s *lock.Store, trees []string) (notes []string) {
	for _, path := range []string{s.File(), s.VendorDir()} {
		if gitIgnores(ctx, s.Files, path) {
			notes = append(notes, fmt.Sprintf("git ignores %s, and a clone will not build without it: add !%s to .gitignore",
				s.Files.Name(path), filepath.Base(path)))
		}
	}
	if s.Files.Top(s.Dir) != "" {
		return notes
	}
	for _, tree := range trees {
		if top := s.Files.Top(filepath.Join(s.Dir, tree)); top != "" {
			notes = append(notes, fmt.Sprintf("%s lies outside the repository at %s, and a clone will not build without it",
				s.Files.Name(s.File()), s.Files.Name(top)))
		}
	}
	return notes
}
