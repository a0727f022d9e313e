package workspace

import (
	"maps"
	"slices"

	"github.com/kply/kply/internal/gitops/argocd"
	"github.com/kply/kply/internal/gitops/flux"
	"github.com/kply/kply/internal/input/manifestfiles"
	"github.com/kply/kply/internal/support/diag"
)

// Request is what the user has asked for. It wins over kply.yaml, which says what it leaves open.
// Its paths may start at the working folder.
type Request struct {
	// Dirs are folders to build. Roots are searched for such folders, and for clusters.
	// With no Dirs, no Roots and no Clusters, all that kply.yaml lists is taken, or else all that is found.
	Dirs, Roots []string
	Clusters    []Cluster
	// Here narrows what is found to the working folder. Otherwise it is the whole repository.
	Here bool
	// NoFolders and NoClusters leave out those that are not named.
	NoFolders, NoClusters bool
	// Exclude holds paths, or patterns for them, in which not to look.
	Exclude []string
	// Supplies hold for every cluster, beneath its own.
	Supplies Supplies
	// Against is the git revision that the change is aimed at, if one is named.
	Against string

	// LoadAnywhere, if set, says whether a kustomization may read outside its folder.
	// Unlike the key of kply.yaml, it can also lift the repository's boundary.
	LoadAnywhere *bool
	// KustomizeVersion holds for folders and units alike.
	KustomizeVersion string
	Validation       Validation

	// Strict and IgnoreCodes are as in diag.Policy.
	Strict      bool
	IgnoreCodes []diag.Code
	Waivers     []Waiver
}

// Cluster is where a cluster starts, and what it has that the repository does not.
type Cluster struct {
	// Name goes before the names of its units, if there are several clusters. Empty means its first entry.
	Name string
	// Entries are files or folders. In a Request, they may also be the names of entries in kply.yaml.
	Entries []string
	Supplies

	// isListed means that kply.yaml describes it.
	isListed bool
	// featureGates are those of its entry there.
	featureGates map[string]bool
	// fault is what is wrong with its settings. It matters only to those who use the cluster.
	fault error
}

// Supplies is what Flux or Argo CD has and the repository does not.
type Supplies struct {
	// Sources maps the URLs of repositories to folders.
	Sources map[string]string
	// Given holds objects, in groups. Of two with one name, that of the earlier group counts.
	Given []Files
	Vars  map[string]string
	// FluxVersion is empty for the one that the cluster installs, or else the default.
	FluxVersion string
	// Values are the files of values for an entry that is a chart. The later wins.
	Values []string
	// ArgoCDVersion is empty for the default.
	ArgoCDVersion string
	// Plugins tells, by name, the plugins of Argo CD that only run a tool.
	Plugins map[string]string
}

// hasSettingsOf compares all but what is given.
func (s Supplies) hasSettingsOf(other Supplies) bool {
	return maps.Equal(s.Sources, other.Sources) && maps.Equal(s.Vars, other.Vars) && maps.Equal(s.Plugins, other.Plugins) &&
		slices.Equal(s.Values, other.Values) && s.FluxVersion == other.FluxVersion && s.ArgoCDVersion == other.ArgoCDVersion
}

// Validation says what the objects are held to.
type Validation struct {
	Schemas      Files
	KubeVersion  string
	FeatureGates map[string]bool
	// RequireSchemas, if set, says whether an object whose kind has no schema is refused.
	RequireSchemas *bool
}

// Files is some files of objects.
type Files struct {
	// Texts are the same at all times.
	Texts []File
	// Paths are files or folders, which each Evaluation reads for itself.
	Paths []string
}

// File is the name and the content of a file.
type File = manifestfiles.File

func (f Files) isEmpty() bool { return len(f.Texts)+len(f.Paths) == 0 }

func (s Supplies) isEmpty() bool {
	hasGiven := slices.ContainsFunc(s.Given, func(group Files) bool { return !group.isEmpty() })
	isDefaultFlux := s.FluxVersion == "" || s.FluxVersion == flux.DefaultVersion
	isDefaultArgoCD := s.ArgoCDVersion == "" || s.ArgoCDVersion == argocd.DefaultVersion
	return len(s.Sources)+len(s.Vars)+len(s.Values) == 0 && !hasGiven && isDefaultFlux && isDefaultArgoCD
}
