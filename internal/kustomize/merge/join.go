package merge

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// A join is the merge of one pair of lists.
type join struct {
	*merger
	itemType schema.Type
	// keys are those of the schema, and inUse those that some item has. A list
	// of scalars has the one key "".
	keys, inUse []string
	// target and patch are the same items if the patch adds the list.
	target, patch []*item
	added         bool
	// written is the list of the patch, before its marker was taken out.
	written *yaml.Node
	// done remembers the merged items, so that a correction merges none twice.
	done map[pair]*yaml.Node
}

func newJoin(m *merger, p pair, t schema.Type, written *yaml.Node) *join {
	j := &join{merger: m, itemType: t.Item(), keys: t.Keys(), added: p.added, written: written}
	if len(j.keys) == 0 {
		j.keys = []string{""}
	}
	j.patch = itemsOf(p.patch, true)
	if j.target = j.patch; !p.added {
		j.target = itemsOf(p.target, false)
	}
	if m.rep.Corrected {
		j.done = map[pair]*yaml.Node{}
	}
	return j
}

func itemsOf(list *yaml.Node, inPatch bool) []*item {
	nodes := node.Items(list)
	backing, items := make([]item, len(nodes)), make([]*item, len(nodes))
	for i, n := range nodes {
		backing[i] = item{source: n, node: n, inPatch: inPatch}
		items[i] = &backing[i]
	}
	return items
}

func nodesOf(items []*item) []*yaml.Node {
	nodes := make([]*yaml.Node, len(items))
	for i, it := range items {
		nodes[i] = it.node
	}
	return nodes
}

func (j *join) ofScalars() bool { return j.keys[0] == "" }

// all returns the items of the patch, then those of the target.
func (j *join) all() []*item {
	if j.added {
		return j.patch
	}
	return slices.Concat(j.patch, j.target)
}

// asKustomize merges the lists in two rounds. The first merges the items of
// each identity, those of the patch first. The second lays the target's items
// over that result, which is where an item can displace another.
func (j *join) asKustomize() ([]*item, error) {
	var identities [][]string
	j.inUse, identities = identitiesOf(j.all(), j.keys)
	if len(j.keys) > 1 {
		j.expectRepeats(identities)
	}
	target, result := newRow(j.inUse, j.target), newRow(j.inUse, nil)
	patch := target
	if !j.added {
		patch = newRow(j.inUse, j.patch)
	}
	for _, it := range j.target {
		if !j.ofScalars() && !node.IsNull(it.node) && !node.IsMap(it.node) {
			return nil, j.misfit(it)
		}
	}

	for _, values := range identities {
		merged, err := j.mergeItems(target.find(j.inUse, values), patch.find(j.inUse, values))
		if err != nil {
			return nil, err
		}
		from := target
		if merged != nil {
			from, merged.node = result, j.withKeys(merged.node, values)
		}
		if misfit := from.sweep(j.inUse, values, merged); misfit != nil {
			return nil, j.misfit(misfit)
		}
	}
	if j.leftOf != nil && j.written != nil {
		j.leftOf[j.written] = node.WithContent(j.written, nodesOf(patch.items()))
	}
	for _, it := range target.items() {
		if misfit := j.layOver(result, it); misfit != nil {
			return nil, j.misfit(misfit)
		}
	}
	return result.items(), nil
}

// layOver puts an item of the target into the result. With one key it takes the
// place of its like, and with several it goes last.
func (j *join) layOver(result *row, it *item) (misfit *item) {
	// The values close up where a key is missing, and so meet the wrong keys.
	values := make([]string, 0, len(j.inUse))
	for _, key := range j.inUse {
		if value := keyOf(it.node, key); value != nil {
			values = append(values, value.Value)
		} else {
			result.push(it)
		}
	}
	if len(j.inUse) > 1 {
		result.sweep(j.inUse, values, nil)
	}
	return result.sweep(j.inUse, values, it)
}

// mergeItems merges two items, of which either may be nil. It returns the one
// that holds the result, or nil if that is blank.
func (j *join) mergeItems(target, patch *item) (*item, error) {
	if target == nil && patch == nil {
		return nil, nil
	}
	p, holder := pair{added: target == patch}, target
	if target != nil {
		p.target = target.node
	}
	if patch != nil {
		p.patch = patch.node
		if node.IsNull(p.target) || directiveOf(p.patch).verb == replace || node.IsScalar(p.patch) {
			holder = patch
		}
	}
	mergePair := j.mergePair
	if holder.walked {
		mergePair = j.mergeAgain
	}
	merged, err := mergePair(p)
	if err != nil {
		return nil, err
	}
	if patch != nil {
		if patch.node = j.spent(p, merged); holder != patch {
			patch.into = target
		}
	}
	if merged != nil {
		holder.node, holder.walked = merged, true
	}
	if isBlank(merged) {
		return nil, nil
	}
	return holder, nil
}

func (j *join) mergePair(p pair) (*yaml.Node, error) {
	if merged, ok := j.done[p]; ok {
		return merged, nil
	}
	j.path = append(j.path, step{item: cmp.Or(p.patch, p.target), keys: j.namingKeys()})
	defer j.leave()
	merged, err := j.value(p, j.itemType)
	if j.done != nil && err == nil {
		j.done[p] = merged
	}
	return merged, err
}

func (j *join) namingKeys() []string {
	if j.ofScalars() {
		return nil
	}
	return j.keys
}

// withKeys writes an item's identity back into it. A scalar loses its tag by that.
func (j *join) withKeys(n *yaml.Node, values []string) *yaml.Node {
	for i, key := range j.inUse {
		switch {
		case values[i] == "":
		case key == "" && n.Tag != "":
			n = withStyle(node.Scalar(source.Of(n), "", n.Value), n.Style)
		case keyOf(n, key) == nil:
			value := node.Scalar(source.Of(n), "", values[i])
			if scalar.NeedsQuotesIn11(values[i]) {
				value.Style = yaml.DoubleQuotedStyle
			}
			n = node.With(n, key, value)
		}
	}
	return n
}

func (j *join) misfit(it *item) error {
	if j.ofScalars() {
		return j.errorAt(it.source, it.inPatch, "expected a string or number as an item of %s, found %s", j.path, node.Describe(it.source))
	}
	return j.errorAt(it.source, it.inPatch, "expected a map with the key %s as an item of %s, found %s", j.keys[0], j.path, node.Describe(it.source))
}
