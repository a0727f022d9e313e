package merge

// In a list with several keys, an item that lacks one takes on the identity of
// another, and kustomize merges the items of that identity once for each. It
// writes to the patch as it goes, so the second merge is not like the first.

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// repeats is what a merger keeps track of for the sake of such items.
type repeats struct {
	// leftOf maps a list of the patch to what its merge has left of it. It is
	// nil until a list with a repeated identity is met.
	leftOf map[*yaml.Node]*yaml.Node
	// repeating tells that some item on the path is being merged again.
	repeating     bool
	nestedRepeats int
}

// maxNestedRepeats bounds the work that doubles with each level of lists whose
// items are merged twice.
const maxNestedRepeats = 1000

func (r *repeats) expectRepeats(identities [][]string) {
	seen := make(map[string]struct{})
	for _, values := range identities {
		seen[joined(values)] = struct{}{}
	}
	if len(seen) < len(identities) && r.leftOf == nil {
		r.leftOf = map[*yaml.Node]*yaml.Node{}
	}
}

func (j *join) mergeAgain(p pair) (*yaml.Node, error) {
	if j.repeating {
		if j.nestedRepeats++; j.nestedRepeats > maxNestedRepeats {
			return nil, j.errorAt(cmp.Or(p.patch, p.target), p.patch != nil, "too many nested lists have items that lack some of their keys, as in %s", j.path).
				Hint("give every item all of its merge keys")
		}
		return j.mergePair(p)
	}
	j.repeating = true
	defer func() { j.repeating = false }()
	return j.mergePair(p)
}

// spent returns what a merge leaves of the patch of a pair, given its result:
// the directives are gone, and what went into the result is as it is there.
func (r *repeats) spent(p pair, merged *yaml.Node) *yaml.Node {
	v := directiveOf(p.patch).verb
	switch {
	case r.leftOf[p.patch] != nil:
		return r.leftOf[p.patch]
	case v == remove:
		return node.Without(p.patch, patchKey)
	case merged == nil || r.leftOf == nil || node.IsNull(p.patch):
		return p.patch
	case !node.IsMap(p.patch) || node.IsNull(p.target) || p.added || v == replace:
		return merged
	}
	inTarget, inMerged := keyFinder{n: p.target}, keyFinder{n: merged}
	left, _ := node.Rewrite(node.Without(p.patch, patchKey), func(key, value *yaml.Node) (*yaml.Node, error) {
		return r.spent(pair{target: inTarget.value(key.Value), patch: value}, inMerged.value(key.Value)), nil
	})
	return left
}
