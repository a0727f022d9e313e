package apischema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kply/kply/internal/yaml/objectid"
)

// The add-ons whose schemas are embedded.
const (
	Flux       = "Flux"
	ArgoCD     = "Argo CD"
	GatewayAPI = "Gateway API"
)

// Addon is one API group of an add-on, through its releases.
type Addon struct {
	Project string `json:"project"`
	// Releases holds the newest first.
	Releases []AddonRelease `json:"releases"`

	// own has the schemas that several kinds, releases or fields have in common.
	own *Catalog
}

// AddonRelease is the kinds that a minor release, such as 2.9, serves in one group.
type AddonRelease struct {
	Name  string  `json:"name"`
	Kinds []*Kind `json:"kinds"`
}

// AddonGroups returns the API groups of the add-ons.
func AddonGroups() []string {
	files, _ := embedded.ReadDir("addons") // It is embedded.
	groups := make([]string, len(files))
	for i, file := range files {
		groups[i] = strings.TrimSuffix(file.Name(), ".json")
	}
	return groups
}

// Addon returns that of an API group, or nil.
func (c *Catalog) Addon(group string) *Addon {
	addon, isRead := c.addons[group]
	if isRead {
		return addon
	}
	var read Addon
	definitions := lazyDefinitions{}
	if load("addons/"+group+".json", &read, definitions) {
		addon = &read
		addon.own = c.fork()
		addon.own.ofAddon = definitions
	}
	if c.addons == nil {
		c.addons = map[string]*Addon{}
	}
	c.addons[group] = addon
	return addon
}

// Link makes one of its kinds ready for use, and parses only what that needs. It counts as a use of the Catalog.
func (a *Addon) Link(kind *Kind) { a.own.link(kind.Schema) }

// Find returns an object's kind, or nil if r does not serve it in that version.
func (r AddonRelease) Find(ref objectid.Ref) *Kind {
	for _, kind := range r.Kinds {
		if kind.APIVersion == ref.APIVersion && kind.Kind == ref.Kind {
			return kind
		}
	}
	return nil
}

// VersionsOf returns the API versions in which r serves a kind.
func (r AddonRelease) VersionsOf(name string) (versions []string) {
	for _, kind := range r.Kinds {
		if kind.Kind == name {
			versions = append(versions, kind.APIVersion)
		}
	}
	return versions
}

// Has reports whether any release has a kind, in any version.
func (a *Addon) Has(name string) bool {
	isNamed := func(kind *Kind) bool { return kind.Kind == name }
	return slices.ContainsFunc(a.Releases, func(r AddonRelease) bool { return slices.ContainsFunc(r.Kinds, isNamed) })
}

// KindNames returns those that any release has.
func (a *Addon) KindNames() (names []string) {
	for _, release := range a.Releases {
		for _, kind := range release.Kinds {
			names = append(names, kind.Kind)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// StartsAfter reports whether a release, such as 2.6, is older than all that are built in.
func (a *Addon) StartsAfter(release string) bool {
	oldest := a.Releases[len(a.Releases)-1].Name
	return release != "" && cmp.Or(cmp.Compare(len(release), len(oldest)), cmp.Compare(release, oldest)) < 0
}
