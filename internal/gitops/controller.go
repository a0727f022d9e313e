package gitops

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Controller is Flux or Argo CD. Its methods are called concurrently.
type Controller interface {
	// Kinds lists the kinds of its units.
	Kinds() []Kind
	// Describe says what can be known of any object without rendering it. For most it tells nothing.
	Describe(object *resource.Resource) Description
	// Render makes the objects of a unit. They may depend on nothing but the
	// unit's id and spec, and on what it gets from run.
	Render(ctx context.Context, run *Run) (Output, error)
	// Policy says how a unit applies and removes its objects.
	Policy(u *Unit) Policy
	// Transition says what it makes of a change to a unit as a whole.
	Transition(before, after *Unit) Transition
	// Auditor returns what audits its units in a cluster. before is that cluster ahead of a change, or nil.
	Auditor(cluster, before *Result) func(*Audit)
}

// Kind is a kind of unit.
type Kind struct {
	Group, Name string
	// DefaultNamespace is that of a unit which states none, and gets none from its parent.
	DefaultNamespace string
	// UsualNamespace is where its controller is mostly installed.
	UsualNamespace string
	// InstallsChart means that such a unit seldom leads to others, and so is no place for a cluster to start.
	InstallsChart bool
	// LoadsAnywhere means that its kustomizations may always read outside their folders.
	LoadsAnywhere bool
}

// IsWrittenIn reports whether a template has the lines that start an object of the kind.
func (k Kind) IsWrittenIn(template string) bool {
	if !strings.Contains(template, k.Group+"/") {
		return false
	}
	for line := range strings.Lines(template) {
		kind, isKind := strings.CutPrefix(line, "kind:")
		if isKind && strings.Trim(kind, " \t\r\n\"'") == k.Name {
			return true
		}
	}
	return false
}

// Description is what an object says of itself.
type Description struct {
	// Paths are the folders that it renders, from the top of their source. They may hold variables, templates or patterns.
	Paths []string
	// Revisions are the git revisions that it follows.
	Revisions []string
	// WaitsFor lists the units that must be ready before it. An empty namespace is its own.
	WaitsFor []Id
	// Wave orders it among the units of its parent: it waits for those of lower waves.
	Wave int
}

// FixedPart returns the folders that one of Description.Paths starts with, up to the first that is not written out.
func FixedPart(path string) string {
	if i := strings.IndexAny(path, "${*?[<"); i >= 0 {
		return path[:strings.LastIndexByte(path[:i], '/')+1]
	}
	return path
}

// Output is what a unit gives a cluster.
type Output struct {
	Objects *resmap.ResMap
	// Destination names the cluster, unless that is the one which has the unit.
	Destination string
	// DefaultNamespace is where objects go that state none, if the controller does not write it into them.
	DefaultNamespace string
	// Variables is not nil if the unit substitutes. It names those that it has a value for, or takes from a source that is not known.
	Variables []string
	// Substitutions holds those that its objects use, by name.
	Substitutions []Substitution
	// Steps holds the number of the step that each object of a ResourceSet is in, from 0.
	Steps map[resource.ResId]int
	// Unfilled holds the ConfigMaps and Secrets whose data the controller takes from what kply lacks. No unit finds them in the cluster.
	Unfilled map[resource.ResId]bool
	// Chart is that of a release.
	Chart struct{ Name, Version string }
	// ChartCRDs holds the objects that come from the crds folders of a release.
	ChartCRDs map[resource.ResId]bool
}

// Substitution is a variable that a unit's objects use.
type Substitution struct {
	Name, Value string
	// At is where the value is given, and nowhere if there is none. It has the mark of a Secret if the value must not be shown.
	At source.Pos
	// Uses holds the places of the keys and values that name it.
	Uses []source.Pos
}

// Controllers is all that a cluster may run.
type Controllers struct {
	each []Controller
	// kinds holds those of all units, and controllerOf the controller of each.
	kinds        []Kind
	controllerOf []Controller
}

// NewControllers gathers some.
func NewControllers(each ...Controller) Controllers {
	all := Controllers{each: each}
	for _, controller := range each {
		for _, kind := range controller.Kinds() {
			all.kinds = append(all.kinds, kind)
			all.controllerOf = append(all.controllerOf, controller)
		}
	}
	return all
}

// Definition is the object of a unit.
type Definition struct {
	Id     Id
	Kind   Kind
	Object *resource.Resource

	controller Controller
}

// Claim reports whether an object is of a unit's kind.
func (all Controllers) Claim(object *resource.Resource) (Definition, bool) {
	id := object.Id()
	for i, kind := range all.kinds {
		if id.Kind == kind.Name && id.Group() == kind.Group {
			unit := Id{Kind: id.Kind, Namespace: cmp.Or(id.Namespace, kind.DefaultNamespace), Name: id.Name}
			return Definition{Id: unit, Kind: kind, Object: object, controller: all.controllerOf[i]}, true
		}
	}
	return Definition{}, false
}

// Kinds lists the kinds of all units.
func (all Controllers) Kinds() []Kind { return slices.Clip(all.kinds) }

// Describe asks each controller.
func (all Controllers) Describe(object *resource.Resource) (whole Description) {
	for _, controller := range all.each {
		part := controller.Describe(object)
		whole.Paths = append(whole.Paths, part.Paths...)
		whole.Revisions = append(whole.Revisions, part.Revisions...)
		whole.WaitsFor = append(whole.WaitsFor, part.WaitsFor...)
		whole.Wave += part.Wave
	}
	return whole
}
