package randomcluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

type unitKind int

const (
	kustomization unitKind = iota
	application
	applicationSet
)

type generatorKind int

const (
	listGenerator generatorKind = iota
	filesGenerator
	directoriesGenerator
)

const (
	fluxNamespace = "flux-system"
	// ownVariable is set by a Kustomization's own substitute, or by a patch of its parent.
	ownVariable = "OWN"
)

// unit is a Kustomization, an Application or an ApplicationSet, in a file of its own.
type unit struct {
	kind unitKind
	name string
	// home is the folder that defines it, and folder the one that it renders.
	home, folder *folder
	settings
}

// settings are what a unit adds to its folder. Empty ones are left out.
type settings struct {
	// lacksSource puts its source in another repository.
	lacksSource, isSentElsewhere bool
	namespace                    string
	// patch is the value of a label for its ConfigMaps, and childPatch that of ownVariable for the Kustomizations that it defines.
	patch, childPatch string
	// substitute is the value of ownVariable.
	substitute     string
	substituteFrom []*object
	isOptional     bool
	generator      generatorKind
	// isInResourceSet has a ResourceSet make the Kustomization, with its path for an input.
	isInResourceSet bool
}

// addUnit adds a unit with a new folder, or now and then with that of another.
func (r *repository) addUnit() {
	u := &unit{kind: pick(r, r.kinds), name: r.unique("unit"), home: r.pickHome(r.units)}
	// A unit takes variables only from those made before it. Otherwise it could keep changing its own.
	u.settings = r.newSettings(r.suppliers)
	for _, parent := range r.units {
		if parent.folder == u.home {
			// Its own definition then changes as its parent's variables become known.
			u.patch = r.unique("patch") + r.pickVariable(parent)
		}
	}
	other := pick(r, r.units)
	if other != nil && r.chance(10) && other.folder != u.home && !r.definesUnits(other.folder) {
		u.folder = other.folder
		u.substituteFrom = nil
	} else {
		u.folder = r.addFolder("apps/" + u.name)
		for _, o := range u.folder.objects {
			o.uses = r.pickVariable(u)
		}
	}
	r.units = append(r.units, u)
}

// pickHome returns the entry, or the folder of one of some parents. A folder that is rendered twice would define its units twice.
func (r *repository) pickHome(parents []*unit) *folder {
	parent := pick(r, parents)
	if parent == nil || parent.kind == applicationSet || r.sharesFolder(parent) || r.chance(45) {
		return r.entry
	}
	return parent.folder
}

func (r *repository) sharesFolder(u *unit) bool {
	return slices.ContainsFunc(r.units, func(other *unit) bool { return other != u && other.folder == u.folder })
}

func (r *repository) definesUnits(f *folder) bool {
	return slices.ContainsFunc(r.units, func(u *unit) bool { return u.home == f })
}

func (r *repository) newSettings(suppliers []*object) settings {
	s := settings{
		lacksSource:     r.chance(6),
		isSentElsewhere: r.chance(10),
		namespace:       r.maybe(12, "space"),
		patch:           r.maybe(30, "patch"),
		childPatch:      r.maybe(30, "handed"),
		substitute:      r.maybe(40, "own"),
		isOptional:      r.chance(50),
		isInResourceSet: r.chance(15),
		generator:       pick(r, []generatorKind{listGenerator, filesGenerator, directoriesGenerator}),
	}
	for _, supplier := range suppliers {
		if r.chance(70) {
			s.substituteFrom = append(s.substituteFrom, supplier)
		}
	}
	return s
}

// pickVariable returns a reference to a variable that a unit most likely has, or nothing.
func (r *repository) pickVariable(u *unit) string {
	if u.kind != kustomization || r.chance(25) {
		return ""
	}
	supplier := pick(r, u.substituteFrom)
	switch {
	case supplier == nil || r.chance(20):
		return "${" + ownVariable + ":=unset}"
	case u.isOptional && r.chance(80):
		return "${" + supplier.variable() + ":=unset}"
	}
	return "${" + supplier.variable() + "}"
}

