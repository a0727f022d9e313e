// Package merge applies strategic merge patches in kustomize's dialect.
//
// The result equals that of kyaml's merge2 in values, tags, styles and order,
// quirks included. Each quirk that loses or changes data is reported, and
// put right if the Reporter asks for that.
//
// Neither input is written. The result shares every subtree that the merge
// leaves as it was, and each node keeps the position where it was written.
package merge

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/link"
	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Apply returns target with patch merged in, or nil if the patch deletes it.
// Both are maps. A nil schema is the built-in one.
func Apply(target, patch *yaml.Node, s *schema.Schema, rep *diag.Reporter) (*yaml.Node, error) {
	merged, _, err := ApplyLinked(target, patch, nil, s, rep)
	return merged, err
}

// ApplyLinked is Apply for a target that has links. It also returns what the
// merge wrote to them, which is yet to be spread.
func ApplyLinked(target, patch *yaml.Node, links link.Set, s *schema.Schema, rep *diag.Reporter) (*yaml.Node, link.Changes, error) {
	m := &merger{rep: rep, schemaFile: s.Pos(), patchAt: source.Of(patch), path: make(path, 0, 12), linked: linkLog{links: links}}
	merged, err := m.value(pair{target: target, patch: patch}, s.Root())
	if merged == nil || err != nil {
		return nil, nil, err
	}
	d := directiveOf(patch)
	if d.verb == replace && m.rep.Keep(diag.IgnoredDirective, d.at, "$patch: replace on a whole object leaves it as it was") {
		return target, nil, nil
	}
	return merged, m.linked.changes(), nil
}

// A merger is the state of one Apply.
type merger struct {
	rep        *diag.Reporter
	schemaFile source.Pos
	patchAt    source.Pos
	path       path
	linked     linkLog
	// These serve the items that kustomize merges twice.
	patchEdits   patchEdits
	secondMerges secondMerges
}

// A pair is what the two trees hold in one place. Either may be nil.
//
// The whole target is walked, with or without a patch beside it. So is whatever
// the patch adds: it is merged with itself, which carries out its directives and drops its nulls.
type pair struct {
	target, patch *yaml.Node
	// added means that target and patch are the same part of the patch.
	added bool
}

func added(n *yaml.Node) pair { return pair{n, n, true} }

// value merges a pair. It returns nil if nothing is left in its place.
func (m *merger) value(p pair, t schema.Type) (*yaml.Node, error) {
	switch {
	case p.patch == nil && node.IsNull(p.target):
		// A null that is spelled out stays, and a bare "key:" goes.
		if p.target == nil || p.target.Value == "" {
			return nil, nil
		}
		// It is made anew, without any keys that an earlier step put on it.
		if len(p.target.Content) > 0 {
			p.target = node.WithContent(p.target, nil)
		}
		return withoutComments(p.target), nil
	case p.patch != nil && node.IsNull(p.patch):
		return nil, nil
	case p.patch != nil && !node.IsNull(p.target) && p.patch.Kind != p.target.Kind:
		return nil, m.mismatch(p)
	}
	switch n := cmp.Or(p.patch, p.target); n.Kind {
	case yaml.MappingNode:
		return m.mapping(p, commented(t, p.nonNull()...).Object(p.target, p.patch))
	case yaml.SequenceNode:
		return m.list(p, commented(t, p.nonNull()...))
	default:
		return n, nil
	}
}

func (p pair) nonNull() []*yaml.Node {
	if node.IsNull(p.target) {
		p.target = nil
	}
	return []*yaml.Node{p.target, p.patch}
}

// commented returns the type that the first schema comment among nodes declares, or t.
func commented(t schema.Type, nodes ...*yaml.Node) schema.Type {
	for _, n := range nodes {
		if declared, ok := t.Commented(n); ok {
			return declared
		}
	}
	return t
}

