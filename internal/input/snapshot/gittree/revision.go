package gittree

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// resolve returns the id of the commit to compare with. For "main..." that is
// where HEAD and main have parted.
func (r *Repository) resolve(ctx context.Context, revision string) (string, error) {
	branch, forked := cutMergeBase(revision)
	id, err := r.commit(ctx, branch)
	if id == "" && err == nil && branch == "HEAD" {
		// Before the first commit everything is new, so the empty tree stands in.
		empty, err := r.git(ctx, "", "hash-object", "-t", "tree", "--stdin")
		return strings.TrimSpace(empty), err
	}
	if id == "" && err == nil {
		err = diag.Errorf(source.Pos{}, "git knows no commit %q", branch).Hint(r.suggest(ctx, branch))
	}
	if err != nil || !forked {
		return id, err
	}
	base, err := r.git(ctx, "", "merge-base", id, "HEAD")
	if err == nil || ctx.Err() != nil {
		return strings.TrimSpace(base), err
	}
	problem := diag.Errorf(source.Pos{}, "git finds no commit that %q and HEAD have in common", branch)
	if r.isShallow(ctx) {
		problem = problem.Hint("this clone is shallow: fetch its history, with git fetch --unshallow or with fetch-depth: 0 in GitHub Actions")
	}
	return "", problem
}

// cutMergeBase takes off the end by which a revision stands for its merge base with HEAD.
func cutMergeBase(revision string) (ref string, found bool) {
	ref, found = strings.CutSuffix(revision, "...HEAD")
	if found {
		return ref, true
	}
	return strings.CutSuffix(revision, "...")
}

func (r *Repository) isShallow(ctx context.Context) bool {
	answer, _ := r.git(ctx, "", "rev-parse", "--is-shallow-repository") // It decides only on a hint.
	return answer == "true\n"
}

func (r *Repository) suggest(ctx context.Context, revision string) string {
	if strings.Contains(revision, "..") {
		return "the new side is always the working tree: give one revision, or REV... for its merge base with HEAD"
	}
	// Without the answers there is just no hint.
	listing, _ := r.git(ctx, "", "for-each-ref", "--format=%(refname:short)")
	refs := append(strings.Fields(listing), "HEAD")
	name, steps := revision, ""
	if i := strings.IndexAny(revision, "~^"); i >= 0 {
		name, steps = revision[:i], revision[i:]
	}
	near := diag.Nearest(name, refs)
	if i := slices.IndexFunc(refs, func(ref string) bool { return strings.HasSuffix(ref, "/"+name) }); i >= 0 {
		near = refs[i]
	}
	var hints []string
	// CI clones one commit of one branch, and there a near name is seldom the one that was meant.
	switch fetched, _ := r.git(ctx, "", "config", "--get-regexp", `^remote\..*\.fetch$`); {
	case r.isShallow(ctx):
		hints = append(hints, "this clone is shallow: fetch that commit first, as fetch-depth: 0 does in GitHub Actions")
	case fetched != "" && !strings.Contains(fetched, "*"):
		hints = append(hints, "this clone has only some branches: fetch that one first")
	}
	if near != "" && !slices.Contains(refs, name) {
		hints = append(hints, fmt.Sprintf("did you mean %q?", near+steps))
	}
	return strings.Join(hints, "; or ")
}
