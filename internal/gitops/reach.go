package gitops

import (
	"slices"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/resource"
)

// definition is an object that a controller claims.
type definition struct {
	id         Id
	object     *resource.Resource
	controller Controller
}

// definitionsIn returns the units among some objects, by their ids.
func (r *renderer) definitionsIn(objects []*resource.Resource, namespace string) []definition {
	var found []definition
	for _, object := range objects {
		for _, c := range r.Controllers {
			if id, ok := c.Claim(object); ok && c.Remark(object) == "" {
				if object.Id().Namespace == "" && namespace != "" {
					id.Namespace = namespace
				}
				found = append(found, definition{id, object, c})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b definition) int { return a.id.compare(b.id) })
	return found
}

// reach lists the units that the entries lead to, as far as they have been
// rendered. A unit that is defined twice takes the first definition.
func (r *renderer) reach() error {
	w := walk{renderer: r, reached: map[Id]*Unit{}, definers: map[Id]*Unit{}}
	r.Units = nil
	for _, root := range r.roots {
		w.reached[root.id] = w.unitOf(root, nil)
	}
	for _, root := range r.roots {
		w.descend(w.reached[root.id])
	}
	if len(r.Units) > MaxUnits {
		return diag.Errorf(r.Units[MaxUnits].At(), "there are more than %d units", MaxUnits).Hint("look for a unit that renders new ones like itself")
	}
	// An entry only starts a cluster. What a unit renders over it stays, even if that unit then fails.
	for i, root := range r.roots {
		r.roots[i].object = w.reached[root.id].Definition
	}
	r.latest = w.reached
	return nil
}

type walk struct {
	*renderer
	reached map[Id]*Unit
	// definers holds the first unit to render each definition.
	definers map[Id]*Unit
}

func (w walk) unitOf(d definition, parent *Unit) *Unit {
	u := w.latest[d.id]
	if u == nil {
		u = &Unit{Id: d.id, controller: d.controller}
	}
	if u.Definition, u.Parent, u.rival = d.object, parent, nil; parent != nil {
		u.above = parent.Report
	}
	return u
}

func (w walk) descend(u *Unit) {
	if w.Units = append(w.Units, u); len(w.Units) > MaxUnits {
		return
	}
	// All children are entered before the first is followed, so that each is its parent's and not a sibling's.
	var children []*Unit
	for _, d := range w.definitionsIn(u.Resources(), u.Output.Namespace) {
		known, first := w.reached[d.id], w.definers[d.id]
		switch {
		case known == nil:
			w.reached[d.id] = w.unitOf(d, u)
			children = append(children, w.reached[d.id])
		case first == nil:
			known.Definition, known.above = d.object, u.Report
		case first.Destination != u.Destination && !sameSpec(known.Definition, d.object):
			known.rival = d.object
		}
		if first == nil {
			w.definers[d.id] = u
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
			u.Output, u.Err = Output{}, Lackf(u.At(), "another unit of this name is sent to another cluster").
				Also(placeOf(u.rival), "the other one is defined here").Hint("render each cluster from an entry of its own")
		}
	}
}
