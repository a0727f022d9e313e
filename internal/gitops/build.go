package gitops

import (
	"context"
	"strings"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// BuildOptions are the flags with which a controller runs kustomize.
type BuildOptions struct {
	// Unrestricted lets a kustomization read any file of the source.
	Unrestricted bool
	KeepOrder    bool
	// Helm and Plugins take effect only if the user allows them too.
	Helm, Plugins bool
	// KubeVersion, if set, and APIVersions, with spaces between, are what helm is told.
	KubeVersion, APIVersions string
}

type builderKey struct {
	tree *snapshot.Snapshot
	BuildOptions
}

// builder returns the one Builder for a tree, so that its units share files and bases.
func (r *renderer) builder(tree *snapshot.Snapshot, o BuildOptions) *build.Builder {
	return r.builders.Get(builderKey{tree, o}, func() (*build.Builder, bool) {
		options := build.Options{
			Loader: loader.Options{
				Files: tree, Unrestricted: o.Unrestricted, Cache: r.Cache, Outlines: r.Outlines,
				Remotes: func(string) *remote.Resolver { return r.Remotes },
			},
			KeepOrder: o.KeepOrder, Trace: r.Trace, Queue: r.Queue,
		}
		if o.Helm {
			options.External.Helm, options.External.IgnoreConfigHome = r.External.Helm, r.External.IgnoreConfigHome
		}
		if own := options.External.Helm; own != nil && o.KubeVersion != "" {
			options.External.Helm = &helm.Program{
				Command: own.Command, Debug: own.Debug, Log: own.Log, KubeVersion: o.KubeVersion, APIVersions: strings.Fields(o.APIVersions),
			}
		}
		if o.Plugins {
			options.External.Functions = r.External.Functions
		}
		return build.New(options), true
	})
}

func (r *renderer) entryBuilder() *build.Builder {
	return r.builder(r.sources.files, BuildOptions{Unrestricted: true, KeepOrder: true, Helm: true, Plugins: true})
}

// Build builds f as if it held k in a file of the given name. A Folder is built once.
func (f *Folder) Build(ctx context.Context, fileName string, k *settings.Kustomization) (*resmap.ResMap, error) {
	built, err := f.builder.BuildAs(ctx, f.Dir, fileName, k)
	f.run.made.cost += built.Report.Budget().Spent()
	f.run.Report.Join(built.Report)
	if err != nil {
		return nil, err
	}
	if built.Objects.Trace {
		f.run.made.Builds = append(f.run.made.Builds, built)
	}
	return built.Objects.Fork(f.run.Report), nil
}

// Kustomize builds k as if objects were its resources. k names no file.
func (r *Run) Kustomize(ctx context.Context, objects []*resource.Resource, k *settings.Kustomization) (*resmap.ResMap, error) {
	built, err := r.renderer.entryBuilder().BuildOver(ctx, objects, k)
	r.Report.Join(built.Report)
	if err != nil {
		return nil, err
	}
	return built.Objects.Fork(r.Report), nil
}
