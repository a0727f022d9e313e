package remote

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/support/child"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// git runs the git program for one repository, in an empty folder of its own.
// The user's configuration applies, so credentials work as they do for a clone.
type git struct {
	repo remoteurl.Repo
	dir  string
}

// checkout fills g.dir with the files of a commit, or if that is empty, of the
// repository's ref. It returns the commit.
func (g git) checkout(ctx context.Context, commit string) (string, error) {
	for _, args := range [][]string{
		{"init", "--quiet", "--template="},
		{"remote", "add", "--", "origin", g.repo.CloneURL}, // Relative submodule URLs start from it.
	} {
		if _, err := g.run(ctx, args...); err != nil {
			return "", err
		}
	}
	ref := cmp.Or(g.repo.Ref, "HEAD")
	_, err := g.run(ctx, "fetch", "--quiet", "--depth=1", "--", g.repo.CloneURL, cmp.Or(commit, ref))
	if err != nil && commit != "" && commit != ref && ctx.Err() == nil {
		// Some servers hand out a commit only as part of a ref's history.
		_, err = g.run(ctx, "fetch", "--quiet", "--", g.repo.CloneURL, ref)
	}
	if err != nil {
		return "", err
	}
	if _, err := g.run(ctx, "checkout", "--quiet", "--detach", cmp.Or(commit, "FETCH_HEAD")); err != nil {
		return "", err
	}
	if g.repo.Submodules {
		if _, err := g.run(ctx, "submodule", "update", "--quiet", "--init", "--recursive"); err != nil {
			return "", err
		}
	}
	head, err := g.run(ctx, "rev-parse", "HEAD")
	return strings.TrimSpace(head), err
}

// tip asks the server for the commit that the ref names now. It returns "" if
// only a fetch can tell.
func (g git) tip(ctx context.Context) (string, error) {
	ref := cmp.Or(g.repo.Ref, "HEAD")
	if isCommit(ref) {
		return strings.ToLower(ref), nil
	}
	listing, err := g.run(ctx, "ls-remote", "--", g.repo.CloneURL, ref, ref+"^{}")
	if err != nil {
		return "", err
	}
	commits := map[string]string{}
	for line := range strings.Lines(listing) {
		if commit, name, _ := strings.Cut(strings.TrimSpace(line), "\t"); isCommit(commit) {
			commits[name] = commit
		}
	}
	// This is the order in which fetch tries a short name.
	for _, prefix := range []string{"", "refs/", "refs/tags/", "refs/heads/"} {
		if commit := cmp.Or(commits[prefix+ref+"^{}"], commits[prefix+ref]); commit != "" {
			return commit, nil
		}
	}
	return "", nil
}

func (g git) run(ctx context.Context, args ...string) (string, error) {
	if strings.HasPrefix(g.repo.Ref, "-") {
		return "", errors.New("a ref cannot start with a dash")
	}
	limited, cancel := context.WithTimeout(ctx, g.repo.Timeout)
	defer cancel()
	out, err := child.Command{
		Label: "git " + args[0],
		Path:  "git",
		Args: append([]string{
			"-c", "protocol.ext.allow=never",
			// A commit must give the same bytes on every machine.
			"-c", "core.autocrlf=false", "-c", "core.eol=lf",
			// Nothing may work on in the folder after git has returned.
			"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.fsmonitor=false",
		}, args...),
		Dir: g.dir,
		Env: slices.DeleteFunc(os.Environ(), namesRepository),
	}.Output(limited)
	switch {
	case err == nil || ctx.Err() != nil:
		return string(out), err
	case limited.Err() != nil:
		return "", diag.Errorf(source.Pos{}, "git %s took longer than %s", args[0], g.repo.Timeout).
			Hint("allow more time with the URL parameter timeout, as in ?timeout=120")
	}
	return "", g.withoutCredentials(err)
}

// withoutCredentials covers the spellings of the URL that redact.Text cannot see: git
// repeats the user and password alone, or with the host but no scheme.
func (g git) withoutCredentials(err error) error {
	if g.repo.CloneURL == g.repo.PublicURL {
		return err
	}
	userinfo := g.repo.CloneURL[:max(strings.LastIndex(g.repo.CloneURL, "@"), 0)]
	if _, after, found := strings.Cut(userinfo, "://"); found {
		userinfo = after
	}
	secret := userinfo[strings.Index(userinfo, ":")+1:]
	if secret == "" {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), secret, "***"))
}

// namesRepository tells the variables that git sets for its hooks. They would
// point these commands at the user's own repository.
func namesRepository(variable string) bool {
	switch name, _, _ := strings.Cut(variable, "="); name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
		"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_PREFIX", "GIT_QUARANTINE_PATH":
		return true
	}
	return false
}
