// Package versions chooses among tags and chart versions as Helm, Flux and Argo CD do.
//
// All three read ranges with one library. They differ in what counts as a version:
//
//	                          Helm    Flux         Argo CD
//	git tags                          three parts  loose
//	a repository's index      loose   three parts  loose
//	a chart in a registry     strict  strict       loose
//	an artifact                       three parts  loose
//
// Strict is 1.2.3. Three parts also takes v1.2.3, and loose also v2 or 20240131.
package versions

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Rules tells whose choice is wanted. Its values are stored in locks.
type Rules string

// The programs whose choices differ. Helm also chooses for kustomize.
const (
	Helm   Rules = ""
	Flux   Rules = "flux"
	ArgoCD Rules = "argocd"
)

// ErrNoMatch is the error for a range that holds none of the candidates.
var ErrNoMatch = errors.New("no version is in this range")

// IsRange reports whether a text is a range, and not also a version.
func IsRange(text string) bool {
	_, err := semver.NewConstraint(text)
	return text != "" && err == nil && !isVersion(text, semver.NewVersion)
}

// Highest returns the highest of the git tags or the artifact's tags in a range.
// There are several if they differ only in their spelling or their build metadata.
func (r Rules) Highest(tags []string, wanted string) ([]string, error) {
	return highest(tags, wanted, r.parser())
}

// InIndex is Highest for the versions that a Helm repository lists. One that is spelt as wanted wins.
func (r Rules) InIndex(listed []string, wanted string) ([]string, error) {
	if slices.Contains(listed, wanted) {
		return []string{wanted}, nil
	}
	return r.Highest(listed, wanted)
}

// IsChartTag reports whether the version of a chart in a registry is taken for its tag, and not for a range.
func (r Rules) IsChartTag(wanted string) bool {
	if r == ArgoCD {
		return !IsRange(wanted)
	}
	return isVersion(wanted, r.parser())
}

// InRegistry is Highest for the versions of a chart in a registry.
func (r Rules) InRegistry(listed []string, wanted string) ([]string, error) {
	if r == ArgoCD {
		return r.Highest(listed, wanted)
	}
	return highest(listed, wanted, semver.StrictNewVersion)
}

// ToTag spells a version for a registry, whose tags cannot hold a plus.
func ToTag(version string) string { return strings.ReplaceAll(version, "+", "_") }

// FromTag is the reverse of ToTag.
func FromTag(tag string) string { return strings.ReplaceAll(tag, "_", "+") }

// FromTags is FromTag for each of some tags.
func FromTags(tags []string) []string {
	spelt := make([]string, len(tags))
	for i, tag := range tags {
		spelt[i] = FromTag(tag)
	}
	return spelt
}

type parser func(text string) (*semver.Version, error)

func (r Rules) parser() parser {
	if r == Flux {
		return withThreeParts
	}
	return semver.NewVersion
}

func withThreeParts(text string) (*semver.Version, error) {
	if strings.Count(text, ".") < 2 {
		return nil, semver.ErrInvalidSemVer
	}
	return semver.NewVersion(text)
}

func isVersion(text string, parse parser) bool {
	_, err := parse(text)
	return err == nil
}

func highest(candidates []string, wanted string, parse parser) ([]string, error) {
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return nil, fmt.Errorf("%q is not a range of versions", wanted)
	}
	var best *semver.Version
	var found []string
	for _, candidate := range candidates {
		version, err := parse(candidate)
		switch {
		case err != nil || !constraint.Check(version):
		case best == nil || version.GreaterThan(best):
			best = version
			found = []string{candidate}
		case version.Equal(best):
			found = append(found, candidate)
		}
	}
	if found == nil {
		return nil, ErrNoMatch
	}
	return found, nil
}
