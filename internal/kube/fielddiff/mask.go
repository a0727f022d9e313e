package fielddiff

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// Mask knows where an object holds copies of a Secret's values. A value that its
// trees have is hidden if it is marked there. Any other, such as a live object's, is
// hidden if it stands where a marked one does. The zero Mask knows of no copies.
type Mask struct {
	// values tells of each value of the trees whether it is marked, and fields of each
	// field whether any of its values is. Both know a field by name and by pattern.
	values map[fieldValue]bool
	fields map[string]bool
	// texts and keys hold the marked values, and the fields whose key is marked.
	texts, keys map[string]bool
	stored      Stored
}

type fieldValue struct{ field, text string }

// field is a path with no indexes, which differ between the states of an object. In
// byName an item goes by its name, if it has one, and in pattern all items are alike.
type field struct{ byName, pattern string }

func (f field) key(key string) field { return field{f.byName + "\x00" + key, f.pattern + "\x00" + key} }

func (f field) item(name string) field { return field{f.byName + "\x01" + name, f.pattern + "\x02"} }

// MaskOf returns the Mask for an object, from the trees of any of its states.
func MaskOf(roots ...*yaml.Node) Mask {
	if !slices.ContainsFunc(roots, secret.Within) {
		return Mask{}
	}
	return learnt(roots...)
}

// LiveMask returns the Mask for a manifest and its live object. That may hold a copy
// where the manifest no longer does, so the values of the live Secrets are hidden too.
func LiveMask(manifest *yaml.Node, stored Stored) Mask {
	m := learnt(manifest)
	m.stored = stored
	return m
}

func learnt(roots ...*yaml.Node) Mask {
	m := Mask{values: map[fieldValue]bool{}, fields: map[string]bool{}, texts: map[string]bool{}, keys: map[string]bool{}}
	for _, root := range roots {
		m.learn(root, field{})
	}
	return m
}

func (m Mask) learn(n *yaml.Node, at field) {
	if node.IsScalar(n) {
		for _, path := range []string{at.byName, at.pattern} {
			m.values[fieldValue{path, n.Value}] = secret.Is(n) || m.values[fieldValue{path, n.Value}]
			m.fields[path] = secret.Is(n) || m.fields[path]
		}
	}
	if secret.Is(n) {
		m.texts[n.Value] = true
	}
	for key, value := range node.Entries(n) {
		if secret.Is(key) {
			m.keys[at.key(key.Value).byName] = true
		}
		m.learn(value, at.key(key.Value))
	}
	for _, item := range node.Items(n) {
		m.learn(item, at.item(node.Text(item, "name")))
	}
}

func (m Mask) hides(scalar any, at field) bool {
	if len(m.texts)+len(m.stored.values) == 0 {
		return false
	}
	text := fmt.Sprint(scalar)
	if marked, known := m.values[fieldValue{at.byName, text}]; known {
		return marked
	}
	marked, known := m.fields[at.byName]
	if !known {
		// The trees lack this item. It may be one that was renamed.
		if marked, known := m.values[fieldValue{at.pattern, text}]; known {
			return marked
		}
		marked = m.fields[at.pattern]
	}
	// A part of a text is taken for a copy only in an object that is known to have some.
	return marked || m.texts[text] || m.stored.values[text] || len(m.texts) > 0 && m.stored.within(text)
}

// Conceal returns a copy of an object for Compare or Shown. What m knows of is
// hidden in it, and so are the values of every Secret, at whatever depth that is.
func (m Mask) Conceal(object apiobject.Map) apiobject.Map {
	return apiobject.MapAt(m.conceal(object, field{}))
}

func (m Mask) conceal(value any, at field) any {
	switch value := value.(type) {
	case apiobject.Map:
		return m.concealMap(value, at)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = m.conceal(item, at.item(nameOf(item)))
		}
		return list
	}
	if m.hides(value, at) {
		return hidden{value}
	}
	return value
}

// concealMap puts all entries with a hidden key under one.
func (m Mask) concealMap(entries apiobject.Map, at field) apiobject.Map {
	concealed := make(apiobject.Map, len(entries))
	underHiddenKeys := apiobject.Map{}
	for key, value := range entries {
		inner := at
		if m.values != nil { // Most objects have no copies, and need no paths.
			inner = at.key(key)
		}
		if m.keys[inner.byName] {
			underHiddenKeys[key] = value
		} else {
			concealed[key] = m.conceal(value, inner)
		}
	}
	if entries["kind"] == secret.Kind {
		hideValues(concealed)
	}
	if len(underHiddenKeys) > 0 {
		concealed[Placeholder] = hidden{underHiddenKeys}
	}
	return concealed
}

func nameOf(item any) string {
	switch name := apiobject.Get(item, "name").(type) {
	case nil, apiobject.Map, []any:
		return ""
	default:
		return fmt.Sprint(name)
	}
}
