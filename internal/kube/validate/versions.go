package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Kind reports an object that has no API version, or whose kind is a built-in one misspelt.
// It holds for a server of any release.
func Kind(object apiobject.Object, catalog *apischema.Catalog) error {
	return spelling(object, apiobject.RefOf(object.Data), catalog)
}

func spelling(object apiobject.Object, ref objectid.Ref, catalog *apischema.Catalog) error {
	if ref.APIVersion == "" {
		return noAPIVersion(object, ref)
	}
	if !catalog.Kind(ref).Guessed {
		return nil
	}
	// A newer server has more kinds, and their names tend to be much like older ones.
	nearest := diag.Nearest(ref.Kind, catalog.BuiltInKinds(ref.APIVersion))
	if nearest != "" && isTypo(ref.Kind, nearest) {
		return noSuchKind(object, ref).Hint(fmt.Sprintf("did you mean %q?", nearest))
	}
	return nil
}

func noAPIVersion(object apiobject.Object, ref objectid.Ref) error {
	return diag.Errorf(object.At(nil), "%s: missing required field apiVersion", describe(ref)).Keyed("missing", "apiVersion")
}

func noSuchKind(object apiobject.Object, ref objectid.Ref) *diag.Problem {
	return diag.Errorf(object.At(yamlpath.Of("kind")), "%s has no kind %s", ref.APIVersion, ref.Kind)
}

func describe(ref objectid.Ref) string {
	return apiobject.Describe(apiobject.Map{"kind": ref.Kind, "metadata": apiobject.Map{"name": ref.Name}})
}

// wrongVersion returns an error that names the API versions to use instead.
func wrongVersion(object apiobject.Object, ref objectid.Ref, instead []string, format string, args ...any) error {
	message := fmt.Sprintf(format, args...) + advice(instead)
	return diag.Errorf(object.At(yamlpath.Of("apiVersion")), "%s: %s", describe(ref), message).Keyed(message, "apiVersion")
}

func advice(instead []string) string {
	if len(instead) == 0 {
		return ""
	}
	return ": use " + strings.Join(instead, " or ")
}

// served reports an object for which the cluster has no address. The definitions
// are the CRDs that have its kind, if none of them serves its version.
func (v *Validator) served(
	release apischema.Release, object apiobject.Object, ref objectid.Ref, kind *apischema.Kind,
	own *crd.Index, definitions []crd.Definition,
) error {
	switch {
	case isPending(ref.APIVersion) || isPending(ref.Kind):
		return nil
	case ref.APIVersion == "":
		return noAPIVersion(object, ref)
	case len(definitions) > 0:
		return wrongVersion(object, ref, servedVersions(definitions[0]), "its CRD does not serve %s", ref.APIVersion)
	case !kind.Guessed && !kind.BuiltIn:
		return nil
	}
	lifetimes := apischema.Lifetimes(ref.Kind)
	var instead []string
	if i := slices.IndexFunc(lifetimes, func(l apischema.Lifetime) bool { return l.ServedBy(release) }); i >= 0 {
		instead = []string{lifetimes[i].APIVersion}
	}
	i := slices.IndexFunc(lifetimes, func(l apischema.Lifetime) bool { return l.APIVersion == ref.APIVersion })
	switch {
	case i >= 0 && lifetimes[i].ServedBy(release):
		return nil
	case i >= 0 && release < lifetimes[i].Added:
		return wrongVersion(object, ref, instead, "%s %s is not served before Kubernetes %s", ref.APIVersion, ref.Kind, lifetimes[i].Added)
	case i >= 0 && instead == nil:
		return wrongVersion(object, ref, nil,
			"%s %s was removed in Kubernetes %s, with no replacement", ref.APIVersion, ref.Kind, lifetimes[i].Removed)
	case i >= 0:
		return wrongVersion(object, ref, instead, "%s %s was removed in Kubernetes %s", ref.APIVersion, ref.Kind, lifetimes[i].Removed)
	case !kind.Guessed || v.isOptional(release, ref):
		return nil
	case instead != nil && isMeantAs(release, ref.APIVersion, instead[0]):
		return wrongVersion(object, ref, instead, "Kubernetes %s serves no %s in %s", release, ref.Kind, ref.APIVersion)
	}
	namesakes := slices.Concat(v.given.Named(ref.Kind), own.Named(ref.Kind), v.cluster.Named(ref.Kind))
	return cmp.Or(misspeltCustom(object, ref, namesakes), v.misspeltAddon(object, ref), v.unknownBuiltIn(release, object, ref))
}

