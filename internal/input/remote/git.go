package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/git"
	"github.com/kply/kply/internal/support/source"
)

// clone fetches from one repository into an empty folder of its own.
type clone struct {
	repo remoteurl.Repo
	dir  string
}

// checkout fills c.dir with the files of a commit, or if that is empty, of the
// repository's ref. It returns the commit.
func (c clone) checkout(ctx context.Context, commit string) (string, error) {
	for _, args := range [][]string{
		{"init", "--quiet", "--template="},
		{"remote", "add", "--", "origin", c.repo.CloneURL}, // Relative submodule URLs start from it.
	} {
		if _, err := c.run(ctx, args...); err != nil {
			return "", err
		}
	}
	ref := cmp.Or(c.repo.Ref, "HEAD")
	_, err := c.run(ctx, "fetch", "--quiet", "--depth=1", "--", c.repo.CloneURL, cmp.Or(commit, ref))
	if err != nil && commit != "" && commit != ref && ctx.Err() == nil {
		// Some servers hand out a commit only as part of a ref's history.
		_, err = c.run(ctx, "fetch", "--quiet", "--", c.repo.CloneURL, ref)
	}
	if err != nil && ctx.Err() == nil && commit == "" && isShortCommit(ref) {
		err = fmt.Errorf("%w\nif the ref is a shortened commit id, write all 40 digits: git fetches only by a whole id", err)
	}
	if err != nil {
		return "", err
	}
	if _, err := c.run(ctx, "checkout", "--quiet", "--detach", cmp.Or(commit, "FETCH_HEAD")); err != nil {
		return "", err
	}
	if c.repo.Submodules {
		if _, err := c.run(ctx, "submodule", "update", "--quiet", "--init", "--recursive"); err != nil {
			return "", err
		}
	}
	head, err := c.run(ctx, "rev-parse", "HEAD")
	return strings.TrimSpace(head), err
}

func isShortCommit(ref string) bool {
	return len(ref) >= 4 && !isCommit(ref) && strings.Trim(ref, "0123456789abcdefABCDEF") == ""
}

// tip asks the server for the commit that the ref names now. It returns "" if
// only a fetch can tell.
func (c clone) tip(ctx context.Context) (string, error) {
	ref := cmp.Or(c.repo.Ref, "HEAD")
	if isCommit(ref) {
		return strings.ToLower(ref), nil
	}
	listing, err := c.run(ctx, "ls-remote", "--", c.repo.CloneURL, ref, ref+"^{}")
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

// highestTag asks the server for the highest tag in a range of versions.
func (c clone) highestTag(ctx context.Context, versions string) (string, error) {
	listing, err := c.run(ctx, "ls-remote", "--tags", "--refs", "--", c.repo.CloneURL)
	if err != nil {
		return "", err
	}
	var tags []string
	for line := range strings.Lines(listing) {
		_, tag, _ := strings.Cut(strings.TrimSpace(line), "\trefs/tags/")
		tags = append(tags, tag)
	}
	tag, err := HighestTag(tags, versions)
	if err == nil && tag == "" {
		err = errors.New("no tag is in this range")
	}
	return tag, err
}

func (c clone) run(ctx context.Context, args ...string) (string, error) {
	if strings.HasPrefix(c.repo.Ref, "-") {
		return "", errors.New("a ref cannot start with a dash")
	}
	limited, cancel := context.WithTimeout(ctx, c.repo.Timeout)
	defer cancel()
	out, err := git.Command{Dir: c.dir, Config: []string{
		"protocol.ext.allow=never",
		// A commit must give the same bytes on every machine.
		"core.autocrlf=false", "core.eol=lf",
		// Nothing may work on in the folder after git has returned.
		"gc.auto=0", "maintenance.auto=false", "core.fsmonitor=false",
	}}.Output(limited, args[0], args[1:]...)
	switch {
	case err == nil || ctx.Err() != nil:
		return out, err
	case limited.Err() != nil && c.repo.Timeout == sourceTimeout:
		return "", fmt.Errorf("git %s took longer than %s", args[0], sourceTimeout) // The URL of a source takes no parameters.
	case limited.Err() != nil:
		return "", diag.Errorf(source.Pos{}, "git %s took longer than %s", args[0], c.repo.Timeout).
			Hint("allow more time with the URL parameter timeout, as in ?timeout=120")
	}
	return "", c.withoutCredentials(err)
}

// withoutCredentials covers the spellings of the URL that redact.Text cannot see: git
// repeats the user and password alone, or with the host but no scheme.
func (c clone) withoutCredentials(err error) error {
	if c.repo.CloneURL == c.repo.PublicURL {
		return err
	}
	userinfo := c.repo.CloneURL[:max(strings.LastIndex(c.repo.CloneURL, "@"), 0)]
	if _, after, found := strings.Cut(userinfo, "://"); found {
		userinfo = after
	}
	secret := userinfo[strings.Index(userinfo, ":")+1:]
	if secret == "" {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), secret, "***"))
}
