package transformers

import (
	"cmp"
	"slices"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// A query is all that decides which objects a reference could mean.
type query struct {
	name string
	// kinds come from the rule, and role from a binding's roleRef.
	kinds, role settings.Kinds
	reach       *reach
	// isMap means that the reference is a map with a name, as a binding's subject is.
	isMap bool
	// namespace is the one that such a map states, if hasNamespace.
	namespace    string
	hasNamespace bool
}

// A referent is an object that has had another id, and so can be referred to by it.
type referent struct {
	*resource.Resource
	slot int
	// Both are effective namespaces.
	namespace, originalNamespace string
}

func bySlot(a, b *referent) int { return cmp.Compare(a.slot, b.slot) }

// wasOf reports whether r had one of some kinds under a previous id.
func (r *referent) wasOf(kinds settings.Kinds) bool {
	for id := range r.PreviousIds() {
		if kinds.Has(kindsOf(id)) {
			return true
		}
	}
	return false
}

// referents finds the object that a reference means. As in kustomize, that object
//
//  1. once had the name, and the kind;
//  2. is in reach of the object that holds the reference;
//  3. was, or else is, in the namespace that the reference states, if it states one;
//  4. if several are left, has prefixes and suffixes like the holder's (affixPool).
//
// The time does not grow with the number of objects, even if thousands share a
// name, as they do when one base is built for many tenants.
type referents struct {
	m *resmap.ResMap
	// byName holds each referent, in order, under each of its previous names.
	byName map[string][]*referent

	// The rest is filled as it is needed, and the first two only for names that many share.
	byNamespace map[string]namespaceIndex
	pools       map[query]*affixPool
	// movedTo holds, for each original namespace, those that its objects have now, as written.
	movedTo   map[string]map[string]bool
	namesakes namesakes
}

// A namespaceIndex holds the referents of one name, in order, by their namespaces.
type namespaceIndex struct{ current, original map[string][]*referent }

// fewReferents is how many objects of one name are cheaper to scan than to index.
const fewReferents = 8

func newReferents(m *resmap.ResMap) *referents {
	x := &referents{m: m, byName: map[string][]*referent{}, byNamespace: map[string]namespaceIndex{}, pools: map[query]*affixPool{}}
	x.namesakes.m = m
	for slot, r := range m.All() {
		original, renamed := r.OriginalId()
		if !renamed {
			continue
		}
		each := &referent{r, slot, m.Namespace(r.Id()), original.Namespace}
		for id := range r.PreviousIds() {
			if list := x.byName[id.Name]; len(list) == 0 || list[len(list)-1] != each {
				x.byName[id.Name] = append(list, each)
			}
		}
	}
	return x
}

// resolve returns the object that a reference in holder means, or nil. Several
// will do if they would all put the same text in the reference.
func (x *referents) resolve(q query, holder *resource.Resource, at source.Pos) (*referent, error) {
	found := x.find(q, holder)
	if len(found) == 0 {
		return nil, nil
	}
	first := found[0].Id()
	for _, other := range found[1:] {
		if id := other.Id(); id.Name != first.Name || q.isMap && id.Namespace != first.Namespace {
			problem := diag.Errorf(at, "the reference to %q in %s could mean several objects", q.name, holder.Id())
			return nil, x.m.Ambiguous(problem.Hint("give them different names to begin with"), []int{found[0].slot, other.slot})
		}
	}
	return found[0], nil
}

// find returns, in order, the objects that pass all four tests.
func (x *referents) find(q query, holder *resource.Resource) []*referent {
	if named := x.byName[q.name]; len(named) <= fewReferents {
		pool := affixPool{all: x.matching(q, named)}
		return pool.narrowed(holder)
	}
	if x.pools[q] == nil {
		x.pools[q] = &affixPool{all: x.matching(q, x.shortlist(q))}
	}
	return x.pools[q].narrowed(holder)
}

// matching returns those of the objects with the name that pass the first three tests.
func (x *referents) matching(q query, named []*referent) []*referent {
	var matches []*referent
	for _, r := range named {
		if r.wasOf(q.kinds) && r.wasOf(q.role) && q.reach.includes(r) && x.inStatedNamespace(q, r) {
			matches = append(matches, r)
		}
	}
	return matches
}

func (x *referents) inStatedNamespace(q query, r *referent) bool {
	switch {
	case !q.hasNamespace:
		return true
	case x.statesOriginalNamespace(q):
		return r.originalNamespace == q.namespace
	}
	return r.namespace == q.namespace
}

// statesOriginalNamespace reports whether the namespace of a reference is read as
// an original one. It is if any object in reach, of whatever name or kind, began there.
func (x *referents) statesOriginalNamespace(q query) bool {
	if x.movedTo == nil {
		x.movedTo = namespaceMoves(x.m)
	}
	return q.reach.meets(x.movedTo[q.namespace])
}

func namespaceMoves(m *resmap.ResMap) map[string]map[string]bool {
	movedTo := map[string]map[string]bool{}
	for _, r := range m.All() {
		original, renamed := r.OriginalId()
		if !renamed {
			original.Namespace = m.Namespace(original)
		}
		if movedTo[original.Namespace] == nil {
			movedTo[original.Namespace] = map[string]bool{}
		}
		movedTo[original.Namespace][r.Id().Namespace] = true
	}
	return movedTo
}

// shortlist returns, in order, the objects with the name whose namespace could
// match. It spares matching a scan of all that have the name.
func (x *referents) shortlist(q query) []*referent {
	switch {
	case q.hasNamespace && x.statesOriginalNamespace(q):
		return x.namespacesOf(q.name).original[q.namespace]
	case q.hasNamespace:
		return x.namespacesOf(q.name).current[q.namespace]
	case q.reach.isClusterWide():
		return x.byName[q.name]
	}
	var inReach []*referent
	for _, namespace := range q.reach.namespaces() {
		inReach = append(inReach, x.namespacesOf(q.name).current[namespace]...)
	}
	slices.SortFunc(inReach, bySlot)
	return slices.Compact(inReach)
}

func (x *referents) namespacesOf(name string) namespaceIndex {
	index, ok := x.byNamespace[name]
	if !ok {
		index = namespaceIndex{current: map[string][]*referent{}, original: map[string][]*referent{}}
		for _, r := range x.byName[name] {
			index.current[r.namespace] = append(index.current[r.namespace], r)
			index.original[r.originalNamespace] = append(index.original[r.originalNamespace], r)
		}
		x.byNamespace[name] = index
	}
	return index
}
