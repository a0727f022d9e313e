// Package fieldspec says where in an object each transformer works, and takes it there.
package fieldspec

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Edit changes the fields that specs lead to.
type Edit struct {
	// Field returns what takes the place of a field, which may be null.
	Field func(field *yaml.Node) (*yaml.Node, error)
	// FieldIn, if set, is called instead of Field, and is also given the map that has the field.
	FieldIn func(parent, field *yaml.Node) (*yaml.Node, error)
	// Create is the kind of node to make where a spec says create. Zero makes none.
	Create yaml.Kind
	// At is the position of the nodes that are made.
	At source.Pos
	// Report pays for what is made. It may be nil if that is no more than was there.
	Report *diag.Reporter
}

// Apply edits every field of root that the spec's path reaches. The path is
// split on slashes, unless they follow a backslash, and fans out over lists.
func (e *Edit) Apply(root *yaml.Node, spec *settings.FieldSpec) (*yaml.Node, error) {
	w := walk{Edit: e, spec: spec}
	return w.down(root, strings.TrimPrefix(spec.Path, "/"))
}

// ApplyAll applies, in order, those of specs that pick a kind.
func (e *Edit) ApplyAll(root *yaml.Node, kind settings.Kinds, specs []settings.FieldSpec) (*yaml.Node, error) {
	for i := range specs {
		if specs[i].Has(kind) {
			var err error
			root, err = e.Apply(root, &specs[i])
			if err != nil {
				return nil, err
			}
		}
	}
	return root, nil
}

// NeedsWhole reports whether the outline of an object lacks what one of the specs for its kind may reach.
func NeedsWhole(kind settings.Kinds, specs ...settings.FieldSpec) bool {
	return slices.ContainsFunc(specs, func(spec settings.FieldSpec) bool {
		if !spec.Has(kind) {
			return false
		}
		var keys []string
		for path, more := strings.TrimPrefix(spec.Path, "/"), true; more; {
			var key string
			key, path, more = cutSegment(path)
			keys = append(keys, strings.TrimSpace(strings.TrimSuffix(key, "[]")))
		}
		return !outline.Covers(keys...)
	})
}

type walk struct {
	*Edit
	spec *settings.FieldSpec
	// depth counts the keys above.
	depth int
}

func (w walk) down(n *yaml.Node, path string) (*yaml.Node, error) {
	switch {
	case node.IsNull(n):
		return n, nil
	case node.IsList(n):
		return node.Rewrite(n, func(_, item *yaml.Node) (*yaml.Node, error) { return w.down(item, path) })
	case node.IsMap(n):
		return w.into(n, path)
	}
	return nil, diag.Errorf(source.Of(n), "expected a map or a list on the way to %s, found %s", w.spec.Path, node.Describe(n)).
		Also(w.spec.At, "that path is set here")
}

func (w walk) into(m *yaml.Node, path string) (*yaml.Node, error) {
	w.depth++
	if w.depth > yamlread.MaxDepth {
		return nil, diag.At(w.spec.At, growth.TooDeep())
	}
	key, rest, more := cutSegment(path)
	key, isList := strings.CutSuffix(key, "[]")
	if w.spec.At.Known() {
		key = strings.TrimSpace(key)
		if !isKey(key) {
			return nil, diag.Errorf(w.spec.At, "%q in path %s is not a key", key, w.spec.Path).
				Hint("a field spec takes no indexes or selectors, and reaches every item of a list by itself")
		}
	}
	field := node.Get(m, key)
	creates := w.spec.Create && w.Create != 0 && !isList
	switch {
	case field == nil && !creates:
		return m, nil
	case !node.IsNull(field):
	case isList:
		field = node.List(source.Of(field))
	case creates && field != nil && w.Create == yaml.MappingNode:
		field = node.Map(w.At, field.Content...)
	case creates && (more || w.Create == yaml.MappingNode):
		field = node.Map(w.At)
	case creates:
		field = node.Scalar(w.At, "", node.Raw(field))
	}
	var err error
	switch {
	case more:
		field, err = w.down(field, rest)
	case w.FieldIn != nil:
		field, err = w.FieldIn(m, field)
	default:
		field, err = w.Field(field)
	}
	if err == nil && w.Report != nil {
		err = w.Report.Accrue(w.At, budget.PerNode+growth.Own(field))
	}
	if err != nil {
		return nil, err
	}
	return node.WithPlainKey(m, key, field), nil
}

func cutSegment(path string) (segment, rest string, more bool) {
	for i := range len(path) {
		if path[i] == '/' && (i == 0 || path[i-1] != '\\') {
			path, rest, more = path[:i], path[i+1:], true
			break
		}
	}
	return strings.ReplaceAll(path, `\/`, "/"), rest, more
}

func isKey(segment string) bool {
	if segment == "" || segment == "-" || segment == "*" || segment[0] == '[' && segment[len(segment)-1] == ']' {
		return false
	}
	_, err := strconv.Atoi(segment)
	return err != nil
}
