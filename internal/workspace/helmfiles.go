package workspace

import (
	"context"
	"strings"

	"sigs.k8s.io/yaml"
)

// HelmfileReleases returns the names of the releases in the repository's helmfiles. Beside
// Flux or Argo CD, those serve to install charts or their CRDs before the controller starts.
func (e *Evaluation) HelmfileReleases(ctx context.Context) map[string]bool {
	names := map[string]bool{}
	found, _ := e.search(ctx, e.searchTop()) // The search for kustomizations names what cannot be read.
	for _, path := range found.Manifests {
		if !strings.Contains(strings.TrimPrefix(path, e.searchTop()), "helmfile") {
			continue
		}
		var helmfile struct{ Releases []struct{ Name string } }
		data, _ := e.Files.ReadFile(path)
		_ = yaml.Unmarshal(data, &helmfile) // What is no helmfile names none.
		for _, release := range helmfile.Releases {
			names[release.Name] = true
		}
	}
	return names
}
