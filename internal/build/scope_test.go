package build

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/yaml/objectid"
)

// This fails when a newer Kubernetes brings a kind that schema.NewerClusterScoped lacks.
func TestEveryClusterScopedKindIsKnown(t *testing.T) {
	paths, _ := filepath.Glob("../kube/apischema/builtin/*/*.json")
	if len(paths) == 0 {
		t.Fatal("no schemas")
	}
	for _, path := range paths {
		var group apischema.Group
		text, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(text, &group)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, kind := range group.Kinds {
			old, newer := (*schema.Schema)(nil).ClusterScoped(kind.APIVersion, kind.Kind), schema.NewerClusterScoped(objectid.Group(kind.APIVersion), kind.Kind)
			if (old || newer) != kind.ClusterScoped {
				t.Errorf("%s %s: cluster-scoped is %t for the API server", kind.APIVersion, kind.Kind, kind.ClusterScoped)
			}
		}
	}
}
