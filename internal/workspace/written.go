package workspace

import (
	"bytes"
	"context"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"
)

// What the files of a repository say as they are written, for when rendering does not tell.

// WrittenNames returns those of the objects of a kind. It has "*" for one whose document is a template, or is faulty.
func (e *Evaluation) WrittenNames(ctx context.Context, kind string) []string {
	return e.writtenNames.Get(kind, func() (names []string, _ bool) {
		found, _ := e.search(ctx, e.searchTop()) // The search for kustomizations names what cannot be read.
		ofKind := regexp.MustCompile(`(?m)(^|^- |[{,] *)"?kind"?: *["']?` + regexp.QuoteMeta(kind) + `\b`)
		for _, path := range found.Manifests {
			data, _ := e.Files.ReadFile(path)
			if !bytes.Contains(data, []byte(kind)) {
				continue
			}
			for document := range bytes.SplitSeq(data, []byte("\n---")) {
				if ofKind.Match(document) {
					names = append(names, namesIn(document, kind)...)
				}
			}
		}
		return names, ctx.Err() == nil
	})
}

func namesIn(document []byte, kind string) []string {
	var object struct {
		Kind     string
		Metadata struct{ Name string }
	}
	switch err := yaml.Unmarshal(document, &object); {
	case err != nil || object.Kind == "List":
		return []string{"*"}
	case object.Kind == kind && object.Metadata.Name != "":
		return []string{object.Metadata.Name}
	}
	return nil
}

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
