package build

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
)

// placedLike returns a tree that a program printed, with each value that it left
// unchanged back at its position in old. Styles stay as printed, because later
// patches inherit them.
func placedLike(printed, old *yaml.Node) *yaml.Node {
	if old == nil || old.Kind != printed.Kind || node.IsScalar(old) && old.Value != printed.Value && !sameValue(old, printed) {
		return printed
	}
	content := slices.Clone(printed.Content)
	for i, child := range content {
		if node.IsList(printed) {
			content[i] = placedLike(child, counterpart(old.Content, printed.Content, i))
		} else if at := node.Index(old, printed.Content[i-i%2].Value); at >= 0 {
			content[i] = placedLike(child, old.Content[at-1+i%2])
		}
	}
	return source.Of(old).Stamp(node.WithContent(printed, content))
}

// counterpart returns the old item that printed[i] most likely was, or nil.
func counterpart(old, printed []*yaml.Node, i int) *yaml.Node {
	const searchLimit = 256 // The search is quadratic.
	item := printed[i]
	matches := func(candidate *yaml.Node) bool {
		if name := node.Text(item, "name"); name != "" {
			return node.Text(candidate, "name") == name
		}
		return sameValue(candidate, item)
	}
	if len(old) <= searchLimit && (i >= len(old) || !matches(old[i])) {
		if found := slices.IndexFunc(old, matches); found >= 0 {
			return old[found]
		}
		if len(old) != len(printed) {
			return nil
		}
	}
	if i >= len(old) {
		return nil
	}
	return old[i]
}

func sameValue(a, b *yaml.Node) bool {
	var nowhere source.Pos
	textA, errA := emit.JSON(nil, node.List(nowhere, a))
	textB, errB := emit.JSON(nil, node.List(nowhere, b))
	return errA == nil && errB == nil && bytes.Equal(textA, textB)
}
