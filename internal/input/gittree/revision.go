package gittree

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/source"
)

// resolve returns the id of the commit to compare with. For "main..." that is
// where HEAD and main have parted.
func (r repo) resolve(ctx context.Context, revision string) (string, error) {
	branch, forked := strings.CutSuffix(revision, "...")
	if !forked {
		branch, forked = strings.CutSuffix(revision, "...HEAD")
	}
	id, err := r.firstCommit(ctx, branch)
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

// ReadFile returns one file as it was at a revision, without the work of Open. Its path is absolute.
func ReadFile(ctx context.Context, path, revision string) (string, error) {
	top, ok := Top(path)
	if !ok {
		return "", fmt.Errorf("%s is not in a git repository", path)
	}
	commit, err := repo(top).resolve(ctx, revision)
	if err != nil {
		return "", err
	}
	name, _ := diskpath.NameIn(top, path)
	return blob{repo: repo(top), path: name, id: commit + ":" + name}.read(ctx)
}

// Files returns the absolute paths of all files at a revision, in the repository that holds an absolute path.
// Outside a repository there are none.
func Files(ctx context.Context, path, revision string) ([]string, error) {
	top, ok := Top(path)
	if !ok {
		return nil, nil
	}
	commit, err := repo(top).resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	files, err := repo(top).list(ctx, "ls-tree", "-r", "-z", "--name-only", commit)
	for i, name := range files {
		files[i] = filepath.Join(top, filepath.FromSlash(name))
	}
	return files, err
}

func (r repo) isShallow(ctx context.Context) bool {
	answer, _ := r.git(ctx, "", "rev-parse", "--is-shallow-repository") // It decides only on a hint.
	return answer == "true\n"
}

// Commit returns the id of the commit that a ref names in the repository at top, or "".
// A clone may have a branch only under the name of its remote.
func Commit(ctx context.Context, top, ref string) (string, error) {
	remotes, err := repo(top).git(ctx, "", "remote")
	if err != nil {
		return "", err
	}
	names := []string{ref}
	for remote := range strings.FieldsSeq(remotes) {
		names = append(names, "refs/remotes/"+remote+"/"+strings.TrimPrefix(ref, "refs/heads/"))
	}
	return repo(top).firstCommit(ctx, names...)
}

// firstCommit returns the id of the first of some revisions that names a commit, or "".
// They go to git's standard input, where they cannot be taken for flags.
func (r repo) firstCommit(ctx context.Context, revisions ...string) (string, error) {
	if strings.ContainsAny(strings.Join(revisions, ""), "\n\x00") {
		return "", nil
	}
	answers, err := r.git(ctx, strings.Join(revisions, "^{commit}\n")+"^{commit}\n", "cat-file", "--batch-check=%(objecttype) %(objectname)")
	for line := range strings.Lines(answers) {
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), "commit "); ok && strings.Trim(id, "0123456789abcdef") == "" {
			return id, nil
		}
	}
	return "", err
}

func (r repo) suggest(ctx context.Context, revision string) string {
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
