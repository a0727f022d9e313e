package apischema

import (
	"strings"
	"testing"

	"github.com/kply/kply/internal/yaml/objectid"
)

func TestScopesAgreeWithTheSchemas(t *testing.T) {
	catalog := Catalog{Release: Newest}
	for _, l := range lifetimes {
		for name := range strings.FieldsSeq(l.kinds) {
			ref := objectid.Ref{APIVersion: l.APIVersion, Kind: name}
			isClusterScoped, isKnown := IsClusterScoped(ref.Group(), name)
			if l.Removed == 0 && !isKnown {
				t.Errorf("the scope of %s is not known", name)
			}
			if kind := catalog.Successor(ref); isKnown && kind != nil && kind.ClusterScoped != isClusterScoped {
				t.Errorf("%s: cluster-scoped is %t", name, isClusterScoped)
			}
		}
	}
}
