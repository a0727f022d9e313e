package gitops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/resource"
)

// definitionsIn returns the units among some objects, by their ids. parent renders the objects, or is nil.
func (r *renderer) definitionsIn(objects []*resource.Resource, parent *Unit) []Definition {
	var found []Definition
	for _, object := range objects {
		if d, isUnit := r.claim(object, parent); isUnit {
			found = append(found, d)
		}
	}
	slices.SortStableFunc(found, func(a, b Definition) int { return a.Id.compare(b.Id) })
	return found
}

func (r *renderer) claim(object *resource.Resource, parent *Unit) (Definition, bool) {
	d, isUnit := r.Controllers.Claim(object)
	if parent != nil && object.Id().Namespace == "" {
		d.Id.Namespace = cmp.Or(parent.DefaultNamespace, d.Id.Namespace)
	}
	return d, isUnit
}

// listUnits lists the units that the entries lead to, as far as they have been
// rendered. A unit that is defined twice takes the first definition.
func (r *renderer) listUnits() error {
	w := walk{renderer: r, reached: map[Id]*Unit{}}
	r.Units = nil
	for _, root := range r.roots {
		w.reached[root.Id] = w.unitOf(root, nil)
	}
	for _, root := range r.roots {
		w.descend(w.reached[root.Id])
	}
	if len(r.Units) > MaxUnits {
		return diag.Errorf(r.Units[MaxUnits].At(), "there are more than %d units", MaxUnits).
			Hint("look for a unit that renders new ones like itself")
	}
	// An entry only starts a cluster. What a unit renders over it stays, even if that unit then fails.
	for i, root := range r.roots {
		r.roots[i].Object = w.reached[root.Id].Definition
	}
	r.latest = w.reached
	return nil
}

type walk struct {
	*renderer
	reached map[Id]*Unit
}

func (w walk) unitOf(d Definition, parent *Unit) *Unit {
	u := w.latest[d.Id]
	if u == nil {
		u = newUnit(d)
	}
	u.Definition = d.Object
	u.Parent = parent
	u.definer = nil
	u.rival = nil
	return u
}

func newUnit(d Definition) *Unit {
	unrendered := &Rendering{Report: new(diag.Reporter), Reads: new(reads.Log)}
	return &Unit{Id: d.Id, Definition: d.Object, Rendering: unrendered, controller: d.controller}
}

func (w walk) descend(u *Unit) {
	w.Units = append(w.Units, u)
	if len(w.Units) > MaxUnits {
		return
	}
	// All children are entered before the first is followed, so that each is its parent's and not a sibling's.
	var children []*Unit
	for _, d := range w.definitionsIn(u.Resources(), u) {
		child := w.reached[d.Id]
		if child == nil {
			child = w.unitOf(d, u)
			w.reached[d.Id] = child
			children = append(children, child)
		}
		switch first := child.definer; {
		case first == nil:
			child.Definition = d.Object
			child.definer = u
			child.above = u.Report
		case sameSpec(child.Definition, d.Object):
		case first.Destination != u.Destination:
			child.rival = d.Object
		default:
			w.HasRivals = true
		}
	}
	for _, child := range children {
		w.descend(child)
	}
}

// failRivals fails the units that stand for two, since only one was rendered.
func (r *renderer) failRivals() {
	for _, u := range r.Units {
		if u.rival != nil {
			u.fail(Lackf(u.At(), "another unit of this name is sent to another cluster").
				Also(PlaceOf(u.rival), "the other one is defined here").Hint("render each cluster from an entry of its own"))
		}
	}
}

// excuseUnfinishedDefinitions finds the units that fail with another definition than the cluster will have: the unit
// that would put the final one there is not rendered, or has left a variable in it that kply does not know.
func (r *renderer) excuseUnfinishedDefinitions() {
	unrenderedBy := map[string]*Unit{}
	for _, u := range r.Units {
		if OnlyLacks(u.Err) {
			for _, path := range u.Reads.AllFiles() {
				unrenderedBy[r.Files.Name(path)] = u
			}
		}
	}
	for _, u := range r.Units {
		u.isProvisional = u.definer == nil && len(unrenderedBy) > 0 && unrenderedBy[r.Cache.Files.Locate(u.At()).File] != nil
		if u.Err == nil || OnlyLacks(u.Err) {
			continue
		}
		if u.definer != nil {
			r.excuseUnknownPath(u)
			continue
		}
		if parent := unrenderedBy[r.Cache.Files.Locate(u.At()).File]; parent != nil {
			u.fail(Lackf(u.At(), "its definition comes from %s, which is not rendered", parent.Shown()).
				Hint("supply what that unit lacks"))
		}
	}
}

func (r *renderer) excuseUnknownPath(u *Unit) {
	hasVariable := func(path string) bool { return strings.Contains(path, "${") }
	leftUnknown := u.definer.Report.Places([]diag.Code{diag.UnknownVariable, diag.UnsetVariable})
	if leftUnknown != nil && slices.ContainsFunc(r.Controllers.Describe(u.Definition).Paths, hasVariable) {
		u.fail(Lackf(u.At(), "its path has a variable that is not known here").Hint(diag.RuleOf(diag.UnknownVariable).Hint))
	}
}
