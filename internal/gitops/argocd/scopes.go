package argocd

import (
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// scopes finds those of one Application's objects. Argo CD gives an object of an unknown kind the destination's namespace, but needs none.
type scopes struct {
	*application
	// own holds its CRDs, which the cluster would not have while it fails for want of them.
	own   crd.Index
	found map[objectid.Ref]gitops.Scope
}

func (a *application) newScopes(parts []*resmap.ResMap) *scopes {
	s := &scopes{application: a, found: map[objectid.Ref]gitops.Scope{}}
	for _, part := range parts {
		for _, object := range part.All() {
			s.own.Add(object.Node())
		}
	}
	return s
}

func (s *scopes) of(id resource.ResId) gitops.Scope {
	kind := objectid.Ref{APIVersion: id.APIVersion, Kind: id.Kind}
	found, ok := s.found[kind]
	if ok {
		return found
	}
	if definition, isOwn := s.own.Find(kind); isOwn {
		found = gitops.ScopeIf(definition.ClusterScoped())
	} else {
		found = s.run.BuiltInScope(kind)
	}
	if found == gitops.UnknownScope && s.run.DeclaredClusterScoped(kind.APIVersion, kind.Kind) {
		found = gitops.ClusterScoped
	}
	s.found[kind] = found
	return found
}
