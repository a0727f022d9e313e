package needs

import (
	"maps"
	"slices"
)

// readsLike reports whether the objects of two Graphs are read by the same rules.
func (g *Graph) readsLike(other *Graph) bool {
	return slices.Equal(g.providers, other.providers) && maps.Equal(g.kinds, other.kinds)
}

// takeOver copies what an earlier Graph, which may be nil, has read of a unit. It reports whether the unit is the same as then.
// Reading is most of the work of a Graph, and an edit changes few units.
func (u *unit) takeOver(earlier *Graph) bool {
	if earlier == nil || u.Unit == nil {
		return false
	}
	then := earlier.unitsById[u.Unit.Id]
	if then == nil || then.Unit.Rendering != u.Unit.Rendering || then.Unit.Definition != u.Unit.Definition {
		return false
	}
	if !slices.EqualFunc(u.objects, then.objects, (*Object).isLike) {
		return false
	}
	for i, o := range u.objects {
		o.takeOver(then.objects[i])
	}
	return true
}

// isLike reports whether two Objects are one Resource, are applied alike, and define the same.
func (o *Object) isLike(other *Object) bool {
	if *o.Applied != *other.Applied {
		return false
	}
	a, b := o.defines, other.defines
	if a == nil || b == nil {
		return a == b
	}
	return a.Unit.Definition == b.Unit.Definition && a.State == b.State && a.Unit.Cluster() == b.Unit.Cluster()
}

func (o *Object) takeOver(earlier *Object) {
	o.history = earlier.history
	for _, p := range earlier.provisions {
		o.provide(p.copyFor(o))
	}
	o.needs = make([]*Need, len(earlier.needs))
	for i, need := range earlier.needs {
		o.needs[i] = need.copyFor(o)
	}
}

// copyFor returns a Provision of another Object, which meets no Need yet.
func (p *Provision) copyFor(o *Object) *Provision {
	copied := *p
	copied.By = o
	copied.Users = nil
	return &copied
}

// copyFor returns a Need of another Object, which nothing meets yet.
func (n *Need) copyFor(o *Object) *Need {
	copied := *n
	copied.Of = o
	copied.Providers = nil
	if n.own != nil {
		copied.own = n.own.copyFor(o)
	}
	return &copied
}
