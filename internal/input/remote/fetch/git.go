package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/input/snapshot/gittree"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/git"
	"github.com/kply/kply/internal/support/source"
)

// clone fetches one commit of a repository.
type clone struct {
	download
	repo  remoteurl.Repo
	rules versions.Rules
	// pinned is the commit that is wanted whatever the ref names now, or "".
	pinned string
	// tiedTags holds the highest tags of a range, if only the dates of their commits can decide between them.
	tiedTags []string
	// dir is where git runs.
	dir string
}

func locateCommit(ctx context.Context, r Request, pinned *lock.Pin) (*download, error) {
	// Until there is a clone, git runs where the settings of the user's own repository do not apply.
	c := &clone{repo: r.repo, rules: r.rules, dir: string(filepath.Separator)}
	c.download = download{pin: lock.Pin{Identity: r.ID}, identify: c.askForCommit, fill: c.checkOut}
	c.repo.Ref = cmp.Or(r.ID.Ref, r.ID.Semver, "HEAD")
	switch {
	case pinned != nil:
		c.pinned = pinned.Commit
		c.useTag(pinned.Tag)
	case r.ID.Semver != "":
		if err := c.chooseTag(ctx); err != nil {
			return nil, err
		}
	}
	return &c.download, nil
}

func (c *clone) useTag(tag string) {
	if tag != "" {
		c.pin.Tag = tag
		c.repo.Ref = tagPrefix + tag
	}
}

// checkOut fills dir with the files of the pinned commit or else of the ref.
func (c *clone) checkOut(ctx context.Context, dir string) error {
	c.dir = dir
	if _, err := c.run(ctx, "init", "--quiet", "--template="); err != nil {
		return err
	}
	// Relative submodule URLs start from it.
	if _, err := c.run(ctx, "remote", "add", "--", "origin", c.repo.CloneURL); err != nil {
		return err
	}
	if err := c.breakTie(ctx); err != nil {
		return err
	}
	revision, err := c.fetchCommit(ctx)
	if err != nil {
		return err
	}
	if _, err := c.run(ctx, "checkout", "--quiet", "--detach", revision); err != nil {
		return err
	}
	head, err := c.run(ctx, "rev-parse", "HEAD")
	if err != nil {
		return err
	}
	// The ref may have moved since it was asked for.
	c.useCommit(strings.TrimSpace(head))

	if _, missing := os.Lstat(filepath.Join(dir, ".gitmodules")); missing == nil && c.repo.Submodules {
		// Their servers must answer each reader too, so the commit alone finds nothing in the cache.
		c.contentID = ""
		_, err = c.run(ctx, "submodule", "update", "--quiet", "--init", "--recursive")
	}
	return err
}

// breakTie takes the tag whose commit is newest.
func (c *clone) breakTie(ctx context.Context) error {
	if c.tiedTags == nil {
		return nil
	}
	var refspecs []string
	for _, tag := range c.tiedTags {
		refspecs = append(refspecs, tagPrefix+tag+":"+tagPrefix+tag)
	}
	if err := c.fetch(ctx, "--depth=1", refspecs...); err != nil {
		return err
	}
	fetched := gittree.Open(c.dir, false)
	defer fetched.Close()
	c.useTag(fetched.NewestTag(ctx, c.tiedTags))
	return nil
}

// fetchCommit returns a revision by which the clone knows the commit.
func (c *clone) fetchCommit(ctx context.Context) (revision string, err error) {
	ref := c.repo.Ref
	pinned := c.pinned
	err = c.fetch(ctx, "--depth=1", cmp.Or(pinned, ref))
	switch {
	case err == nil || ctx.Err() != nil:
		return cmp.Or(pinned, "FETCH_HEAD"), err
	case c.rules == versions.ArgoCD && isShortCommit(ref, 7):
		return c.findInHistory(ctx, cmp.Or(pinned, ref))
	case pinned != "" && pinned != ref:
		// Some servers hand out a commit only as part of a ref's history.
		return pinned, c.fetch(ctx, "--no-tags", ref)
	case isShortCommit(ref, 4):
		return "", fmt.Errorf("%w\nif the ref is a shortened commit id, write all 40 digits: git fetches only by a whole id", err)
	}
	return "", err
}

// findInHistory fetches all branches and tags, since no server can be asked for a part of an id.
func (c *clone) findInHistory(ctx context.Context, id string) (commit string, err error) {
	if err := c.fetch(ctx, "--tags", "refs/heads/*:refs/remotes/origin/*"); err != nil {
		return "", err
	}
	commit, err = c.run(ctx, "rev-parse", "--verify", "--quiet", id+"^{commit}")
	if err != nil && ctx.Err() == nil {
		return "", errors.New("no branch or tag has this name, and it is not the start of the id of exactly one commit")
	}
	return strings.TrimSpace(commit), err
}

func isShortCommit(ref string, leastDigits int) bool {
	return len(ref) >= leastDigits && !lock.IsCommit(ref) && strings.Trim(ref, "0123456789abcdefABCDEF") == ""
}

func (c *clone) fetch(ctx context.Context, option string, refspecs ...string) error {
	_, err := c.run(ctx, "fetch", append([]string{"--quiet", option, "--", c.repo.CloneURL}, refspecs...)...)
	return err
}

func (c *clone) run(ctx context.Context, subcommand string, args ...string) (string, error) {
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
	}}.Output(limited, subcommand, args...)
	switch {
	case err == nil || ctx.Err() != nil:
		return out, err
	case limited.Err() == nil:
		return "", c.withoutCredentials(err)
	}
	tooSlow := diag.Errorf(source.Pos{}, "git %s took longer than %s", subcommand, c.repo.Timeout)
	if c.pin.Source {
		return "", tooSlow // The URL of a source takes no parameters.
	}
	return "", tooSlow.Hint("allow more time with the URL parameter timeout, as in ?timeout=120")
}

// withoutCredentials covers the spellings of the URL that redact.Text cannot see: git
// repeats the user and password alone, or with the host but no scheme.
func (c *clone) withoutCredentials(err error) error {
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
