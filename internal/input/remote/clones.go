package remote

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/kply/kply/internal/support/git"
)

// What builds here must also build in a fresh clone of the user's repository.

// gitIgnores reports whether a file or folder is kept out of its repository.
// Without a repository, or git, nothing is.
func gitIgnores(ctx context.Context, path string) bool {
	_, err := git.Command{Dir: filepath.Dir(path)}.Output(ctx, "check-ignore", "--quiet", "./"+filepath.Base(path))
	return err == nil
}

func gitTracks(ctx context.Context, path string) bool {
	_, err := git.Command{Dir: filepath.Dir(path)}.Output(ctx, "ls-files", "--error-unmatch", "--", ":(literal)"+filepath.Base(path))
	return err == nil
}

// PinsDespiteCopy reports whether a chart that is on disk, in dir, must be asked
// of r all the same. That is so only while vendoring: kustomize leaves the charts
// that it pulls in the tree, and a clone will not have them.
func (r *Resolver) PinsDespiteCopy(ctx context.Context, chart Chart, dir string) bool {
	file := filepath.Join(dir, "Chart.yaml")
	switch {
	case r.vendoring == nil || r.vendoring.isRemote(dir) || gitTracks(ctx, file):
		return false
	case r.pinOf(chartRequest(chart)) != nil:
		return true
	case !r.vendoring.named:
		return false
	case gitIgnores(ctx, file):
		return true
	}
	r.vendoring.note(fmt.Sprintf("did not pin %s, because builds take it from %s: commit that folder, or delete it and vendor again",
		chartRequest(chart), display(dir)))
	return false
}

// missingFromClones tells why clones of the trees would lack the lock or its content.
func (s *store) missingFromClones(ctx context.Context) (notes []string) {
	for _, path := range []string{s.lockFile(), s.vendorDir()} {
		if gitIgnores(ctx, path) {
			notes = append(notes, fmt.Sprintf("git ignores %s, and a clone will not build without it: add !%s to .gitignore", display(path), filepath.Base(path)))
		}
	}
	if s.files.Top(s.dir) != "" {
		return notes
	}
	for _, tree := range s.lock.Trees {
		if top := s.files.Top(filepath.Join(s.dir, tree)); top != "" {
			notes = append(notes, fmt.Sprintf("%s lies outside the repository at %s, and a clone will not build without it", display(s.lockFile()), display(top)))
		}
	}
	return notes
}
