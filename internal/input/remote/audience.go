package remote

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/git"
)

// audience is who may be served a folder of the cache.
type audience string

const (
	// anyone: it can be fetched without credentials.
	anyone audience = "anyone"
	// readers: those whom the repository still answers.
	readers audience = "readers"
	// fetchers: only those who have just fetched it again.
	fetchers audience = "fetchers"
)

// audience tells who may have what was just fetched into dir. In doubt it is the narrower.
func (r request) audience(ctx context.Context, dir string) audience {
	if r.id.Git == "" {
		if r.chart.Anonymous {
			return anyone
		}
		return fetchers
	}
	c := clone{r.repo, dir}
	if r.repo.Submodules && exists(filepath.Join(dir, ".gitmodules")) {
		listing, err := c.run(ctx, "submodule", "foreach", "--quiet", "--recursive", "git config remote.origin.url")
		private := func(line string) bool { return !c.isPublic(ctx, strings.TrimSpace(line)) }
		if err != nil || slices.ContainsFunc(slices.Collect(strings.Lines(listing)), private) {
			return fetchers
		}
	}
	// A ref that can move is asked of the server on every run, so it needs no trial.
	if isCommit(r.repo.Ref) && c.isPublic(ctx, r.repo.CloneURL) {
		return anyone
	}
	return readers
}

// reach fails unless the repository answers this caller.
func (c clone) reach(ctx context.Context) error {
	_, err := c.run(ctx, "ls-remote", "--", c.repo.CloneURL, "HEAD")
	return err
}

// isPublic reports whether a repository can be read without credentials. git does
// not say whether it used any, so an http server is asked again without them.
func (c clone) isPublic(ctx context.Context, address string) bool {
	address, err := c.run(ctx, "ls-remote", "--get-url", "--", address) // This applies url.*.insteadOf.
	if address = strings.TrimSpace(address); err != nil {
		return false
	}
	u, err := url.Parse(address)
	switch {
	// The cache is one user's, and that user has read these files.
	case filepath.IsAbs(address), err == nil && (u.Scheme == "file" || u.Scheme == "git"):
		return true
	case err != nil || u.User != nil || u.Scheme != "http" && u.Scheme != "https":
		return false
	}
	// Without the user's configuration, the question would go around their proxy.
	if _, err := c.run(ctx, "config", "--get-urlmatch", "http.proxy", address); err == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, c.repo.Timeout)
	defer cancel()
	_, err = git.Command{Dir: c.dir, Anonymous: true}.Output(ctx, "ls-remote", "--", address, "HEAD")
	return err == nil
}
