package merge

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// atomicList handles a list that the schema does not merge: the patch replaces
// it whole, and nothing inside is looked at, directives included.
func (m *merger) atomicList(p pair, t schema.Type) (*yaml.Node, error) {
	if p.patch == nil {
		return p.target, nil
	}
	var old []*yaml.Node
	if !p.added {
		old = node.Items(p.target)
	}
	if hidden, kind := t.Hidden(); hidden.Merges() && len(old) > 0 && !equal(p.target, p.patch) {
		if m.rep.Corrected {
			return m.list(p, hidden)
		}
		m.rep.Warn(diag.SchemaReplaced, source.Of(p.patch), "%s of this %s is replaced, not merged", m.path, kind).
			Also(m.schemaFile, "this schema takes the place of the built-in one")
	} else {
		m.checkReplacedContainers(old, p.patch)
	}
	if !m.honoursDirectives(p.patch, "no merge key is known for that list, so the patch replaces it whole") {
		return p.patch, nil
	}
	return honourInList(old, p.patch), nil
}

// honoursDirectives asks about the directives in a part of the patch that is
// copied unread. It reports whether there are any to honour.
func (m *merger) honoursDirectives(n *yaml.Node, why string) bool {
	if holdsPatch(n) {
		return false
	}
	for i, child := range n.Content {
		if node.IsMap(n) && i%2 == 0 {
			if isDirectiveKey(child.Value) &&
				!m.rep.Keep(diag.LeakedDirective, source.Of(child), "%s in %s: %s", child.Value, m.path, why) {
				return true
			}
		} else if len(child.Content) > 0 && m.honoursDirectives(child, why) {
			return true
		}
	}
	return false
}

// holdsPatch reports whether n is an object of its own. Directives in it are
// data on purpose: such a list holds patches for some controller to apply.
func holdsPatch(n *yaml.Node) bool {
	return node.Get(n, "kind") != nil && node.Get(n, "metadata") != nil
}

// honourInList returns what a list without merge keys plainly means. A marker
// speaks of the whole list, and items to delete name old items by their fields.
// Old items stay if the patch asks to merge, or does nothing but delete.
func honourInList(old []*yaml.Node, patch *yaml.Node) *yaml.Node {
	var content, deleted []*yaml.Node
	var whole verb
	for _, item := range patch.Content {
		switch v := directiveOf(item).verb; {
		case holdsPatch(item):
			content = append(content, item)
		case isMarker(item):
			whole = v
		case v == remove:
			deleted = append(deleted, node.Without(item, patchKey))
		default:
			item = honour(item)
			if item != nil {
				content = append(content, item)
			}
		}
	}
	if whole == remove {
		return nil
	}
	if whole == merge || whole != replace && len(content) == 0 && len(deleted) > 0 {
		gone := newPatterns(slices.Concat(deleted, content))
		for _, item := range old {
			if i := gone.first(item); i == len(gone.all) || i >= len(deleted) && !equal(item, gone.all[i]) {
				content = append(content, item)
			}
		}
	}
	return node.WithContent(patch, content)
}

// honour returns a new value without its directives, or nil if it asks to be deleted.
func honour(n *yaml.Node) *yaml.Node {
	switch {
	case node.IsList(n):
		return honourInList(nil, n)
	case !node.IsMap(n) || holdsPatch(n):
		return n
	case directiveOf(n).verb == remove:
		return nil
	}
	var content []*yaml.Node
	for key, value := range node.Entries(n) {
		if isDirectiveKey(key.Value) {
			continue
		}
		value = honour(value)
		if value != nil {
			content = append(content, key, value)
		}
	}
	return node.WithContent(n, content)
}
