package transformers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// listEnd ends each item of a list that is kept in a string to serve as a map key.
const listEnd = "\x00"

// fewReferents is how many objects of one name are cheaper to scan than to index.
const fewReferents = 8

// query is everything about a reference but the affixes of the object that holds it.
type query struct {
	name string
	// kinds come from the rule, and role from a binding's roleRef.
	kinds, role settings.Kinds
	// namespace is the effective one of the object that holds the reference.
	namespace         string
	subjectNamespaces string
	// A pair is a reference that is a map.
	isPair, hasPairNamespace bool
	pairNamespace            string
}

// referent is an object that has had another id, and so can be referred to by it.
type referent struct {
	*resource.Resource
	slot int
	// Both are effective namespaces.
	namespace, originalNamespace string
}

// referents finds what a reference means, in time that does not grow with the
// number of objects, even if thousands share a name.
type referents struct {
	m      *resmap.ResMap
	byName map[string][]*referent
	// These are filled only as they are needed.
	byPlace map[string]map[string][]*referent
	pools   map[query]*affixPool
	origins map[string]map[string]bool
}

func newReferents(m *resmap.ResMap) *referents {
	x := &referents{m: m, byName: map[string][]*referent{}, byPlace: map[string]map[string][]*referent{}, pools: map[query]*affixPool{}}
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

// resolve returns the object that a reference held by from means, or nil.
func (x *referents) resolve(q query, from *resource.Resource, at source.Pos) (*resource.Resource, error) {
	var found []*referent
	if named := x.byName[q.name]; len(named) <= fewReferents {
		pool := affixPool{all: x.admitted(q, named)}
		found = pool.narrowed(from)
	} else {
		if x.pools[q] == nil {
			x.pools[q] = &affixPool{all: x.admitted(q, x.nearby(q))}
		}
		found = x.pools[q].narrowed(from)
	}
	if len(found) == 0 {
		return nil, nil
	}
	first := found[0].Id()
	for _, other := range found[1:] {
		if id := other.Id(); id.Name != first.Name || q.isPair && id.Namespace != first.Namespace {
			problem := diag.Errorf(at, "the reference to %q in %s could mean several objects", q.name, from.Id())
			return nil, x.m.Ambiguous(problem.Hint("give them different names to begin with"), []int{found[0].slot, other.slot})
		}
	}
	return found[0].Resource, nil
}

// nearby returns, in order, those of a name that are or were in a namespace that the query could admit.
func (x *referents) nearby(q query) []*referent {
	namespaces := []string{q.pairNamespace}
	switch {
	case q.hasPairNamespace:
	case q.namespace == resmap.NoNamespace:
		return x.byName[q.name]
	default:
		namespaces = append(strings.Split(q.subjectNamespaces, listEnd), q.namespace, resmap.NoNamespace, "default")
	}
	places := x.byPlace[q.name]
	if places == nil {
		places = map[string][]*referent{}
		for _, r := range x.byName[q.name] {
			places[r.namespace] = append(places[r.namespace], r)
			places[listEnd+r.originalNamespace] = append(places[listEnd+r.originalNamespace], r)
		}
		x.byPlace[q.name] = places
	}
	if q.hasPairNamespace && x.isOrigin(q) {
		return places[listEnd+q.pairNamespace]
	}
	var near []*referent
	for _, namespace := range namespaces {
		near = append(near, places[namespace]...)
	}
	slices.SortFunc(near, func(a, b *referent) int { return cmp.Compare(a.slot, b.slot) })
	return slices.Compact(near)
}

func (x *referents) admitted(q query, candidates []*referent) []*referent {
	var admitted []*referent
	for _, r := range candidates {
		if wasOf(r, q.kinds) && wasOf(r, q.role) && q.reaches(r) && x.fitsPair(q, r) {
			admitted = append(admitted, r)
		}
	}
	return admitted
}

func wasOf(r *referent, kinds settings.Kinds) bool {
	for id := range r.PreviousIds() {
		if kinds.Has(kindsOf(id)) {
			return true
		}
	}
	return false
}

func (q query) reaches(r *referent) bool {
	return q.namespace == r.namespace || q.namespace == resmap.NoNamespace || r.namespace == resmap.NoNamespace ||
		r.Id().Kind == "ServiceAccount" && strings.Contains(listEnd+q.subjectNamespaces, listEnd+r.Id().Namespace+listEnd)
}

// fitsPair reads a pair's namespace as an original one if it can be, and else as a current one.
func (x *referents) fitsPair(q query, r *referent) bool {
	switch {
	case !q.hasPairNamespace:
		return true
	case x.isOrigin(q):
		return r.originalNamespace == q.pairNamespace
	}
	return r.namespace == q.pairNamespace
}

// isOrigin reports whether any object within reach of a pair began in its namespace.
func (x *referents) isOrigin(q query) bool {
	if x.origins == nil {
		x.origins = map[string]map[string]bool{}
		for _, r := range x.m.All() {
			original, renamed := r.OriginalId()
			if !renamed {
				original.Namespace = x.m.Namespace(original)
			}
			if x.origins[original.Namespace] == nil {
				x.origins[original.Namespace] = map[string]bool{}
			}
			x.origins[original.Namespace][r.Id().Namespace] = true
		}
	}
	// now holds the namespaces, as written, of the objects that began there.
	now := x.origins[q.pairNamespace]
	if q.namespace == resmap.NoNamespace {
		return now != nil
	}
	subjects := strings.Split(q.subjectNamespaces, listEnd)
	return now[q.namespace] || q.namespace == "default" && now[""] ||
		slices.ContainsFunc(subjects[:len(subjects)-1], func(namespace string) bool { return now[namespace] })
}
