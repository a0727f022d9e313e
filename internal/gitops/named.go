package gitops

import "github.com/kply/kply/resource"

// Named looks up the objects of one name, by namespace. It is for settings that
// most clusters lack, so to find none is not to miss data.
func (r *Run) Named(group, kind, name string) []*resource.Resource {
	return r.List(group, kind, func(object *resource.Resource) bool { return object.Id().Name == name })
}
