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
// key is known. Each is indexed by one of its scalars.
type patterns struct {
	all   []*yaml.Node
	index keyIndex
}

func newPatterns(all []*yaml.Node) patterns {
	p := patterns{all, make(keyIndex, len(all))}
	for i, pattern := range all {
		if fields := fieldsOf(pattern); len(fields) > 0 {
			rarest := slices.MinFunc(fields, func(a, b keyValue) int { return len(p.index[a]) - len(p.index[b]) })
			p.index.add(rarest, i)
		}
	}
	return p
}

// first returns the place of the first pattern that item covers, or the number of patterns.
func (p patterns) first(item *yaml.Node) int {
	first := len(p.all)
	for _, field := range fieldsOf(item) {
		places := p.index[field]
		if i := slices.IndexFunc(places, func(i int) bool { return covers(item, p.all[i]) }); i >= 0 {
			first = min(first, places[i])
		}
	}
	return first
}

// fieldsOf returns the keys and texts of the fields of n, or its own text.
func fieldsOf(n *yaml.Node) []keyValue {
	if node.IsScalar(n) {
		return []keyValue{{wholeItem, n.Value}}
	}
	var fields []keyValue
	for key, value := range node.Entries(n) {
		if !node.IsNull(value) {
			fields = append(fields, keyValue{key.Value, value.Value})
		}
	}
	return fields
}
