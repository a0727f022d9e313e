package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// DefaultVersion is the version of Flux that is rendered for, unless another is named or the cluster has its own.
const DefaultVersion = "2.9"

// CheckVersion refuses what is not empty, and no minor release of Flux.
func CheckVersion(version string) error {
	if minorRelease(version) != version {
		return fmt.Errorf("expected a version of Flux such as 2.8 or 2.9, found %q", version)
	}
	return nil
}

// minorRelease returns 2.8 for v2.8.8 or 2.8.x, and nothing for what names no one minor release.
func minorRelease(version string) string {
	rest, isFlux2 := strings.CutPrefix(strings.TrimPrefix(version, "v"), "2.")
	digits, _, _ := strings.Cut(rest, ".")
	minor, err := strconv.ParseUint(digits, 10, 8)
	if !isFlux2 || err != nil {
		return ""
	}
	return fmt.Sprint("2.", minor)
}

// InstalledVersion returns the minor release of the Flux that some objects install, or nothing.
func InstalledVersion(objects []*resource.Resource) string {
	var ofController, ofOperator, ofNamespace string
	for _, object := range objects {
		switch id := object.Id(); {
		case id.Kind == "Deployment" && id.Name == "kustomize-controller":
			ofController = cmp.Or(ofController, labelledVersion(object))
		case id.Kind == instanceKind && id.Group() == operatorGroup:
			ofOperator = cmp.Or(ofOperator, minorRelease(node.Text(object.Node(), "spec", "distribution", "version")))
		case id.Kind == "Namespace" && id.Name == "flux-system":
			ofNamespace = cmp.Or(ofNamespace, labelledVersion(object))
		}
	}
	return cmp.Or(ofController, ofOperator, ofNamespace)
}

func labelledVersion(object *resource.Resource) string {
	return minorRelease(node.Text(object.Node(), "metadata", "labels", "app.kubernetes.io/version"))
}

// since29 reports whether the cluster runs Flux 2.9 or later.
// The unit then depends on what installs Flux, so it is asked last, and only where the releases differ.
func (c *Controller) since29(run *gitops.Run) bool { return is29OrLater(c.knownVersion(run)) }

func is29OrLater(version string) bool {
	minor, _ := strconv.Atoi(strings.TrimPrefix(cmp.Or(version, DefaultVersion), "2.")) // It has been checked.
	return minor >= 9
}

// knownVersion returns the release that the user names or that the cluster installs, or "".
// own holds the unit's objects so far, which may install it.
func (c *Controller) knownVersion(run *gitops.Run, own ...*resource.Resource) string {
	version := cmp.Or(c.options.Version, InstalledVersion(own))
	if version != "" {
		return version
	}
	return InstalledVersion(slices.Concat(
		run.Named("apps", "Deployment", "kustomize-controller"),
		run.Named(operatorGroup, instanceKind, "flux"),
		run.Named("", "Namespace", "flux-system"),
	))
}
