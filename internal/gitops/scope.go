package gitops

import (
	"cmp"
	"strings"
	"sync"

	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/yaml/objectid"
)

// Scope says whether a kind lives in a namespace.
type Scope int

// The scope of a custom kind is not known without its CRD.
const (
	UnknownScope Scope = iota
	Namespaced
	ClusterScoped
)

// ScopeIf returns one of the two scopes that are known.
func ScopeIf(isClusterScoped bool) Scope {
	if isClusterScoped {
		return ClusterScoped
	}
	return Namespaced
}

// builtInScopes shares a Catalog, which is slow to fill, between units.
type builtInScopes struct {
	mu      sync.Mutex
	catalog apischema.Catalog
}

// of goes by group and kind, whatever the version.
func (b *builtInScopes) of(ref objectid.Ref) Scope {
	if isClusterScoped, isKnown := apischema.IsClusterScoped(ref.Group(), ref.Kind); isKnown {
		return ScopeIf(isClusterScoped)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.catalog.Release = apischema.Newest // No kind has changed its scope, and this has the most.
	if kind := b.catalog.Successor(ref); kind != nil {
		return ScopeIf(kind.ClusterScoped)
	}
	return UnknownScope
}

// BuiltInScope returns the scope of a kind that the API server has without a CRD.
func (r *Run) BuiltInScope(ref objectid.Ref) Scope { return r.renderer.builtIn.of(ref) }

// ScopeOf returns the scope of a kind that kply has the schema of, or that has a CRD that is rendered or given.
func (r *Result) ScopeOf(ref objectid.Ref) Scope {
	return r.scopes.Get(groupKind{ref.Group(), ref.Kind}, func() (Scope, bool) {
		if definition, isDeclared := r.crds().Find(ref); isDeclared {
			return ScopeIf(definition.ClusterScoped()), true
		}
		return cmp.Or(scopeOfAddon(ref), r.builtIn.of(ref)), true
	})
}

// scopeOfAddon knows the scopes of Flux, Argo CD and Gateway API without reading their schemas. A test compares the two.
func scopeOfAddon(ref objectid.Ref) Scope {
	switch group := ref.Group(); {
	case strings.HasSuffix(group, ".fluxcd.io"):
		return Namespaced
	case group == "argoproj.io" && (ref.Kind == "Application" || ref.Kind == "ApplicationSet" || ref.Kind == "AppProject"):
		return Namespaced
	case group == "gateway.networking.k8s.io" || group == "gateway.networking.x-k8s.io":
		return ScopeIf(ref.Kind == "GatewayClass" || ref.Kind == "XMesh")
	}
	return UnknownScope
}
