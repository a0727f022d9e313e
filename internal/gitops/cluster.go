package gitops

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/lineage"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// cluster is the objects that one round can look up. It is only read.
type cluster struct {
	// batches holds all objects, those that count first in front. byKind is filled from them on first use.
	batches []batch
	byKind  memo.Map[groupKind, map[objectName]*resource.Resource]
	// given holds what the user supplied, in order, without regard to namespaces.
	given map[identity][]*resource.Resource
	crds  func() *crd.Index
	// byName is filled on first use.
	byName memo.Map[groupKind, map[string][]*resource.Resource]

	// apis is filled on first use too, by destination. It is made from what is given, from the entries, and from the units.
	apis              memo.Map[string, []string]
	allGiven, entries []*resource.Resource
	renderings        []*Rendering
}

// batch is some objects, with the namespace of those that state none.
type batch struct {
	objects   []*resource.Resource
	namespace string
}

type groupKind struct{ group, kind string }

type objectName struct{ namespace, name string }

// An identity is unique among the objects of one cluster.
type identity struct {
	groupKind
	objectName
}

func identityIn(namespace string, object *resource.Resource) identity {
	return identity{groupKindOf(object), objectName{namespace, object.Id().Name}}
}

func groupKindOf(object *resource.Resource) groupKind {
	return groupKind{object.Id().Group(), object.Id().Kind}
}

// newCluster gathers what is given, what the units render, and the entries. Of
// two objects with one id the first counts: what is given may be the plain text
// of a Secret that git holds encrypted.
func (r *renderer) newCluster() *cluster {
	c := &cluster{given: map[identity][]*resource.Resource{}}
	for _, object := range r.given {
		key := identityIn("", object)
		c.given[key] = append(c.given[key], object)
	}
	c.batches = append(c.batches, batch{objects: r.given})
	c.allGiven = r.given
	c.entries = r.entries
	for _, u := range r.Units {
		c.renderings = append(c.renderings, u.Rendering)
		if u.Destination == "" {
			c.batches = append(c.batches, batch{u.known(), u.DefaultNamespace})
		}
	}
	c.batches = append(c.batches, batch{objects: r.entries})
	// A CRD for another cluster tells the scope of its kind as well as any.
	everywhere := r.Objects()
	c.crds = sync.OnceValue(func() *crd.Index { return crdsAmong(everywhere) })
	return c
}

// known returns the objects whose data is known.
func (r *Rendering) known() []*resource.Resource {
	if len(r.Unfilled) == 0 {
		return r.Resources()
	}
	return slices.DeleteFunc(slices.Clone(r.Resources()), func(object *resource.Resource) bool { return r.Unfilled[object.Id()] })
}

func crdsAmong(objects []*resource.Resource) *crd.Index {
	index := new(crd.Index)
	for _, object := range objects {
		if crd.Is(object.Id().Ref()) {
			index.Add(object.Outline())
		}
	}
	return index
}

func (c *cluster) ofKind(kind groupKind) map[objectName]*resource.Resource {
	return c.byKind.Get(kind, func() (map[objectName]*resource.Resource, bool) {
		found := map[objectName]*resource.Resource{}
		for _, each := range c.batches {
			for _, object := range each.objects {
				id := object.Id()
				name := objectName{cmp.Or(id.Namespace, each.namespace), id.Name}
				if id.Kind == kind.kind && id.Group() == kind.group && found[name] == nil {
					found[name] = object
				}
			}
		}
		return found, true
	})
}

func (c *cluster) get(kind groupKind, name objectName) []*resource.Resource {
	for _, object := range c.given[identity{kind, objectName{name: name.name}}] {
		if standsIn(name.namespace, object) {
			return []*resource.Resource{object}
		}
	}
	if object := c.ofKind(kind)[name]; object != nil {
		return []*resource.Resource{object}
	}
	return nil
}

func (c *cluster) list(kind groupKind, keep func(*resource.Resource) bool) []*resource.Resource {
	kept := maps.Clone(c.ofKind(kind))
	maps.DeleteFunc(kept, func(_ objectName, object *resource.Resource) bool { return !keep(object) })
	var objects []*resource.Resource
	for _, name := range slices.SortedFunc(maps.Keys(kept), func(a, b objectName) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	}) {
		objects = append(objects, kept[name])
	}
	return objects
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

// lookup is something that a unit asked of the cluster.
type lookup struct {
	answer []*resource.Resource
	// differsIn says whether another cluster would answer otherwise.
	differsIn func(*cluster, equality) bool
}

// An equality compares two objects: by their values alone, or by their positions too.
type equality func(a, b *resource.Resource) bool

// alike reports whether two trees hold the same values.
func alike(a, b *yaml.Node) bool {
	return a == b || a != nil && b != nil && lineage.Fingerprint(a) == lineage.Fingerprint(b)
}

func equal(a, b *resource.Resource) bool { return alike(a.Node(), b.Node()) }

func sameSpec(a, b *resource.Resource) bool {
	return alike(node.Get(a.Node(), "spec"), node.Get(b.Node(), "spec"))
}
