package explain

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/pairing"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// place returns the line behind the change from one state of a field to the
// next, or nowhere if the step only rebuilt what was there.
func (h *History) place(old *yaml.Node, now state, valueChanged bool) source.Pos {
	written := h.firstWritten(old, now.node)
	switch patch := now.step.Patch; {
	case written != nil && (patch == nil || h.indexOf(patch).holds(source.Of(written))):
		return source.Of(written)
	case written == nil && !valueChanged:
		return source.Pos{}
	case patch != nil:
		return h.indexOf(patch).place(now.path.links()).Or(now.step.At)
	}
	return now.step.At.Or(source.Of(now.node)).Or(source.Of(old))
}

// firstWritten returns the first leaf of now that was written elsewhere than its counterpart in old.
func (h *History) firstWritten(old, now *yaml.Node) *yaml.Node {
	switch {
	case now == nil || now == old:
		return nil
	case old == nil || len(now.Content) == 0:
		hasNoNewPlace := source.Of(now).Public() == source.Of(old).Public() || !source.Of(now).Known()
		isOnlyEmptied := old != nil && !node.IsScalar(now) && old.Kind == now.Kind
		if hasNoNewPlace || isOnlyEmptied {
			return nil
		}
		return now
	}
	for key, value := range node.Entries(now) {
		if leaf := h.firstWritten(h.finder.Get(old, key.Value), value); leaf != nil {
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

func (l *link) links() []*link {
	var path []*link
	for ; l != nil; l = l.parent {
		path = append(path, l)
	}
	slices.Reverse(path)
	return path
}
