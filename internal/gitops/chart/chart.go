// Package chart finds the charts of Flux's and Argo CD's units, with their dependencies.
//
// A chart is read whole, through the unit's Run. So the unit's Reads hold all that Helm sees.
package chart

import (
	"bytes"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/helm/values"

	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/remote/fetch"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
)

// Chart is one that has been read. Each unit has its own.
type Chart struct {
	helm.Source
	Metadata Metadata
}

// Metadata is the part of a Chart.yaml that names the chart. It is empty if the chart has none that can be read, which Helm reports.
type Metadata struct{ Name, Version string }

func metadataIn(text []byte) (m Metadata) {
	_ = yaml.Unmarshal(text, &m)
	return m
}

// MayRenderUnits reports whether the chart or some values mention an API group of Flux or Argo CD.
func (c *Chart) MayRenderUnits(supplied values.Map) bool {
	found, err := c.Files.Any(func(_ string, content []byte) bool { return mentionsUnits(content) })
	supplied.Walk(func(_ []string, v *values.Value) bool {
		text, _ := v.Data.(string)
		found = found || mentionsUnits([]byte(text))
		return !found
	})
	return found || err != nil
}

func mentionsUnits(text []byte) bool {
	return bytes.Contains(text, []byte("toolkit.fluxcd.io")) || bytes.Contains(text, []byte("argoproj.io"))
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
	c.Repo.Value = strings.TrimSuffix(repo, "/")
	c.Name.Value = name
	return c
}

func (c Published) url() string { return strings.TrimSuffix(c.Repo.Value, "/") + "/" + c.Name.Value }

// Finder finds the charts of one unit.
type Finder struct {
	Run   *gitops.Run
	Shelf *Shelf
	// Rules choose the versions of charts and of their dependencies. Unless they are Flux's, helm dependency build adds those.
	Rules versions.Rules
	// PlainHTTP, if set, tells whether the registry of a dependency is reached without TLS.
	PlainHTTP func(repo string) bool
}

// InTree reads the chart at a path of a tree: a folder, or a packed chart.
func (f Finder) InTree(ctx context.Context, tree *snapshot.Snapshot, dir settings.Text) (*Chart, error) {
	chart, err := f.inTree(ctx, tree, dir)
	if err != nil {
		return nil, err
	}
	return f.withDependencies(ctx, chart)
}

// Published finds a chart in a folder that the user gave for its URL or its
// repository's, or else vendored or fetched.
func (f Finder) Published(ctx context.Context, c Published) (*Chart, error) {
	chart, err := f.published(ctx, c)
	if err != nil {
		return nil, err
	}
	return f.withDependencies(ctx, chart)
}

func (f Finder) published(ctx context.Context, c Published) (found, error) {
	// In a registry, a name may be a path.
	if strings.HasPrefix(c.Repo.Value, "oci://") {
		whole := InRegistry(settings.Text{Value: c.url()}, "")
		c.Repo.Value, c.Name.Value = whole.Repo.Value, whole.Name.Value
	}
	name := c.Name.Value
	if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) || name[0] == '-' || name == "." {
		return found{}, diag.Errorf(c.Name.At, "%q cannot be the name of a chart", name)
	}
	if tree := f.Run.Mapped(c.url()); tree != nil {
		return f.inTree(ctx, tree, settings.Text{Value: ".", At: c.Name.At})
	}
	if tree := f.Run.Mapped(c.Repo.Value); tree != nil {
		return f.inTree(ctx, tree, c.Name)
	}
	if c.Unpacked != nil {
		tree, dir, err := c.Unpacked()
		if err != nil {
			return found{}, err
		}
		return f.wasPacked(ctx, tree, dir)
	}
	if scheme, _, _ := strings.Cut(c.Repo.Value, "://"); scheme != "oci" && scheme != "https" && scheme != "http" {
		return found{}, gitops.Lackf(c.Repo.At.Or(c.Name.At), "the repository of the chart %s is no https, http or oci URL", name).
			Hint("give the chart's folder with --source " + redact.URL(c.url()) + "=DIR")
	}
	wanted := fetch.Chart{Repo: c.Repo.Value, Name: name, Version: c.Version, Rules: cmp.Or(c.Rules, f.Rules), PlainHTTP: c.PlainHTTP}
	served, err := f.Run.Remotes().Chart(ctx, wanted)
	shown := redact.URL(c.url())
	if errors.Is(err, remote.ErrNotVendored) {
		return found{}, diag.Errorf(c.Name.At,
			"the chart %s %w at %s", shown, remote.ErrNotVendored, cmp.Or(c.Version, "its latest version")).
			Hint(f.Run.HowToSupply(shown))
	}
	var tree *snapshot.Snapshot
	if err == nil {
		tree, err = f.Run.Served(served, name, shown+"/")
	}
	if err != nil {
		return found{}, diag.At(c.Name.At, err)
	}
	return f.wasPacked(ctx, tree, settings.Text{Value: ".", At: c.Name.At})
}