func (u *unit) text() string {
	switch u.kind {
	case application:
		spec := u.applicationSpec(u.folder.path, cmp.Or(u.namespace, "apps"))
		return u.head("argoproj.io/v1alpha1", "Application", "argocd") + indent(spec, 2)
	case applicationSet:
		return u.head("argoproj.io/v1alpha1", "ApplicationSet", "argocd") + indent(u.applicationSetSpec(), 2)
	}
	text := u.head("kustomize.toolkit.fluxcd.io/v1", "Kustomization", fluxNamespace) + indent(u.kustomizationSpec(), 2)
	if !u.isInResourceSet {
		return text
	}
	template := strings.Replace(text, "./"+u.folder.path, "./<< inputs.path >>", 1)
	return u.head("fluxcd.controlplane.io/v1", "ResourceSet", fluxNamespace) +
		"  inputs: [{path: " + u.folder.path + "}]\n  resourcesTemplate: |\n" + indent(template, 4)
}

func (u *unit) head(apiVersion, kind, namespace string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n  namespace: %s\nspec:\n", apiVersion, kind, u.name, namespace)
}

func (u *unit) kustomizationSpec() string {
	spec := "interval: 10m\nprune: true\npath: ./" + u.folder.path + "\n" + optional("targetNamespace: %s\n", u.namespace)
	if u.lacksSource {
		spec += "sourceRef: {kind: OCIRepository, name: other}\n"
	} else {
		spec += "sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}\n"
	}
	if u.isSentElsewhere {
		spec += "kubeConfig: {secretRef: {name: edge}}\n"
	}
	spec += optional("patches:\n%s", optional(labelPatch, u.patch)+optional(variablePatch, u.childPatch))

	var references strings.Builder
	for _, supplier := range u.substituteFrom {
		kind := "ConfigMap"
		if supplier.kind == variablesInSecret {
			kind = "Secret"
		}
		fmt.Fprintf(&references, "  - {kind: %s, name: %s, optional: %t}\n", kind, supplier.name, u.isOptional)
	}
	postBuild := optional("  substitute:\n    "+ownVariable+": %s\n", u.substitute) + optional("  substituteFrom:\n%s", references.String())
	return spec + optional("postBuild:\n%s", postBuild)
}

func (u *unit) applicationSpec(path, namespace string) string {
	server := "https://kubernetes.default.svc"
	url := URL
	if u.isSentElsewhere {
		server = "https://edge.example"
	}
	if u.lacksSource {
		url = "https://git.example/other.git"
	}
	spec := fmt.Sprintf("project: default\ndestination: {server: '%s', namespace: '%s'}\n", server, namespace)
	spec += "syncPolicy: {automated: {prune: true, allowEmpty: true}}\n"
	spec += fmt.Sprintf("source:\n  repoURL: %s\n  targetRevision: main\n  path: '%s'\n", url, path)
	if path == u.folder.path && u.folder.hasKustomization {
		spec += optional("  kustomize:\n    patches:\n%s", indent(optional(labelPatch, u.patch), 4))
	}
	return spec
}

func (u *unit) applicationSetSpec() string {
	const git = "git: {repoURL: '" + URL + "', revision: main, "
	var generator, name, template string
	switch u.generator {
	case listGenerator:
		generator = fmt.Sprintf("list: {elements: [{name: first, zone: north}, {name: second, zone: %s}]}", cmp.Or(u.namespace, "south"))
		name = "{{name}}"
		template = u.applicationSpec(u.folder.path, "{{zone}}")
	case filesGenerator:
		generator = git + "files: [{path: '" + environmentsDir + "/*.yaml'}]}"
		name = "{{name}}"
		template = u.applicationSpec(u.folder.path, "{{zone}}")
	case directoriesGenerator:
		generator = git + "directories: [{path: '" + tenantsDir + "/*'}]}"
		name = "{{path.basename}}"
		template = u.applicationSpec("{{path}}", cmp.Or(u.namespace, "apps"))
	}
	return fmt.Sprintf("generators:\n- %s\ntemplate:\n  metadata: {name: '%s-%s'}\n  spec:\n%s",
		generator, u.name, name, indent(template, 4))
}

const labelPatch = `- target: {kind: ConfigMap}
  patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: any, labels: {patched: "%s"}}}'
`

const variablePatch = `- target: {kind: Kustomization}
  patch: |
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: any}
    spec: {postBuild: {substitute: {` + ownVariable + `: %s}}}
`

const bootstrap = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: '` + URL + `', ref: {branch: main}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 10m, prune: true, path: ./` + Entry + `, sourceRef: {kind: GitRepository, name: flux-system}}
`

func indent(text string, by int) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		indented.WriteString(strings.Repeat(" ", by) + line)
	}
	return indented.String()
}
