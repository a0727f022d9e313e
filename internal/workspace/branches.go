package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/gitops"
)

// workingBranches says which branches the working tree stands for.
//
// That is the branch that the change is aimed at. If no unit follows that one, as with
// a stack of topic branches, the change is on its way to the default branch, which then counts too.
type workingBranches struct {
	// Each of these may run git or search the repository, so it is asked only if the answer depends on it.
	aim, remoteDefault func() string
	isAimFollowed      func() bool
}

// isUsualDefault reports whether a branch is taken for the default one, whichever the repository has.
func isUsualDefault(branch string) bool { return branch == "main" || branch == "master" }

func newWorkingBranches(ctx context.Context, e *Evaluation) *workingBranches {
	ctx = context.WithoutCancel(ctx)
	b := new(workingBranches)
	b.aim = sync.OnceValue(func() string { return e.aimedAt(ctx) })
	b.isAimFollowed = sync.OnceValue(func() bool { return e.isFollowed(ctx, b.aim()) })
	b.remoteDefault = func() string { return e.Files.Repository(e.top()).Branches(ctx).Default }
	return b
}

func (b *workingBranches) includes(branch string) bool {
	aim := b.aim()
	namesNone := gitops.MeansDefaultBranch(branch)
	switch {
	case branch == aim:
		return true
	case isUsualDefault(aim):
		return namesNone || isUsualDefault(branch)
	case aim == "" || !b.isAimFollowed():
		return namesNone || isUsualDefault(branch) || branch == b.remoteDefault()
	}
	return namesNone && (b.remoteDefault() == aim || b.remoteDefault() == "")
}

// aimedAt returns the branch that the change is aimed at, or "" if HEAD is detached and nothing else tells.
func (e *Evaluation) aimedAt(ctx context.Context) string {
	top := e.top()
	if top == "" {
		return "main"
	}
	repository := e.Files.Repository(top)
	if e.request.Against != "" {
		named := cmp.Or(repository.Branches(ctx).Named(e.request.Against), e.config.TargetBranch)
		if named != "" {
			return named
		}
	}
	return repository.CurrentBranch(ctx)
}

// top returns that of the git repository which has the clusters, or "".
func (e *Evaluation) top() string {
	if len(e.request.Clusters) > 0 {
		return e.Files.Top(e.Files.Real(cmp.Or(e.request.Clusters[0].Entries...)))
	}
	return e.Files.Top(e.Files.Home())
}

// isFollowed reports whether a unit or a source in the repository names a branch.
func (e *Evaluation) isFollowed(ctx context.Context, branch string) bool {
	return slices.ContainsFunc(e.indexUnits(ctx), func(file *unitFile) bool {
		return slices.ContainsFunc(file.revisions, func(revision string) bool {
			return strings.TrimPrefix(revision, "refs/heads/") == branch
		})
	})
}