func (m *merger) mapping(p pair, t schema.Type) (*yaml.Node, error) {
	if p.patch == nil {
		return m.fields(p, t)
	}
	d := directiveOf(p.patch)
	isNew := node.IsNull(p.target)
	switch {
	case d.verb == remove:
		return nil, nil
	case d.verb == unknown && !isNew:
		return nil, m.unknownDirective(d)
	case d.verb == merge || d.verb == replace:
		p.patch = node.Without(p.patch, patchKey)
	}
	var rules []rule
	p.patch, rules = m.takeRules(p.patch)
	if isNew || p.added || d.verb == replace {
		p = added(p.patch)
	} else {
		p.target = withComments(p.target, p.patch)
	}
	merged, err := m.fields(p, t)
	if err != nil {
		return nil, err
	}
	for _, r := range rules {
		merged = r.apply(merged)
	}
	return merged, nil
}

// An entry is a field of either map of a pair, or of both.
type entry struct {
	pair
	targetKey, patchKey *yaml.Node
}

// fields merges two maps. Of fields with the same key, only the first takes part.
func (m *merger) fields(p pair, t schema.Type) (*yaml.Node, error) {
	inTarget, inPatch := keyFinder{n: p.target}, keyFinder{n: p.patch}
	old := p.target.Content
	var content []*yaml.Node // nil until something changes
	for i := 0; i+1 < len(old); i += 2 {
		e := entry{pair: pair{target: old[i+1]}, targetKey: old[i]}
		if p.added {
			e.pair = added(e.target)
		} else if j := inPatch.find(e.targetKey.Value); j >= 0 {
			e.patchKey, e.patch = p.patch.Content[j], p.patch.Content[j+1]
		}
		merged, err := m.field(e, t)
		if (merged != e.target || err != nil) && inTarget.find(e.targetKey.Value) != i {
			merged = e.target
			err = nil
		}
		if err != nil {
			return nil, err
		}
		if content == nil && merged != e.target {
			content = append(make([]*yaml.Node, 0, len(old)), old[:i]...)
		}
		if content != nil && merged != nil {
			content = append(content, e.targetKey, merged)
		}
	}
	result := p.target
	if content != nil {
		result = node.WithContent(result, content)
	}
	if p.patch == nil || p.added {
		return result, nil
	}
	more, err := m.newFields(&inTarget, &inPatch, t)
	if len(more) > 0 {
		result = node.WithContent(result, slices.Concat(result.Content, more))
	}
	return result, err
}

// newFields returns the keys and values that only the patch has, sorted by key.
func (m *merger) newFields(inTarget, inPatch *keyFinder, t schema.Type) ([]*yaml.Node, error) {
	var entries []entry
	for i, content := 0, inPatch.n.Content; i+1 < len(content); i += 2 {
		if key := content[i]; inTarget.find(key.Value) < 0 && inPatch.find(key.Value) == i {
			entries = append(entries, entry{pair: pair{patch: content[i+1]}, patchKey: key})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.patchKey.Value, b.patchKey.Value) })
	var content []*yaml.Node
	for _, e := range entries {
		merged, err := m.field(e, t)
		if err != nil {
			return nil, err
		}
		if merged != nil {
			content = append(content, withoutComments(e.patchKey), merged)
		}
	}
	return content, nil
}

// field merges one field of two maps of type parent.
func (m *merger) field(e entry, parent schema.Type) (*yaml.Node, error) {
	key := cmp.Or(e.patchKey, e.targetKey)
	if key.Value == "" {
		return nil, m.errorAt(key, e.patch != nil, "%s has an empty key, which no merge accepts", m.path)
	}
	m.path = append(m.path, step{field: key.Value})
	defer m.leave()

	// Most fields are scalars, whose type is needed only for a warning.
	t := parent
	if !node.IsScalar(cmp.Or(e.patch, e.target)) {
		t = commented(parent.Field(key.Value), e.target, e.targetKey, e.patch, e.patchKey)
	}
	merged, err := m.value(e.pair, t)
	if merged == nil || err != nil {
		return nil, err
	}
	return m.linked.note(m.path, e.pair, m.styled(merged, e.pair, parent)), nil
}

func (m *merger) leave() { m.path = m.path[:len(m.path)-1] }
