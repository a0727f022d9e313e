package chart

import (
	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
)

// Kubernetes returns the version and the APIs that helm is told of, for a unit that may name its own.
func Kubernetes(run *gitops.Run, version string, apiVersions []string) (string, []string) {
	t := Release{Options: helm.Options{KubeVersion: version, APIVersions: apiVersions}}.template(run)
	return t.KubeVersion, t.APIVersions
}
