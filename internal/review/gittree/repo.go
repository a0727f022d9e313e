// Package gittree shows a git working tree as it was at a revision.
//
// It asks git only what differs, and takes the rest from the disk, so its cost
// follows the size of the change. It writes nothing to the repository.
package gittree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/child"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// Top returns the top folder of the working tree that an absolute path lies in.
// The path need not exist.
func Top(path string) (top string, ok bool) {
	for ; !isTop(path); path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return "", false
		}
	}
	return path, true
}

func isTop(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// repo is the top folder of a working tree.
type repo string

func (r repo) git(ctx context.Context, stdin string, args ...string) (string, error) {
	// In a hook these are set, and hold only for the folder that the hook starts in.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	out, err := child.Command{
		Label: "git " + args[0], Path: "git", Args: args, Dir: string(r),
		Env: append(env, "GIT_OPTIONAL_LOCKS=0"), Stdin: []byte(stdin),
	}.Output(ctx)
	return string(out), err
}

// list runs a command that ends each part of its answer with a NUL.
func (r repo) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.git(ctx, "", args...)
	parts := strings.Split(out, "\x00")
	return parts[:len(parts)-1], err
}

// commit returns the id of the commit that a revision names. The revision goes
// to git's standard input, where it cannot be taken for a flag.
func (r repo) commit(ctx context.Context, revision string) (string, error) {
	if !strings.ContainsAny(revision, "\n\x00") {
		out, err := r.git(ctx, revision+"^{commit}\n", "cat-file", "--batch-check=%(objecttype) %(objectname)")
		if err != nil {
			return "", err
		}
		if id, ok := strings.CutPrefix(strings.TrimSpace(out), "commit "); ok && strings.Trim(id, "0123456789abcdef") == "" {
			return id, nil
		}
	}
	return "", diag.Errorf(source.Pos{}, "git knows no commit %q", revision).Hint(r.suggest(ctx, revision))
}

func (r repo) suggest(ctx context.Context, revision string) string {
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
	if near != "" && !slices.Contains(refs, name) {
		return fmt.Sprintf("did you mean %q?", near+steps)
	}
	if shallow, _ := r.git(ctx, "", "rev-parse", "--is-shallow-repository"); shallow == "true\n" {
		return "this clone is shallow: fetch that commit first"
	}
	return ""
}
