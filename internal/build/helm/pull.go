package helm

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
)

// pull returns a view of the folder that holds the folder of a chart in a repo.
func (p *Program) pull(ctx context.Context, c Chart) (*snapshot.Snapshot, error) {
	if name := c.Name.Value; !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) {
		return nil, diag.Errorf(c.Name.At, "the name of a chart in a repo cannot be a path").Hint("move all but its last part to repo")
	}
	return c.Remotes.Chart(ctx, p.asRemote(c))
}

func (p *Program) asRemote(c Chart) remote.Chart {
	return p.Remote(Published{Repo: c.Repo.Value, Name: c.Name.Value, Version: c.Version.Value, Devel: c.Devel, ConfigHome: c.ConfigHome.Value})
}

// Published is a chart in a Helm repository or an OCI registry.
type Published struct {
	// Name is no path, and does not start with a dash.
	Repo, Name string
	// Version is a version, a range of them, or in a registry a digest.
	Version string
	Devel   bool
	// PlainHTTP reaches a registry without TLS.
	PlainHTTP  bool
	ConfigHome string
}

// Remote returns the chart as a Resolver takes it.
func (p *Program) Remote(c Published) remote.Chart {
	return remote.Chart{
		Repo: c.Repo, Name: c.Name, Version: c.Version, Devel: c.Devel, Anonymous: c.pullsAnonymously(),
		Pull: func(ctx context.Context, version, dir string) error {
			return p.inScratch(ctx, c.ConfigHome, func(_ string, run runner) error {
				_, err := run(append(c.pullArgs(version), "--untar", "--untardir="+dir)...)
				return err
			})
		},
	}
}

func (c Published) pullArgs(version string) []string {
	args := []string{"pull", c.Name, "--repo=" + c.Repo}
	if strings.HasPrefix(c.Repo, "oci://") {
		reference := strings.TrimSuffix(c.Repo, "/") + "/" + c.Name
		if strings.HasPrefix(c.Version, "sha256:") {
			reference, version = reference+"@"+c.Version, ""
		}
		args = withSwitch([]string{"pull", reference}, "--plain-http", c.PlainHTTP)
	}
	return withSwitch(withValue(args, "--version", version), "--devel", c.Devel)
}

// pullsAnonymously reports whether helm is sure to have no credentials for the
// chart's repo. Its home is empty, unless ConfigHome names another.
func (c Published) pullsAnonymously() bool {
	repo, err := url.Parse(c.Repo)
	if err != nil || repo.User != nil || repo.RawQuery != "" || c.ConfigHome != "" {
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
