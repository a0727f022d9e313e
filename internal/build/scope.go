package build

import (
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// checkNewerKinds asks about the namespaces on cluster-scoped kinds that are newer
// than kustomize's schema. It waits for the end of the build, because many trees
// take such a namespace off again with a patch, which would fail without it.
func checkNewerKinds(m *resmap.ResMap) error {
	for slot, r := range m.All() {
		id := r.Id()
		if !schema.NewerClusterScoped(id.Group(), id.Kind) || !wasGivenNamespace(m, r) || manifest.IsLocalConfig(r) {
			continue
		}
		metadata := node.Get(r.Node(), "metadata")
		at := source.Of(node.Get(metadata, "namespace"))
		if !m.Report.Keep(diag.ClusterScoped, at, "%s %q, which is newer than kustomize's schema", id.Kind, id.Name) {
			root := node.With(r.Node(), "metadata", node.Without(metadata, "namespace"))
			m.Set(slot, resource.Step{Action: "correction", At: at}, r.WithNode(root))
		}
	}
	return nil
}

// wasGivenNamespace reports whether the build has moved r to a namespace, taking its kind for one that has them.
func wasGivenNamespace(m *resmap.ResMap, r *resource.Resource) bool {
	id := r.Id()
	original, moved := r.OriginalId()
	isNamespaced := moved && id.Namespace != "" && m.Namespace(id) != resmap.NoNamespace
	return isNamespaced && (original.Namespace != id.Namespace || id.Namespace == "default")
}
