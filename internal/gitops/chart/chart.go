// Package chart finds the charts of Flux's and Argo CD's units, and renders them.
//
// A chart is read whole, through the unit's Run, and helm gets a copy. So the
// unit's Reads hold all that helm saw, and content alone tells renderings apart.
package chart

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
)

// Chart is the files of a chart and of its dependencies, by their paths in it.
// Its keys may be set, but the bytes are shared.
type Chart map[string][]byte

// Metadata is the part of a Chart.yaml that names the chart.
type Metadata struct{ Name, Version string }

// Metadata is empty if the chart has none that can be read, which helm reports.
func (c Chart) Metadata() (m Metadata) {
	_ = yaml.Unmarshal(c[metadataFile], &m)
	return m
}

// Published is a chart in a Helm repository or an OCI registry.
type Published struct {
	// Repo is the URL of a Helm repository, or oci://HOST/PATH without the chart's name.
	Repo settings.Text
	Name settings.Text
	// Version is a version, a range of them, or in a registry a digest. Empty means the latest.
	Version string
	// Rules, if set, choose the version in place of the Finder's.
	Rules versions.Rules
	// PlainHTTP allows a registry that has no TLS.
	PlainHTTP bool
	// Unpacked, if set, finds the folder that the chart is unpacked in, unless the user gave one for it.
	Unpacked func() (tree *snapshot.Snapshot, dir settings.Text, err error)
}

// InRegistry returns the chart that a whole URL, oci://HOST/PATH/NAME, stands for.
func InRegistry(url settings.Text, version string) Published {
	c := Published{Repo: url, Name: url, Version: version}
	repo, name := path.Split(strings.TrimSuffix(url.Value, "/"))
	c.Repo.Value, c.Name.Value = strings.TrimSuffix(repo, "/"), name
	return c
}

func (c Published) url() string { return strings.TrimSuffix(c.Repo.Value, "/") + "/" + c.Name.Value }

// Finder finds the charts of one unit.
type Finder struct {
	Run *gitops.Run
	// Rules choose the versions of charts and of their dependencies.
	Rules versions.Rules
	// PlainHTTP, if set, tells whether the registry of a dependency is reached without TLS.
	PlainHTTP func(repo string) bool
}

func (f Finder) checkAllowed(at source.Pos) error {
	if f.Run.External().Helm == nil {
		return gitops.Lackf(at, "%v", build.ErrHelmOff).Hint("give --enable-helm")
	}
	return nil
}

// InTree reads the chart at a path of a tree: a folder, or a packed chart. Without
// helm it fails, but only after that, so that the unit's Reads are known.
func (f Finder) InTree(ctx context.Context, tree *snapshot.Snapshot, dir settings.Text) (Chart, error) {
	chart, err := (&reading{Finder: f}).inTree(ctx, tree, dir)
	return chart, cmp.Or(f.checkAllowed(dir.At), err)
}

// Published finds a chart in a folder that the user gave for its URL or its
// repository's, or else vendored or fetched.
func (f Finder) Published(ctx context.Context, c Published) (Chart, error) {
	chart, err := (&reading{Finder: f}).published(ctx, c)
	return chart, cmp.Or(f.checkAllowed(c.Name.At), err)
}

func (r *reading) published(ctx context.Context, c Published) (Chart, error) {
	// In a registry, a name may be a path.
	if strings.HasPrefix(c.Repo.Value, "oci://") {
		whole := InRegistry(settings.Text{Value: c.url()}, "")
		c.Repo.Value, c.Name.Value = whole.Repo.Value, whole.Name.Value
	}
	name := c.Name.Value
	if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) || name[0] == '-' || name == "." {
		return nil, diag.Errorf(c.Name.At, "%q cannot be the name of a chart", name)
	}
	if tree := r.Run.Mapped(c.url()); tree != nil {
		return r.inTree(ctx, tree, settings.Text{Value: ".", At: c.Name.At})
	}
	if tree := r.Run.Mapped(c.Repo.Value); tree != nil {
		return r.inTree(ctx, tree, c.Name)
	}
	if err := r.checkAllowed(c.Name.At); err != nil {
		return nil, err
	}
	if c.Unpacked != nil {
		tree, dir, err := c.Unpacked()
		if err != nil {
			return nil, err
		}
		return r.wasPacked(ctx, tree, dir)
	}
	if scheme, _, _ := strings.Cut(c.Repo.Value, "://"); scheme != "oci" && scheme != "https" && scheme != "http" {
		return nil, gitops.Lackf(c.Repo.At.Or(c.Name.At), "the repository of the chart %s is no https, http or oci URL", name).
			Hint("give the chart's folder with --source " + redact.URL(c.url()) + "=DIR")
	}
	wanted := fetch.Chart{Repo: c.Repo.Value, Name: name, Version: c.Version, Rules: cmp.Or(c.Rules, r.Rules), PlainHTTP: c.PlainHTTP}
	served, err := r.Run.Remotes().Chart(ctx, wanted)
	shown := redact.URL(c.url())
	if errors.Is(err, remote.ErrNotVendored) {
		return nil, diag.Errorf(c.Name.At, "the chart %s %w at %s", shown, remote.ErrNotVendored, cmp.Or(c.Version, "its latest version")).Hint(r.Run.HowToSupply(shown))
	}
	var tree *snapshot.Snapshot
	if err == nil {
		tree, err = r.Run.Served(served, name, shown+"/")
	}
	if err != nil {
		return nil, diag.At(c.Name.At, err)
	}
	return r.wasPacked(ctx, tree, settings.Text{Value: ".", At: c.Name.At})
}
