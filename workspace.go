package kply

import (
	"context"
	"slices"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/workspace"
)

// GitOps supplies what Flux or Argo CD has and the repository does not.
type GitOps struct {
	// Sources maps the URLs of repositories to folders.
	Sources map[string]string
	// Given holds what is in the cluster but not in git: ConfigMaps, Secrets, sources and CRDs.
	// To give one object in two different ways is an error.
	Given []InputFile
	// GivenPaths names more such files, or folders of them. Each side of a comparison reads its own.
	GivenPaths []string
	// Values names files of values for an entry that is a chart. The later wins.
	Values []string
	// Vars are variables for every Flux Kustomization that has postBuild. They win over its own.
	Vars map[string]string
	// FluxVersion is a release such as 2.8. Empty means that of kply.yaml, or the one that the cluster installs, or else 2.9.
	FluxVersion string
	// ArgoCDVersion is such as 3.5, from which on Argo CD has Helm 4. Empty means that of kply.yaml, or else 3.4.
	ArgoCDVersion string
	// Plugins tells, by name, the plugins of Argo CD that only run "kustomize" or "helm", or read a "directory".
	// kply renders their sources as that tool would. It adds to the plugins of kply.yaml.
	Plugins map[string]string
}

// Cluster is the units of Flux or Argo CD that some entries lead to, as for Render.
//
// In a review a variable that is not known stays as it is written, and the mask
// of an encrypted value changes with the value.
type Cluster struct {
	// Name goes before the names of its units, if there are several clusters. Empty means its first entry.
	Name string
	// Entries are files, folders, or the names of entries in kply.yaml.
	Entries []string
	GitOps
}

// IgnoreRule drops the findings of a Code in the files that a Path or pattern covers, or if that is empty in all.
type IgnoreRule = workspace.Waiver

func (g GitOps) supplies() workspace.Supplies {
	return workspace.Supplies{
		Sources: g.Sources, Vars: g.Vars, FluxVersion: g.FluxVersion, ArgoCDVersion: g.ArgoCDVersion, Plugins: g.Plugins,
		Given: []workspace.Files{{Texts: g.Given, Paths: g.GivenPaths}}, Values: g.Values,
	}
}

func clustersOf(all []Cluster) (clusters []workspace.Cluster) {
	for _, c := range all {
		clusters = append(clusters, workspace.Cluster{Name: c.Name, Entries: slices.Clone(c.Entries), Supplies: c.supplies()})
	}
	return clusters
}

// addTo makes a Request for one cluster.
func (c Cluster) addTo(request workspace.Request) workspace.Request {
	request.NoFolders = true
	if len(c.Entries) == 0 {
		request.Supplies = c.supplies()
	} else {
		request.Clusters = clustersOf([]Cluster{c})
	}
	return request
}

// files returns what the Options allow to be read. The caller must Close it.
func (o Options) files() (*snapshot.Snapshot, error) {
	if o.FS != nil {
		return snapshot.OfFS(o.FS), nil
	}
	return snapshot.Disk(snapshot.Options{AllowPaths: o.External.AllowPaths, Fetch: o.External.Fetch})
}

// plainConfig is for the commands whose objects may be applied.
func (o Options) plainConfig() workspace.Config {
	o.External.Charts = true
	return workspace.Config{Build: o.forBuild(), Fetch: o.External.Fetch, RequireCharts: o.External.Helm}
}

// config is for the commands that compare, check or explain.
func (o Options) config() workspace.Config {
	config := o.plainConfig()
	config.Review = true
	config.TargetBranch = o.TargetBranch
	config.Build.Trace = true
	return config
}

func (o Options) request() workspace.Request {
	return workspace.Request{
		LoadAnywhere:     override(o.LoadAnywhere, o.LoadRootOnly),
		KustomizeVersion: o.KustomizeVersion,
		Strict:           o.Strict,
		IgnoreCodes:      o.IgnoreWarnings,
		Validation: workspace.Validation{
			Schemas:        workspace.Files{Texts: o.Schemas, Paths: o.SchemaPaths},
			KubeVersion:    o.KubeVersion,
			FeatureGates:   o.FeatureGates,
			RequireSchemas: override(o.RequireSchemas, o.AllowMissingSchemas),
		},
	}
}

// override returns nil if a setting is left to kply.yaml.
func override(on, off bool) *bool {
	if !on && !off {
		return nil
	}
	return &on
}

// foundIn names the clusters of a Scope, if kply has found them by itself.
func foundIn(scope *workspace.Scope) (names []string) {
	if scope.Origin != workspace.Found {
		return nil
	}
	for _, cluster := range scope.Clusters {
		names = append(names, cluster.Name)
	}
	return names
}

// inWorkspace calls work with the files that the Options allow, and makes an *Error of what goes wrong.
func inWorkspace[T any](
	o Options, config workspace.Config, work func(*workspace.Workspace, *snapshot.Snapshot) (T, error),
) (result T, err error) {
	files, err := o.files()
	if err != nil {
		return result, asError(err)
	}
	defer files.Close()
	err = parallel.Guard("looking at the repository", func() error {
		result, err = work(workspace.New(config), files)
		return err
	})
	return result, asError(err)
}

// renderOnlyCluster is for the calls that take one cluster. It fails if the request comes to none, or to several.
func renderOnlyCluster(
	ctx context.Context, w *workspace.Workspace, files *snapshot.Snapshot, request workspace.Request,
) (*workspace.Evaluation, *workspace.Rendered, error) {
	e, err := w.Evaluate(ctx, files, request, nil)
	if err != nil {
		return nil, nil, err
	}
	only, err := e.OnlyCluster(ctx)
	if err != nil {
		return nil, nil, err
	}
	return e, e.Render(ctx, only), nil
}
