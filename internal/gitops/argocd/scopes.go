package argocd

import (
	"sync"

	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// scope tells whether a kind lives in a namespace.
type scope int

const (
	// Argo CD gives an object of an unknown kind the destination's namespace, but needs none.
	unknownScope scope = iota
	namespaced
	clusterScoped
)

func scopeIf(isClusterScoped bool) scope {
	if isClusterScoped {
		return clusterScoped
	}
	return namespaced
}

// builtInScopes shares a Catalog, which is slow to fill, between units.
type builtInScopes struct {
	mu      sync.Mutex
	catalog apischema.Catalog
}

// of goes by group and kind, whatever the version.
func (b *builtInScopes) of(ref objectid.Ref) scope {
	b.mu.Lock()
	defer b.mu.Unlock()
	if kind := b.catalog.Successor(ref); kind != nil {
		return scopeIf(kind.ClusterScoped)
	}
	return unknownScope
}

// scopes finds those of one Application's objects.
type scopes struct {
	*application
	// own holds its CRDs, which the cluster would not have while it fails for want of them.
	own   crd.Index
	found map[objectid.Ref]scope
}

func (a *application) newScopes(parts []*resmap.ResMap) *scopes {
	s := &scopes{application: a, found: map[objectid.Ref]scope{}}
	for _, part := range parts {
		for _, object := range part.All() {
			s.own.Add(object.Node())
		}
	}
	return s
}

func (s *scopes) of(id resource.ResId) scope {
	kind := objectid.Ref{APIVersion: id.APIVersion, Kind: id.Kind}
	found, ok := s.found[kind]
	if ok {
		return found
	}
	if definition, isOwn := s.own.Find(kind); isOwn {
		found = scopeIf(definition.ClusterScoped())
	} else if found = s.builtIn.of(kind); found == unknownScope && s.run.DeclaredClusterScoped(kind.APIVersion, kind.Kind) {
		found = clusterScoped
	}
	s.found[kind] = found
	return found
}

// clusterScopedKinds returns those among the kinds that were asked for.
func (s *scopes) clusterScopedKinds() map[objectid.Ref]bool {
	kinds := map[objectid.Ref]bool{}
	for kind, scope := range s.found {
		kinds[kind] = scope == clusterScoped
	}
	return kinds
}
