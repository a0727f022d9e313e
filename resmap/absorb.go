package resmap

import (
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// OriginKey is the annotation that says where an object came from.
const OriginKey = "config.kubernetes.io/origin"

// Absorb adds a generated Resource, or lets it supersede the one that has or
// had its id, as its Behavior says.
func (m *ResMap) Absorb(step resource.Step, generated *resource.Resource) error {
	id := generated.Id()
	behavior := generated.Behavior()
	supersedes := behavior == resource.BehaviorMerge || behavior == resource.BehaviorReplace
	slots := m.Find(id)
	switch {
	case len(slots) > 1:
		return m.Ambiguous(diag.Errorf(step.At, "several objects are or were %s", id), slots)
	case len(slots) == 0 && supersedes:
		return m.Suggest(diag.Errorf(step.At, "there is no %s to %s", id, behavior), id)
	case len(slots) == 0:
		return m.Append(step, generated)
	}
	old := m.slots[slots[0]]
	if !supersedes {
		return diag.Errorf(source.Of(generated.Node()).Or(step.At), "%s already exists", id).
			Also(source.Of(old.Node()), "it is defined here").
			Hint(hintForRepeat(step))
	}
	r, err := old.Superseded(generated, m.Report)
	if err != nil {
		return diag.Via(step.At, err)
	}
	if origin := node.Get(old.Node(), "metadata", "annotations", OriginKey); origin != nil && behavior == resource.BehaviorMerge {
		r = r.WithNode(node.WithPath(r.Node(), origin, "metadata", "annotations", OriginKey))
	}
	m.Set(slots[0], step, r)
	return nil
}

// hintForRepeat offers only what the generator of a step can do.
func hintForRepeat(step resource.Step) string {
	switch step.Action {
	case "configMapGenerator", "secretGenerator":
		return "set behavior to merge or replace"
	case "helmCharts":
		return "leave one of the two out: a chart cannot replace an object, and an overlay changes one with a patch"
	}
	return "leave one of the two out, or have the plugin set the annotation kustomize.config.k8s.io/behavior to merge or replace"
}
