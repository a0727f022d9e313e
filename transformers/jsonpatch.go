package transformers

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/jsonpatch"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// JSON6902 applies the operations of an entry of patchesJson6902 to its target.
// References do not follow a rename.
func JSON6902(entry settings.Patch, operations *yaml.Node, isJSON bool) (Transformer, error) {
	switch {
	case entry.Target == nil || entry.Target.Name.Value == "":
		return nil, diag.Errorf(entry.At, "an entry of patchesJson6902 needs a target with a name").
			Hint("under patches, the name may be left out")
	case len(node.Items(operations)) == 0:
		return nil, diag.Errorf(entry.Path.At.Or(entry.At), "the patch has no operations")
	}
	return jsonPatch("patchesJson6902", entry, operations, isJSON,
		func(_ *resmap.ResMap, r *resource.Resource) *resource.Resource { return r })
}

func jsonPatch(action string, entry settings.Patch, operations *yaml.Node, isJSON bool,
	before func(*resmap.ResMap, *resource.Resource) *resource.Resource,
) (Transformer, error) {
	patch, err := jsonpatch.Parse(operations, isJSON)
	if err != nil {
		return nil, err
	}
	step := resource.Step{Action: action, At: entry.At, Patch: operations}
	seesHistory := reachesHistory(operations)
	return func(m *resmap.ResMap) error {
		slots, err := selectTargets(m, entry.Target)
		if err != nil {
			return err
		}
		adviseOnOperations(operations, m.Report)
		for _, slot := range slots {
			if err := m.Err(); err != nil {
				return err
			}
			patch := patch
			if kept := withStringsKept(operations, m.At(slot).Node(), m.Report); kept != operations {
				patch, err = jsonpatch.Parse(kept, isJSON)
				if err != nil {
					return err
				}
			}
			r := before(m, m.At(slot))
			root := r.Node()
			if seesHistory {
				root = r.Annotated()
			}
			patched, err := patch.Apply(root, m.Report)
			if err != nil {
				return failedOn(r, step, err)
			}
			m.Set(slot, step, r.Unlinked().WithNode(withStringAnnotations(patched, root, m.Report)))
		}
		return nil
	}, nil
}

// reachesHistory reports whether operations could read the annotations in which
// kustomize keeps an object's history.
func reachesHistory(operations *yaml.Node) bool {
	for _, operation := range node.Items(operations) {
		read, path := node.Text(operation, "from"), node.Text(operation, "path")
		if node.Text(operation, "op") == "test" {
			read = path
		}
		if read == "/metadata" || read == "/metadata/annotations" || strings.Contains(read+path, "/internal.config.kubernetes.io") {
			return true
		}
	}
	return false
}

// withStringAnnotations makes strings of the annotations of a patched object,
// and gives back the internal ones that it had.
func withStringAnnotations(patched, old *yaml.Node, rep *diag.Reporter) *yaml.Node {
	var internal []*yaml.Node
	for key, value := range node.Entries(node.Get(old, "metadata", "annotations")) {
		if strings.HasPrefix(key.Value, "internal.config.kubernetes.io/") {
			internal = append(internal, key, value)
		}
	}
	metadata := node.Get(patched, "metadata")
	if !node.IsMap(metadata) {
		return patched
	}
	annotations := stringmap.Read(node.Get(metadata, "annotations"), &yaml.Node{Content: internal})
	for i, e := range annotations {
		// Without the patch, an annotation that is left empty would be an empty string.
		if !rep.Corrected || !node.IsNull(e.Value) {
			continue
		}
		if was := node.Get(old, "metadata", "annotations", e.Key.Value); was != nil && was.Value == "" {
			annotations[i].Value = was
		}
	}
	annotations = annotations.Checked("annotation", rep)
	return node.With(patched, "metadata", annotations.Put(metadata, "annotations"))
}
