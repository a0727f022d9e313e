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
	all func() []string
}

// usualDefaults are taken for the default branch, whichever the repository has.
func usualDefaults() []string { return []string{"main", "master"} }

func newWorkingBranches(ctx context.Context, e *Evaluation) *workingBranches {
	return &workingBranches{sync.OnceValue(func() []string { return e.findWorkingBranches(context.WithoutCancel(ctx)) })}
}

func (b *workingBranches) includes(branch string) bool {
	if gitops.MeansDefaultBranch(branch) {
		branch = defaultBranch
	}
	return slices.Contains(b.all(), branch)
}

// defaultBranch stands for the revisions that name none.
const defaultBranch = "HEAD"

func (e *Evaluation) findWorkingBranches(ctx context.Context) []string {
	defaults := append(usualDefaults(), defaultBranch)
	top := e.Files.Top(e.Files.Home())
	if len(e.request.Clusters) > 0 {
		top = e.Files.Top(e.Files.Real(cmp.Or(e.request.Clusters[0].Entries...)))
	}
	if top == "" {
		return defaults
	}

	branches := e.Files.Repository(top).Branches(ctx)
	aim := branches.Current
	if e.request.Against != "" {
		aim = cmp.Or(branches.Named(e.request.Against), e.config.TargetBranch, branches.Current)
	}
	switch {
	case slices.Contains(usualDefaults(), aim):
		return defaults
	case aim == "" || !e.isFollowed(ctx, aim):
		return append(defaults, aim, branches.Default)
	case aim == branches.Default || branches.Default == "":
		return []string{aim, defaultBranch}
	}
	return []string{aim}
}

// isFollowed reports whether a unit or a source in the repository names a branch.
func (e *Evaluation) isFollowed(ctx context.Context, branch string) bool {
	return slices.ContainsFunc(e.indexUnits(ctx), func(file *unitFile) bool {
		return slices.ContainsFunc(file.revisions, func(revision string) bool {
			return strings.TrimPrefix(revision, "refs/heads/") == branch
		})
	})
}
