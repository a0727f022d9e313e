package merge

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/node"
)

func (m *merger) list(p pair, t schema.Type) (*yaml.Node, error) {
	if err := t.Err(); err != nil {
		return nil, diag.Also(err, m.patchAt, "this patch needs the schema of "+m.path.String())
	}
	if !t.Merges() {
		return m.atomicList(p, t)
	}
	if p.patch == nil {
		if hasDistinctKeys(p.target.Content, t.Keys()) {
			return m.untouchedList(p.target, t)
		}
		return m.keyedList(p, t, nil)
	}

	isAbsent := p.target == nil
	written := p.patch
	patch, whole, err := m.takeMarker(p, len(t.Keys()) > 0)
	m.patchEdits.recordList(written, patch)
	if whole == remove || err != nil {
		return nil, err
	}
	p.patch = patch
	if node.IsNull(p.target) || p.added || whole == replace {
		p = added(patch)
	} else {
		p.target = withComments(p.target, patch)
	}
	if p.added && len(patch.Content) == 0 {
		m.patchEdits.forgetList(written)
		return patch, nil
	}
	merged, err := m.keyedList(p, t, written)
	if isAbsent && err == nil {
		merged = withStyle(merged, 0)
	}
	return merged, err
}

// takeMarker finds the item that says what to do with a whole list, and returns
// the patch without it. kustomize sees a marker only if the target has the list
// and no earlier item has a directive.
func (m *merger) takeMarker(p pair, keyed bool) (patch *yaml.Node, whole verb, err error) {
	patch = p.patch
	first := slices.IndexFunc(patch.Content, func(item *yaml.Node) bool { return node.Index(item, patchKey) >= 0 })
	if first < 0 {
		return patch, "", nil
	}
	if !node.IsNull(p.target) && isMarker(patch.Content[first]) {
		d := directiveOf(patch.Content[first])
		if d.verb == unknown {
			return nil, "", m.unknownDirective(d)
		}
		whole = d.verb
		patch = withoutItems(patch, func(item *yaml.Node) bool { return m.goesWithMarker(item, whole) })
	}
	if !keyed || whole == remove {
		return patch, whole, nil
	}
	content := make([]*yaml.Node, 0, len(patch.Content))
	for _, item := range patch.Content {
		if !isMarker(item) || m.keepsMarker(p, directiveOf(item)) {
			content = append(content, item)
		} else if v := directiveOf(item).verb; whole == "" || v == replace {
			whole = v
		}
	}
	return node.WithContent(patch, content), whole, nil
}

// goesWithMarker reports whether an item is taken out along with the marker of its list.
func (m *merger) goesWithMarker(item *yaml.Node, whole verb) bool {
	d := directiveOf(item)
	if d.verb != whole || whole == remove || isMarker(item) {
		return d.verb == whole || isBlank(item)
	}
	return m.rep.Keep(diag.DroppedItem, d.at, "an item of %s has the same $patch: %s as the whole list", m.path, whole)
}

// keepsMarker asks about a marker that kustomize takes for an item without a key.
func (m *merger) keepsMarker(p pair, d directive) bool {
	if node.IsNull(p.target) {
		return m.rep.Keep(diag.LeakedDirective, d.at,
			"the patched object has no %s, so $patch is taken for an item and any other items are lost", m.path)
	}
	return m.rep.Keep(diag.IgnoredDirective, d.at,
		"$patch for the whole of %s follows another directive, so it is taken for an item and other items may be lost", m.path)
}

// hasDistinctKeys reports whether a list is sure to keep its items and their
// order if no patch speaks of it. Nearly every list is.
func hasDistinctKeys(items []*yaml.Node, keys []string) bool {
	if len(keys) == 0 || len(keys) > 2 {
		return len(items) == 0
	}
	// A small map stays on the stack.
	seen := make(map[string]struct{})
	for i, item := range items {
		key := node.Text(item, keys[0])
		seen[key] = struct{}{}
		if key == "" || len(seen) <= i {
			return false
		}
	}
	return true
}

func (m *merger) untouchedList(list *yaml.Node, t schema.Type) (*yaml.Node, error) {
	if len(list.Content) == 0 {
		return list, nil
	}
	itemType := t.Item()
	return node.Rewrite(withoutComments(list), func(_, item *yaml.Node) (*yaml.Node, error) {
		m.path = append(m.path, step{item: item, keys: t.Keys()})
		defer m.leave()
		return m.value(pair{target: item}, itemType)
	})
}

// keyedList merges a list by the keys of its items, or by their text if it has no keys.
func (m *merger) keyedList(p pair, t schema.Type, writtenPatch *yaml.Node) (*yaml.Node, error) {
	if len(p.target.Content) == 0 && len(node.Items(p.patch)) == 0 {
		return p.target, nil
	}
	l := newListMerge(m, p, t)
	result, err := l.asKustomize(writtenPatch)
	if err == nil && l.needsCorrection(result) {
		result, err = l.asMeant()
	}
	if err != nil {
		return nil, err
	}
	l.advise(result)

	content := make([]*yaml.Node, 0, len(result))
	for _, it := range result {
		n := it.current
		if it.inPatch && !it.merged && m.honoursDirectives(n, "this item is copied as it is") {
			n = honour(n)
			if isBlank(n) {
				continue
			}
		}
		content = append(content, n)
	}
	list := withoutComments(p.target)
	if slices.Equal(content, list.Content) {
		return list, nil
	}
	return node.WithContent(list, content), nil
}
