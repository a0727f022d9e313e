// Package project reads kply.yaml, in which a repository keeps the defaults of its commands.
//
// A pull request can edit the file, so it has no key that lets kply run a program or use
// the network, and the paths in it stay inside the repository.
package project

import (
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// FileName is the name of the file.
const FileName = "kply.yaml"

const formatVersion = 1

// Project is what the file says. Its paths and patterns are absolute. The zero Project stands for no file.
type Project struct {
	// Dir is the folder of the file.
	Dir string
	// Roots are the folders in which to look for kustomizations.
	Roots []string
	// IsRead means that the file has the form of settings, even if some of them are faulty.
	IsRead bool
	// ListsEntries means that the file has the key entries, so that kply does not look for clusters.
	ListsEntries bool
	Exclude      []string
	Entries      []Entry
	// Plugins tells, by name, the plugins of Argo CD that only run a tool.
	Plugins map[string]string

	Schemas          []string
	KubeVersion      string
	FeatureGates     map[string]bool
	RequireSchemas   bool
	LoadAnywhere     bool
	LoadRootOnly     bool
	KustomizeVersion string
	Ignore           []Ignore
	Hide             []Hide
	Outside          Outside
}

// Entry is where a cluster starts, with what Flux or Argo CD has there and the repository does not.
type Entry struct {
	Name string
	// Paths holds the one path of most entries, or the several of a list.
	Paths         []string
	Sources, Vars map[string]string
	Given         []string
	FluxVersion   string
	FeatureGates  map[string]bool
	ArgoCDVersion string
	Values        []string
	// Missing holds an error for each of the Sources that cannot be read. Only those who use the entry need have them.
	Missing map[string]error
}

// Ignore drops the findings of a code in the files that a pattern covers, or with none everywhere.
type Ignore struct {
	Code diag.Code
	Path string
}

// file and entry are the format.
type (
	file struct {
		Version                 settings.Int
		Roots, Exclude, Schemas []settings.Text
		Entries                 *yaml.Node
		Plugins                 settings.Pairs
		KubeVersion             settings.Text
		FeatureGates            *yaml.Node
		RequireSchemas          bool
		LoadRestrictor          settings.Text
		KustomizeVersion        settings.Text
		Hide                    []hideRule
		External                []external
		Providers               []provider
		Ignore                  []struct {
			At         source.Pos `key:"-"`
			Code, Path settings.Text
		}
	}
	entry struct {
		Path          settings.OneOrMore
		FluxVersion   settings.Text
		FeatureGates  *yaml.Node
		ArgocdVersion settings.Text
		Sources, Vars settings.Pairs
		Given, Values []settings.Text
	}
)

// Find reads the file in the working folder, or in the nearest folder above it in the
// repository that has one. With an error, it also returns as much as it could read.
func Find(files *snapshot.Snapshot) (Project, error) {
	if !files.IsDisk() {
		return Project{}, nil
	}
	dir := files.Nearest(files.Home(), FileName)
	if dir == "" {
		return Project{}, nil
	}
	r := reader{Project: Project{Dir: dir}, files: files.AssumeRepository(dir)}
	// What is only a warning in a kustomization is an error here.
	_, err := r.report.Conclude(&r.texts, diag.Policy{Strict: true}, r.read())
	return r.Project, err
}

// File returns the absolute path of the file.
func (p Project) File() string { return filepath.Join(p.Dir, FileName) }
