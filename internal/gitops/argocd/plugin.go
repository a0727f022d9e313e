package argocd

import (
	"fmt"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// CheckPluginTool fails unless a plugin can be said to be that tool.
func CheckPluginTool(tool string) error {
	if !slices.Contains([]string{"kustomize", "helm", "directory"}, tool) {
		return fmt.Errorf("expected kustomize, helm or directory for a plugin, found %q", tool)
	}
	return nil
}

// pluginTool returns the tool that the user has said the source's plugin is.
func (s *openSource) pluginTool() (string, error) {
	name := node.Get(s.Plugin, "name")
	tool := s.plugins[node.Text(name)]
	if tool == "" {
		if s.folder != nil {
			s.run.MayRead(s.repository.Tree, s.Path.Value)
		}
		key := `""`
		if node.Text(name) != "" {
			key = secret.Shown(name)
		}
		return "", gitops.Lackf(source.Of(s.Plugin), "this source is rendered by a plugin, which kply cannot run").
			Hint("if it only runs kustomize, write plugins: {" + key + ": kustomize} in kply.yaml, or likewise helm or directory; " +
				"else commit what it prints, or go on without it under --allow-partial")
	}
	if s.folder == nil && tool != "helm" {
		return "", gitops.Lackf(source.Of(s.Plugin),
			"kply renders a published chart only with helm, and this plugin is said to be %s", tool)
	}

	for key, value := range node.Entries(s.Plugin) {
		if key.Value != "name" && !node.IsEmpty(value) {
			s.run.Report.Warn(diag.IgnoredSetting, source.Of(key),
				"kply renders this source as plain %s, without the plugin's %s", tool, key.Value).
				Hint("if they bear on the objects, take the plugin out of plugins in kply.yaml")
		}
	}
	return tool, nil
}

// buildOptions returns the flags of kustomize. Those of a plugin are not known, and argocd-cm has no say in them,
// so it gets all that can only make a build succeed.
func (s *openSource) buildOptions(o kustomizeOptions) (gitops.BuildOptions, error) {
	if s.Plugin != nil {
		return gitops.BuildOptions{Unrestricted: true, Helm: true, Plugins: true}, nil
	}
	return s.argo.BuildOptions(o.Version)
}
