package argocd

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/chart"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resmap"
)

// sourceSpec is a source of an Application.
type sourceSpec struct {
	sourceFields
	// written is the tree that it was decoded from, less its empty blocks.
	written *yaml.Node
}

type sourceFields struct {
	At                                          source.Pos    `key:"-"`
	RepoURL                                     settings.Text `key:"repoURL"`
	TargetRevision, TagPrefix, Path, Chart, Ref settings.Text

	Directory *directoryOptions
	Kustomize *kustomizeOptions
	Helm      *helmOptions
	Plugin    *yaml.Node
}

// decodeSource drops the blocks that are empty, so that they choose no tool.
func decodeSource(written *yaml.Node, rep *diag.Reporter) (sourceSpec, error) {
	s, err := gitops.Decode[sourceFields](written, rep)
	if s.Directory != nil && s.Directory.isEmpty() {
		s.Directory = nil
		written = node.Without(written, "directory")
	}
	if s.Kustomize != nil && s.Kustomize.isEmpty() {
		s.Kustomize = nil
		written = node.Without(written, "kustomize")
	}
	if s.Helm != nil && s.Helm.isEmpty() {
		s.Helm = nil
		written = node.Without(written, "helm")
	}
	if err == nil && s.TagPrefix.Value != "" {
		err = gitops.Lackf(s.TagPrefix.At, "kply does not look for tags by a prefix").Hint("name the tag in targetRevision")
	}
	s.RepoURL.At = s.RepoURL.At.Or(s.At)
	return sourceSpec{s, written}, err
}

// openSource is a source whose files have been found.
type openSource struct {
	*application
	sourceSpec
	// It has either a repository and a folder, or a published chart.
	repository gitops.Source
	folder     *gitops.Folder
	published  *chart.Chart
}

// renderSource returns the objects in several ResMaps, since they may repeat.
func (a *application) renderSource(ctx context.Context, spec sourceSpec) ([]*resmap.ResMap, error) {
	s := &openSource{application: a, sourceSpec: spec}
	if s.Chart.Value == "" {
		if err := s.open(ctx); err != nil {
			return nil, err
		}
	}
	tool, err := s.tool()
	if tool == "plugin" {
		tool, err = s.pluginTool()
	}
	switch {
	case err != nil:
		return nil, err
	case tool == "kustomize":
		objects, err := s.kustomize(ctx)
		return []*resmap.ResMap{objects}, err
	case tool == "helm":
		return s.helm(ctx)
	}
	return s.directory(ctx)
}

// open finds the folder, and applies the overrides that lie in it.
func (s *openSource) open(ctx context.Context) (err error) {
	if !filepath.IsLocal(s.Path.Value) {
		return diag.Errorf(s.Path.At, "expected a path inside the repository, relative to its root")
	}
	s.repository, err = s.argo.Repository(ctx, s.RepoURL, s.TargetRevision)
	if err != nil {
		return err
	}
	s.folder, err = s.run.Open(ctx, s.repository.Tree, s.Path)
	if err != nil {
		return err
	}
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.name + ".yaml"} {
		if mode, err := s.folder.Stat(name); err == nil && !mode.IsDir() {
			if err := s.override(ctx, settings.Text{Value: name, At: s.Path.At}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *openSource) override(ctx context.Context, file settings.Text) error {
	patch, err := s.folder.Tree(ctx, file, s.run.Report)
	if err == nil {
		patch, err = yamlread.AsYAML11(patch, s.run.Report)
	}
	if err != nil {
		return err
	}
	if !node.IsMap(patch) {
		return diag.Errorf(source.Of(patch).Or(file.At),
			"expected the fields of a source in %s, found %s", s.folder.Name(file.Value), node.Describe(patch))
	}
	for _, fixed := range []string{"repoURL", "targetRevision", "path", "chart"} {
		if i := node.Index(patch, fixed); i >= 0 {
			s.run.Report.Warn(diag.IgnoredSetting, source.Of(patch.Content[i-1]), "this file cannot change %s", fixed)
			patch = node.Without(patch, fixed)
		}
	}
	// Argo CD decodes the result over the source that it has, so null removes nothing.
	s.written = node.MergePatch(s.written, node.Pruned(patch, "valuesObject", node.IsNull))
	s.sourceFields, err = gitops.Decode[sourceFields](s.written, s.run.Report)
	return err
}

// tool returns kustomize, helm, plugin or directory.
func (s *openSource) tool() (string, error) {
	blocks := slices.DeleteFunc([]string{"kustomize", "helm", "directory", "plugin"},
		func(key string) bool { return node.IsNull(node.Get(s.written, key)) })
	switch {
	case len(blocks) > 1:
		return "", diag.Errorf(source.Of(node.Get(s.written, blocks[1])),
			"the source has options for both %s and %s", blocks[0], blocks[1]).
			Also(source.Of(node.Get(s.written, blocks[0])), "the others are here")
	case s.folder == nil && len(blocks) == 1 && s.Helm == nil && s.Plugin == nil:
		return "", diag.Errorf(source.Of(node.Get(s.written, blocks[0])),
			"expected options for helm beside a chart, found some for %s", blocks[0])
	case slices.Contains(blocks, "plugin"):
		return "plugin", nil
	case s.folder == nil:
		return "helm", nil
	case len(blocks) == 1 && s.argo.Enables(blocks[0]):
		return blocks[0], nil
	case len(blocks) == 1:
		return "directory", nil
	case s.argo.Enables("kustomize") && s.folder.KustomizationIn(".") != "":
		return "kustomize", nil
	case s.argo.Enables("helm"):
		return s.helmOrDirectory()
	}
	return "directory", nil
}

func (s *openSource) helmOrDirectory() (string, error) {
	if _, err := s.folder.Stat("Chart.yaml"); !errors.Is(err, fs.ErrNotExist) {
		return "helm", nil
	}
	entries, err := s.folder.Entries(".")
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() && strings.HasSuffix(e.Name(), "Chart.yaml") }); i >= 0 {
		return "", diag.Errorf(s.Path.At,
			"Argo CD takes this folder for a chart, since the name of %s ends in Chart.yaml", s.folder.Name(entries[i].Name())).
			Hint("rename the file")
	}
	return "directory", err
}
