package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Chart is a chart in a Helm repository.
type Chart struct {
	Repo, Name, Version string
	Devel               bool
	// Anonymous tells that Pull is sure to use no credentials.
	Anonymous bool
	// Pull unpacks a version of the chart into a new subfolder of dir.
	Pull func(ctx context.Context, version, dir string) error
}

// A request is one use of a remote, with the credentials to fetch it. Exactly
// one of repo, file and chart is set, as id tells.
type request struct {
	id    identity
	repo  remoteurl.Repo
	file  string
	chart Chart
}

func repoRequest(repo remoteurl.Repo) request {
	return request{id: identity{Git: repo.PublicURL, Ref: repo.Ref, NoSubmodules: !repo.Submodules}, repo: repo}
}

func fileRequest(address string) request {
	return request{id: identity{File: redact.URL(address), QuerySHA256: queryDigest(address)}, file: address}
}

func chartRequest(c Chart) request {
	repo := strings.TrimSuffix(redact.URL(c.Repo), "/")
	return request{id: identity{Chart: c.Name, Repo: repo, Version: c.Version, Devel: c.Devel, QuerySHA256: queryDigest(c.Repo)}, chart: c}
}

// caller is an identity, with the credentials that its request spells out.
type caller struct {
	identity
	address   string
	anonymous bool
}

func (r request) caller() caller {
	return caller{r.id, cmp.Or(r.repo.CloneURL, r.file, r.chart.Repo), r.chart.Anonymous}
}

func queryDigest(address string) string {
	if u, err := url.Parse(address); err == nil && u.RawQuery != "" {
		return digest([]byte(u.RawQuery))
	}
	return ""
}

func (r request) String() string {
	if r.id.Git != "" && !r.id.Source {
		return r.repo.String()
	}
	return r.id.String()
}

// fileName is the name that a downloaded file is kept under.
func (r request) fileName() string {
	name := plainName(path.Base(r.id.File))
	return name[max(len(name)-64, 0):]
}

func (r request) cannotFetch(err error) error { return fmt.Errorf("cannot fetch %s: %w", r, err) }

// current returns the commit or version that r stands for now, if that can be
// known without fetching it.
func (r request) current(ctx context.Context, scratch string) (string, error) {
	switch {
	case r.id.Git != "":
		c, _, err := r.cloneIn(ctx, scratch, "")
		if err != nil {
			return "", err
		}
		return c.tip(ctx)
	case r.namesOneVersion():
		return r.id.Version, nil
	}
	return "", nil
}

// namesOneVersion tells a chart's exact version or digest from a range.
func (r request) namesOneVersion() bool {
	return regexp.MustCompile(`^(v?\d+\.\d+\.\d+([-+][\w.+-]+)?|sha256:[0-9a-f]{64})$`).MatchString(r.id.Version)
}

// cloneIn returns a clone for a folder. For a range of versions, its ref is the pinned tag or else the highest.
func (r request) cloneIn(ctx context.Context, dir, pinned string) (c clone, tag string, err error) {
	if c = (clone{r.repo, dir}); r.id.Semver == "" {
		return c, "", nil
	}
	if tag = pinned; tag == "" {
		tag, err = c.highestTag(ctx, r.id.Semver)
	}
	c.repo.Ref = "refs/tags/" + tag
	return c, tag, err
}

// fetchInto fills an empty folder with what r names now, or with what it named
// when it was pinned. It returns the start of a new pin. The caller must confine the folder.
func (r request) fetchInto(ctx context.Context, dir string, pinned *pin) (pin, error) {
	if pinned == nil {
		pinned = &pin{}
	}
	fetched := pin{identity: r.id}
	var err error
	switch {
	case r.id.Git != "":
		var c clone
		if c, fetched.Tag, err = r.cloneIn(ctx, dir, pinned.Tag); err == nil {
			fetched.Commit, err = c.checkout(ctx, pinned.Commit)
		}
	case r.id.Chart != "":
		fetched.ChartVersion, err = r.pullInto(ctx, dir, pinned.ChartVersion)
	default:
		var data []byte
		if data, err = download(ctx, r.file); err == nil {
			err = os.WriteFile(filepath.Join(dir, r.fileName()), data, 0o666)
		}
	}
	if err != nil {
		return fetched, r.cannotFetch(err)
	}
	return fetched, nil
}

func (r request) pullInto(ctx context.Context, dir, version string) (string, error) {
	// In a registry, a tag need not be spelt as the chart spells its version.
	if version == "" || r.namesOneVersion() {
		version = r.chart.Version
	}
	if err := r.chart.Pull(ctx, version, dir); err != nil {
		return "", err
	}
	// Nor need the chart have the name under which it is published.
	if found, _ := fs.Glob(os.DirFS(dir), "*/Chart.yaml"); len(found) == 1 && path.Dir(found[0]) != r.chart.Name {
		home := filepath.Join(dir, r.chart.Name)
		if err := errors.Join(os.RemoveAll(home), os.Rename(filepath.Join(dir, path.Dir(found[0])), home)); err != nil {
			return "", err
		}
	}
	var chart struct{ Version string }
	data, err := budget.New(budget.Aside).ReadFile(filepath.Join(dir, r.chart.Name, "Chart.yaml"))
	if err != nil || yamlread.LibraryCost(string(data)) > budget.Aside || yaml.Unmarshal(data, &chart) != nil {
		return "", fmt.Errorf("the archive has no valid %s/Chart.yaml", r.chart.Name)
	}
	return chart.Version, nil
}
