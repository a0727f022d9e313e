package needs

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// placeNeeds points each Need at the name that its author wrote. A name that has followed a rename has the place of that rename.
func (o *Object) placeNeeds() {
	// Later steps may copy a node, and keep only its place.
	byNode := map[*yaml.Node]*yaml.Node{}
	byPlace := map[source.Pos]*yaml.Node{}
	revisions := o.revisions
	for i := 1; i < len(revisions); i++ {
		if revisions[i].Step.Action != resource.ActionReference {
			continue
		}
		eachRewritten(revisions[i-1].Node, revisions[i].Node, func(before, after *yaml.Node) {
			if first := byNode[before]; first != nil {
				before = first
			}
			byNode[after] = before
			byPlace[source.Of(after)] = before
		})
	}
	for _, need := range o.needs {
		need.original = need.written
		if original := byNode[need.written]; original != nil {
			need.original = original
		} else if original := byPlace[need.At]; original != nil && need.timing != toBeAdmitted {
			need.original = original
		}
		need.At = source.Of(need.original)
	}
}

// eachRewritten visits the scalars that differ between two trees of one shape.
func eachRewritten(before, after *yaml.Node, visit func(before, after *yaml.Node)) {
	switch {
	case before == after || before == nil || after == nil:
	case node.IsScalar(before) && node.IsScalar(after):
		visit(before, after)
	default:
		for i := range min(len(before.Content), len(after.Content)) {
			eachRewritten(before.Content[i], after.Content[i], visit)
		}
	}
}
