package merge

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// equal reports whether two trees hold the same text, in whatever order of keys.
func equal(a, b *yaml.Node) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.Kind != b.Kind || len(a.Content) != len(b.Content):
		return false
	case node.IsMap(a):
		return everyField(b, a, equal)
	}
	return a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, equal)
}

// covers reports whether n says all that part says, so that patching it with
// part would change nothing.
func covers(n, part *yaml.Node) bool {
	switch {
	case node.IsNull(part):
		return node.IsNull(n)
	case node.IsMap(n) && node.IsMap(part):
		return everyField(part, n, covers)
	}
	return equal(n, part)
}

// everyField tests each value of the map of, with what the map in has under the same key.
func everyField(of, in *yaml.Node, test func(found, value *yaml.Node) bool) bool {
	keys := keyFinder{n: in}
	for key, value := range node.Entries(of) {
		if !test(keys.value(key.Value), value) {
			return false
		}
	}
	return true
}

// patterns finds which of several partial items an item covers, where no merge
// key is known. Each is filed under one of its scalars.
type patterns struct {
	all   []*yaml.Node
	filed map[[2]string][]int
}

func newPatterns(all []*yaml.Node) patterns {
	p := patterns{all, make(map[[2]string][]int, len(all))}
	for i, pattern := range all {
		if labels := labelsOf(pattern); len(labels) > 0 {
			rarest := slices.MinFunc(labels, func(a, b [2]string) int { return len(p.filed[a]) - len(p.filed[b]) })
			p.filed[rarest] = append(p.filed[rarest], i)
		}
	}
	return p
}

// first returns the place of the first pattern that item covers, or the number of patterns.
func (p patterns) first(item *yaml.Node) int {
	first := len(p.all)
	for _, label := range labelsOf(item) {
		filed := p.filed[label]
		if i := slices.IndexFunc(filed, func(i int) bool { return covers(item, p.all[i]) }); i >= 0 {
			first = min(first, filed[i])
		}
	}
	return first
}

// labelsOf returns the keys and texts of the fields of n, or its own text.
func labelsOf(n *yaml.Node) [][2]string {
	if node.IsScalar(n) {
		return [][2]string{{"", n.Value}}
	}
	var labels [][2]string
	for key, value := range node.Entries(n) {
		if !node.IsNull(value) {
			labels = append(labels, [2]string{key.Value, value.Value})
		}
	}
	return labels
}
