package explain

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/pairing"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// place returns the line behind the change from one state of a field to the
// next, or nowhere if the step only rebuilt what was there.
func (h *History) place(old *yaml.Node, now state, valueChanged bool) source.Pos {
	written := h.firstWritten(old, now.node)
	switch patch := now.step.Patch; {
	case written != nil && (patch == nil || holds(patch, source.Of(written))):
		return source.Of(written)
	case written == nil && !valueChanged:
		return source.Pos{}
	case patch != nil:
		return placeInPatch(patch, now.path.links()).Or(now.step.At)
	}
	return now.step.At.Or(source.Of(now.node)).Or(source.Of(old))
}

// firstWritten returns the first leaf of now that was written elsewhere than its like in old.
func (h *History) firstWritten(old, now *yaml.Node) *yaml.Node {
	switch {
	case now == nil || now == old:
		return nil
	case old == nil || len(now.Content) == 0:
		if source.Of(now).Public() == source.Of(old).Public() || !source.Of(now).Known() || old != nil && !node.IsScalar(now) && old.Kind == now.Kind {
			return nil
		}
		return now
	}
	for key, value := range node.Entries(now) {
		if leaf := h.firstWritten(node.Get(old, key.Value), value); leaf != nil {
			return leaf
		}
	}
	for i, item := range node.Items(now) {
		var was *yaml.Node
		if at := h.paired(old, now).OldOf[i]; at != pairing.None {
			was = old.Content[at]
		}
		if leaf := h.firstWritten(was, item); leaf != nil {
			return leaf
		}
	}
	return nil
}

func holds(n *yaml.Node, at source.Pos) bool {
	return source.Of(n) == at.Public() || slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return holds(child, at) })
}

func (l *link) links() []*link {
	var path []*link
	for ; l != nil; l = l.parent {
		path = append(path, l)
	}
	slices.Reverse(path)
	return path
}

// placeInPatch finds the line of a patch that removed or moved a field: such a
// line leaves no node of its own in the object.
func placeInPatch(patch *yaml.Node, path []*link) source.Pos {
	if node.IsList(patch) {
		return operationOn(patch, path)
	}
	for _, step := range path {
		next := node.Get(patch, step.key)
		if step.item != nil {
			if i := slices.IndexFunc(node.Items(patch), func(item *yaml.Node) bool { return names(item, step.item) }); i >= 0 {
				next = patch.Content[i]
			}
		}
		if next == nil {
			break
		}
		patch = next
	}
	return source.Of(node.Get(patch, "$patch")).Or(source.Of(patch))
}

// names reports whether an item of a patch has the first key of its own in common with an item of an object.
func names(patchItem, item *yaml.Node) bool {
	for key, value := range node.Entries(patchItem) {
		if key.Value != "$patch" {
			return node.IsScalar(value) && node.Text(item, key.Value) == value.Value
		}
	}
	return false
}

// operationOn returns the last operation on a field, on what holds it or on what it holds.
func operationOn(operations *yaml.Node, path []*link) source.Pos {
	var keys []string
	for _, step := range path {
		keys = append(keys, step.key)
	}
	pointer := yamlpath.Of(keys...).Pointer() + "/"
	touches := func(other string) bool {
		return other != "" && (strings.HasPrefix(pointer, other+"/") || strings.HasPrefix(other+"/", pointer))
	}
	for _, operation := range slices.Backward(operations.Content) {
		op := node.Text(operation, "op")
		if op != "test" && touches(strings.TrimSuffix(node.Text(operation, "path"), "/-")) || op == "move" && touches(node.Text(operation, "from")) {
			return source.Of(operation)
		}
	}
	return source.Pos{}
}
