package gitops

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// Pin is a revision of a repository on this machine, other than its working tree.
type Pin struct {
	// At is where the revision is named.
	At source.Pos
	// Reads says what was read of it, by the paths that the files have in the working tree.
	Reads *reads.Log

	commit string
}

// local returns a revision of a repository on this machine. A folder that is not the top of one stands for any revision.
func (r *Run) local(ctx context.Context, dir string, repo Repository) (Source, error) {
	s := r.renderer.sources
	ref := repo.Revision.Value
	r.needsSubmodules = r.needsSubmodules || !repo.NoSubmodules
	git := s.files.Repository(dir)
	// A tag is not the branch of its name.
	asked := ref
	if strings.HasPrefix(repo.FullRef, "refs/tags/") {
		asked = repo.FullRef
	}
	if r.renderer.isWorkingTree(dir, asked) {
		head := func(ctx context.Context) string {
			id, _ := git.Commit(ctx, "HEAD") // Without an answer there is no telling.
			return id
		}
		return Source{Tree: s.workingTree(dir), Commit: head}, nil
	}

	if repo.IsRange {
		var err error
		ref, err = highestTag(ctx, git, repo)
		if err != nil {
			return Source{}, diag.At(repo.Revision.At, err)
		}
	}
	commit, _ := git.Commit(ctx, cmp.Or(repo.FullRef, ref)) // Without an answer git has none.
	if commit == "" {
		return Source{}, Lackf(repo.Revision.At, "git has no revision %q here", ref).
			Hint("fetch it, or give a plain folder for the URL with --source")
	}
	r.made.Pins = append(r.made.Pins, Pin{At: repo.Revision.At, Reads: new(reads.Log), commit: commit})
	label := ref + ":"
	view := s.view(viewKey{dir, label, commit}, func() *snapshot.Snapshot {
		return s.files.CommitView(context.WithoutCancel(ctx), dir, commit, label)
	})
	return Source{Tree: view, Commit: func(context.Context) string { return commit }}, nil
}

// highestTag returns the range itself if no tag is in it, since a branch may be named 1.x.
func highestTag(ctx context.Context, git *snapshot.Repository, repo Repository) (string, error) {
	highest, err := repo.Rules.Highest(git.Tags(ctx), repo.Revision.Value)
	switch {
	case errors.Is(err, versions.ErrNoMatch):
		return repo.Revision.Value, nil
	case err != nil:
		return "", err
	case repo.Rules == versions.Flux:
		return git.NewestTag(ctx, highest), nil
	}
	return highest[0], nil
}

// isWorkingTree reports whether a folder on this machine is read as it is for a revision.
func (r *renderer) isWorkingTree(dir, ref string) bool {
	branch := strings.TrimPrefix(ref, "refs/heads/")
	switch {
	case dir == r.sources.checkout && r.IsWorkingTree != nil:
		return r.IsWorkingTree(branch)
	case dir != r.sources.checkout && r.Files.Top(dir) != dir:
		return true
	}
	return MeansDefaultBranch(branch) || branch == "main" || branch == "master"
}

// MeansDefaultBranch reports whether a revision names no branch, and so stands for the default one.
func MeansDefaultBranch(revision string) bool { return revision == "" || revision == "HEAD" }

// logFor returns where the reads of a view belong: a commit is no input that a change can reach.
func (r *Run) logFor(tree *snapshot.Snapshot) *reads.Log {
	for _, pin := range r.made.Pins {
		if pin.commit == tree.Commit() {
			return pin.Reads
		}
	}
	return r.made.Reads
}

// MayRead records that the controller reads a folder of a source in ways that kply cannot follow.
func (r *Run) MayRead(tree *snapshot.Snapshot, name string) {
	if tree.Commit() == "" {
		r.made.MayRead = append(r.made.MayRead, tree.Path(name))
	}
}

// MayReadIn is MayRead for the source of a unit that could not be made, if that would be a working tree.
// The path may hold templates.
func (r *Run) MayReadIn(ctx context.Context, url, revision, path string) {
	dir, isLocal := r.renderer.sources.folderOf(ctx, url)
	if url != "" && isLocal && r.renderer.isWorkingTree(dir, revision) {
		r.MayRead(r.renderer.sources.workingTree(dir), FixedPart(path))
	}
}
