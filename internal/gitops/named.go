package gitops

import "github.com/kply/kply/resource"

// Named looks up the objects of one name, by namespace. It is for settings that
// most clusters lack, so to find none is not to miss data.
func (r *Run) Named(group, kind, name string) []*resource.Resource {
	return r.ask(func(c *cluster) []*resource.Resource { return c.named(groupKind{group, kind}, name) })
}

func (c *cluster) named(kind groupKind, name string) []*resource.Resource {
	return c.byName.Get(kind, func() (map[string][]*resource.Resource, bool) {
		index := map[string][]*resource.Resource{}
		for _, object := range c.list(kind, func(*resource.Resource) bool { return true }) {
			index[object.Id().Name] = append(index[object.Id().Name], object)
		}
		return index, true
	})[name]
}
