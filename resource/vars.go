package resource

import "slices"

// binding is a list of vars, newest first, so that adding one copies none.
type binding struct {
	name   string
	before *binding
}

// Bound returns r as the object whose field gives a var its value.
func (r *Resource) Bound(name string) *Resource {
	return r.withExtra(func(e *extra) { e.vars = &binding{name, e.vars} })
}

// Vars returns the names that r was Bound to.
func (r *Resource) Vars() []string {
	var names []string
	for b := r.extra.vars; b != nil; b = b.before {
		names = append(names, b.name)
	}
	slices.Reverse(names)
	return names
}
