package gitops

import (
	"testing"

	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/yaml/objectid"
)

func TestScopesOfAddonsAreThoseOfTheirSchemas(t *testing.T) {
	var catalog apischema.Catalog
	for _, group := range apischema.AddonGroups() {
		for _, kind := range catalog.Addon(group).Releases[0].Kinds {
			ref := objectid.Ref{APIVersion: kind.APIVersion, Kind: kind.Kind}
			if got := scopeOfAddon(ref); got != ScopeIf(kind.ClusterScoped) {
				t.Errorf("%s %s has the scope %d", kind.APIVersion, kind.Kind, got)
			}
		}
	}
}
