package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/yaml/objectid"
)

func (s *shared) addon(group string) *apischema.Addon {
	s.catalogs.Lock()
	defer s.catalogs.Unlock()
	return s.catalog.Addon(group)
}

// linked makes the kind of an add-on ready. Most objects fit the first release, so the others are seldom parsed.
func (s *shared) linked(each standard) standard {
	if each.addon != nil && each.kind != nil {
		s.catalogs.Lock()
		defer s.catalogs.Unlock()
		each.addon.Link(each.kind)
	}
	return each
}

// addonStandards returns those of the releases of an add-on that the cluster may run, or nil if the kind is none of an add-on's.
func (v *Validator) addonStandards(object apiobject.Object, ref objectid.Ref) []standard {
	addon := v.addon(ref.Group())
	if addon == nil || !addon.Has(ref.Kind) {
		return nil
	}
	named := ""
	if addon.Project == apischema.Flux {
		named = v.fluxRelease
	}
	if i := slices.IndexFunc(addon.Releases, func(r apischema.AddonRelease) bool { return r.Name == named }); i >= 0 {
		own := standard{release: addon.Project + " " + named, kind: addon.Releases[i].Find(ref), addon: addon}
		if own.kind == nil {
			instead := addon.Releases[i].VersionsOf(ref.Kind)
			own.unserved = wrongVersion(object, ref, instead, "%s serves no %s in %s", own.release, ref.Kind, ref.APIVersion)
		}
		return []standard{own}
	}

	all := make([]standard, 0, len(addon.Releases))
	for _, release := range addon.Releases {
		if kind := release.Find(ref); kind != nil {
			all = append(all, standard{release: addon.Project + " " + release.Name, kind: kind, addon: addon, isInexact: true})
		}
	}
	switch {
	case len(all) > 0:
		return all
	case addon.StartsAfter(named):
		return nil
	}
	newest := addon.Releases[0]
	message := fmt.Sprintf("%s %s serves no %s in %s", addon.Project, newest.Name, ref.Kind, ref.APIVersion)
	unknown := versionDoubt(object, message+advice(newest.VersionsOf(ref.Kind)))
	return []standard{{kind: v.kindIn(v.release, ref), doubts: []doubt{unknown}}}
}

// misspeltAddon reports an object that all but names the kind of an add-on.
func (s *shared) misspeltAddon(object apiobject.Object, ref objectid.Ref) error {
	if addon := s.addon(ref.Group()); addon != nil {
		if addon.Has(ref.Kind) {
			return nil
		}
		names := addon.KindNames()
		if i := slices.IndexFunc(names, func(name string) bool { return isCloseTo(ref.Kind, name) }); i >= 0 {
			return noSuchKind(object, ref).Hint(fmt.Sprintf("did you mean %q?", names[i]))
		}
	}
	for _, group := range s.addonGroups {
		isCertain := isMangled(ref.Group(), group)
		if !isCertain && !sharesEnds(ref.Group(), group) {
			continue
		}
		addon := s.addon(group)
		versions := addon.Releases[0].VersionsOf(ref.Kind)
		hasVersion := slices.Contains(versions, group+"/"+objectid.Version(ref.APIVersion))
		if versions != nil && (isCertain || hasVersion) {
			return wrongVersion(object, ref, versions, "%s has no %s in %s", addon.Project, ref.Kind, ref.APIVersion)
		}
	}
	return nil
}

// isMangled reports whether a group, in which an add-on's kind is written, can be nobody else's.
func isMangled(group, right string) bool {
	const fluxDomain = "toolkit.fluxcd.io"
	return !strings.Contains(group, ".") || // The group of a CRD has a dot.
		apischema.IsBuiltInGroup(group) ||
		isTypo(group, right) ||
		strings.HasSuffix(group, "."+right) ||
		strings.HasPrefix(right, group+".") ||
		strings.HasSuffix(group, fluxDomain) && strings.HasSuffix(right, fluxDomain)
}

// sharesEnds is for a group that lacks a label in its middle, or has another last one.
// That alone is no proof: the first Flux had HelmReleases in helm.fluxcd.io.
func sharesEnds(group, right string) bool {
	if first, _, hasMore := strings.Cut(group, "."); !hasMore || !strings.HasPrefix(right, first+".") {
		return false
	}
	labels, rightLabels := strings.Split(group, "."), strings.Split(right, ".")
	return slices.Equal(labels[len(labels)-2:], rightLabels[len(rightLabels)-2:]) ||
		slices.Equal(labels[:len(labels)-1], rightLabels[:len(rightLabels)-1])
}
