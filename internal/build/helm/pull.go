package helm

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/support/diag"
)

// pull returns the folder that holds the folder of a chart in a repo.
func (p *Program) pull(ctx context.Context, c Chart) (string, error) {
	if name := c.Name.Value; !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) {
		return "", diag.Errorf(c.Name.At, "the name of a chart in a repo cannot be a path").Hint("move all but its last part to repo")
	}
	return c.Remotes.Chart(ctx, p.asRemote(c))
}

func (p *Program) asRemote(c Chart) remote.Chart {
	name, repo := c.Name.Value, c.Repo.Value
	return remote.Chart{
		Repo: repo, Name: name, Version: c.Version.Value, Devel: c.Devel, Anonymous: c.pullsAnonymously(),
		Pull: func(ctx context.Context, version, dir string) error {
			args := []string{"pull", name, "--repo=" + repo}
			if strings.HasPrefix(repo, "oci://") {
				args = []string{"pull", strings.TrimSuffix(repo, "/") + "/" + name}
			}
			args = withValue(append(args, "--untar", "--untardir="+dir), "--version", version)
			return p.inScratch(ctx, c.ConfigHome.Value, func(_ string, run runner) error {
				_, err := run(withSwitch(args, "--devel", c.Devel)...)
				return err
			})
		},
	}
}

// pullsAnonymously reports whether helm is sure to have no credentials for the
// chart's repo. Its home is empty, unless configHome names another.
func (c Chart) pullsAnonymously() bool {
	repo, err := url.Parse(c.Repo.Value)
	if err != nil || repo.User != nil || repo.RawQuery != "" || c.ConfigHome.Value != "" {
		return false
	}
	switch repo.Scheme {
	case "http", "https":
		return os.Getenv("HELM_REPOSITORY_CONFIG") == ""
	case "oci":
		// helm also uses the logins of docker.
		home, _ := os.UserHomeDir()
		_, err := os.Stat(filepath.Join(cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker")), "config.json"))
		return err != nil && os.Getenv("HELM_REGISTRY_CONFIG") == ""
	}
	return false // A plugin of helm's fetches it, in its own way.
}
