package version

import (
	"fmt"
	"strings"
)

// Kustomize is a release of kustomize whose output kply can print. A later release is greater.
type Kustomize int

const (
	// Kustomize581 is the default, since Flux and Argo CD ship it.
	Kustomize581 Kustomize = iota
	// Kustomize582 mends some bugs, and leaves claim templates out of includeTemplates.
	Kustomize582

	// NewestKustomize has every field.
	NewestKustomize = Kustomize582
)

// String returns the version without a v, such as 5.8.1.
func (k Kustomize) String() string { return fmt.Sprintf("5.8.%d", int(k)+1) }

// Tag returns the version as kustomize prints it.
func (k Kustomize) Tag() string { return "v" + k.String() }

// KustomizeReleases returns all that kply follows, oldest first.
func KustomizeReleases() []Kustomize { return []Kustomize{Kustomize581, Kustomize582} }

// ParseKustomize takes a version with or without its v. The empty one is the default.
func ParseKustomize(text string) (Kustomize, error) {
	var known []string
	for _, release := range KustomizeReleases() {
		if text == "" || text == release.String() || text == release.Tag() {
			return release, nil
		}
		known = append(known, release.String())
	}
	return Kustomize581, fmt.Errorf("kply follows kustomize %s, and not %q", strings.Join(known, " or "), text)
}
