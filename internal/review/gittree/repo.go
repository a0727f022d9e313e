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

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/git"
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

func (r repo) git(ctx context.Context, stdin, subcommand string, args ...string) (string, error) {
	return git.Command{Dir: string(r), Stdin: stdin}.Output(ctx, subcommand, args...)
}

func (r repo) list(ctx context.Context, subcommand string, args ...string) ([]string, error) {
	return git.Command{Dir: string(r)}.List(ctx, subcommand, args...)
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
