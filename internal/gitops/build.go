package gitops

import (
	"context"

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
	// Helm renders charts, as Installer says. Plugins takes effect only if the user allows them too.
	Helm, Plugins bool
	Installer     Installer
}

type builderKey struct {
	tree *snapshot.Snapshot
	BuildOptions
	// round is set if charts see its CRDs.
	round *cluster
}

// builder returns the one Builder for a tree, so that its units share files and bases.
func (r *renderer) builder(key builderKey, seen func() helm.Cluster) *build.Builder {
	return r.builders.Get(key, func() (*build.Builder, bool) {
		tree, o := key.tree, key.BuildOptions
		options := build.Options{
			Loader: loader.Options{
				Files: tree, Unrestricted: o.Unrestricted, Cache: r.Cache, Outlines: r.Outlines, Kustomize: r.Kustomize,
				Remotes: func(string) *remote.Resolver { return r.Remotes },
			},
			KeepOrder: o.KeepOrder, Trace: r.Trace, Queue: r.Queue,
		}
		if o.Helm {
			options.External.Helm = r.External.Helm
			options.External.IgnoreConfigHome = r.External.IgnoreConfigHome
			options.External.Cluster = seen()
		}
		if o.Plugins {
			options.External.Functions = r.External.Functions
		}
		return build.New(options), true
	})
}

func (r *renderer) entryBuilder() *build.Builder {
	key := builderKey{tree: r.sources.files, BuildOptions: BuildOptions{Unrestricted: true, KeepOrder: true, Helm: true, Plugins: true}}
	return r.builder(key, func() helm.Cluster { return r.External.Cluster })
}

func (r *Run) builder(tree *snapshot.Snapshot, options BuildOptions) *build.Builder {
	key := builderKey{tree: tree, BuildOptions: options}
	if options.Helm {
		key.round = r.cluster
	}
	return r.renderer.builder(key, func() helm.Cluster { return r.clusterFor(options.Installer) })
}

// Build builds f as if it held k in a file of the given name. A Folder is built once.
func (f *Folder) Build(ctx context.Context, fileName string, k *settings.Kustomization) (*resmap.ResMap, error) {
	built, err := f.builder.BuildAs(ctx, f.Dir, fileName, k)
	f.run.made.cost += built.Report.Budget().Spent()
	f.run.Report.Join(built.Report)
	for _, outcome := range built.Charts {
		f.run.noteChart(f.installer, outcome)
	}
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