// isOptional reports whether a kind is of an alpha or beta API, which a cluster may have switched on.
func (s *shared) isOptional(release apischema.Release, ref objectid.Ref) bool {
	s.catalogs.Lock()
	defer s.catalogs.Unlock()
	return s.catalogOf(release).IsOptional(ref)
}

// isMeantAs reports whether an API version, which lacks a built-in kind, can only be a typo for the one that has it.
func isMeantAs(release apischema.Release, written, right string) bool {
	group, rightGroup := objectid.Group(written), objectid.Group(right)
	if group == rightGroup && release > apischema.Newest {
		// It may be a version that is newer than kply.
		return strings.Trim(strings.TrimPrefix(objectid.Version(written), "v"), "0123456789") != ""
	}
	first, _, _ := strings.Cut(rightGroup, ".")
	return !strings.Contains(group, ".") || // The group of a CRD has a dot.
		apischema.IsBuiltInGroup(group) ||
		strings.HasPrefix(group, first+".") && strings.HasSuffix(group, ".k8s.io") ||
		strings.HasPrefix(rightGroup, group+".") || isMisspelling(group, rightGroup)
}

// isMisspelling reports whether two groups are too alike to be different ones.
// Short labels do not count, since providers have groups such as ecs.aws.io and eks.aws.io.
func isMisspelling(group, right string) bool {
	const shortest = 6
	labels := strings.Split(strings.ToLower(group), ".")
	rightLabels := strings.Split(right, ".")
	if len(labels) != len(rightLabels) || group == right {
		return false
	}
	for i, label := range rightLabels {
		if label != labels[i] && len(label) < shortest {
			return false
		}
	}
	return isTypo(group, right)
}

func isTypo(written, right string) bool {
	const most = 2
	return max(len(written)-len(right), len(right)-len(written)) <= most &&
		levenshtein.ComputeDistance(strings.ToLower(written), strings.ToLower(right)) <= most
}

// unknownBuiltIn reports a kind that a built-in group does not have.
func (s *shared) unknownBuiltIn(release apischema.Release, object apiobject.Object, ref objectid.Ref) error {
	if !apischema.IsBuiltInGroup(ref.Group()) {
		return nil
	}
	s.catalogs.Lock()
	defer s.catalogs.Unlock()
	if err := spelling(object, ref, s.catalogOf(release)); err != nil || release > apischema.Newest {
		return err
	}
	return noSuchKind(object, ref).Hint(fmt.Sprintf(
		"Kubernetes %s does not serve it by default: if your cluster does, pass its OpenAPI document with --schema", release))
}

// misspeltCustom reports an object that all but names the kind of a CRD.
func misspeltCustom(object apiobject.Object, ref objectid.Ref, definitions []crd.Definition) error {
	for _, d := range definitions {
		switch {
		case d.Group() == ref.Group():
			return noSuchKind(object, ref).Hint(fmt.Sprintf("did you mean %q?", d.Kind()))
		case isMisspelling(ref.Group(), d.Group()) || !strings.Contains(ref.Group(), "."):
			return wrongVersion(object, ref, servedVersions(d), "its CRD does not serve %s", ref.APIVersion)
		}
	}
	return nil
}

func servedVersions(definition crd.Definition) []string {
	var served []string
	for _, version := range definition.Versions() {
		if !version.Withdrawn {
			served = append(served, version.APIVersion)
		}
	}
	return served
}
