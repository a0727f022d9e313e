package fieldpath

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/pattern"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Match edits every field that a replacement's target path reaches. Unlike in
// Get, * is every item of a list, and a selector's value is a regular
// expression that may match anywhere.
type Match struct {
	// Edit returns what takes the place of a field.
	Edit func(field *yaml.Node) (*yaml.Node, error)
	// Create is the kind of a field that is made if missing. Zero makes none.
	Create yaml.Kind
	// At is the position of the path, and of the nodes that are made.
	At     source.Pos
	Report *diag.Reporter
	// Finder may be nil.
	Finder *Finder

	// Count is how many fields have matched.
	Count int
}

// Apply returns n with the fields that p reaches edited.
func (m *Match) Apply(n *yaml.Node, p Path) (*yaml.Node, error) {
	if len(p) == 0 {
		m.Count++
		return m.Edit(n)
	}
	if m.Create != 0 {
		if len(p) > yamlread.MaxDepth {
			return nil, growth.TooDeep()
		}
		// A step may make a key and its value, and copy the map.
		if err := m.Report.Accrue(m.At, 3*budget.PerNode); err != nil {
			return nil, err
		}
	}
	index, isIndex := Index(p[0])
	isIndex = isIndex && index >= 0
	inList := isIndex || p[0] == "*" || isSelector(p[0])
	switch {
	case node.IsNull(n):
		return m.underNull(n, p, inList)
	case inList && !node.IsList(n):
		return nil, mismatch(p[0], "a list", n)
	case isIndex:
		return m.item(n, p, index)
	case p[0] == "*":
		return node.Rewrite(n, func(_, item *yaml.Node) (*yaml.Node, error) { return m.Apply(item, p[1:]) })
	case inList:
		return m.selected(n, p)
	case !node.IsMap(n) || p[0] == "":
		return nil, mismatch(p[0], "a map", n)
	}
	return m.field(n, p)
}

// underNull creates as kustomize does beneath a null: with success, and no effect.
func (m *Match) underNull(null *yaml.Node, p Path, inList bool) (*yaml.Node, error) {
	if m.Create == 0 && (!inList || p[0] == "*" || isSelector(p[0])) {
		return null, nil
	}
	empty := node.Map(m.At)
	if inList {
		empty = node.List(m.At)
	}
	created, err := m.Apply(empty, p)
	if err != nil || created == empty || m.Report.Keep(diag.LostWrite, m.At, "%s lies beneath a null", p) {
		return null, err
	}
	return created, nil
}

func (m *Match) child(n *yaml.Node, i int, rest Path) (*yaml.Node, error) {
	child, err := m.Apply(n.Content[i], rest)
	if err != nil {
		return nil, err
	}
	return node.WithChild(n, i, child), nil
}

func (m *Match) item(list *yaml.Node, p Path, index int) (*yaml.Node, error) {
	if index == len(list.Content) && m.Create != 0 {
		list = withNew(list, p, m.Create, m.At)
	}
	if index >= len(list.Content) {
		return nil, fmt.Errorf("index %d is past the end of a list of %d", index, len(list.Content))
	}
	return m.child(list, index, p[1:])
}

func (m *Match) field(n *yaml.Node, p Path) (*yaml.Node, error) {
	i := m.Finder.Index(n, p[0])
	switch {
	case i < 0 && m.Create == 0:
		return n, nil
	case i < 0:
		if spaced := withDotBeforeBracket(p[0]); spaced != "" {
			m.Report.Warn(diag.IgnoredSetting, m.At, "%s picks no item, and is created as a key", p[0]).Hint("write " + spaced)
		}
		n = withNew(n, p, m.Create, m.At)
		return m.child(n, len(n.Content)-1, p[1:])
	case len(p) == 1 || !node.IsScalar(n.Content[i]) || node.IsNull(n.Content[i]) && n.Content[i].Value != "":
		return m.child(n, i, p[1:])
	}
	// kustomize looks inside the string here, but throws its edit away.
	edited, err := m.Inside(n.Content[i], p[1:])
	if err != nil || edited == n.Content[i] || m.Report.Keep(diag.LostWrite, m.At, "%s lies in a string that a pattern leads to", p[1:]) {
		return n, err
	}
	return node.WithChild(n, i, edited), nil
}

func (m *Match) selected(list *yaml.Node, p Path) (*yaml.Node, error) {
	key, expression, err := parseSelector(p[0])
	if err != nil {
		return nil, err
	}
	matches, err := pattern.Part(expression)
	if err != nil {
		return nil, err
	}
	rest := p[1:]
	if key == "" {
		rest = nil
	}
	before := m.Count
	candidates := m.Finder.candidates(list, key, pattern.Literals(expression))
	hasExact := slices.ContainsFunc(candidates, func(i int) bool {
		return key == "" && list.Content[i].Value == expression || node.Text(list.Content[i], key) == expression
	})
	edited, err := rewriteAt(list, candidates, func(item *yaml.Node) (*yaml.Node, error) {
		value := selectedValue(item, key)
		if value == nil {
			return item, nil
		}
		bare := matches(asWritten(value))
		if !m.matchesWithComments(p[0], value, bare, matches) {
			return item, nil
		}
		if bare {
			m.warnIfPartial(p[0], key, expression, value, hasExact)
		}
		return m.Apply(item, rest)
	})
	if err != nil || m.Count > before || m.Create == 0 {
		return edited, err
	}
	if matches(asWritten(node.Scalar(m.At, "", expression))) {
		edited = withNew(edited, p, m.Create, m.At)
		edited, err = m.child(edited, len(edited.Content)-1, rest)
		if err != nil || m.Count > before {
			return edited, err
		}
	}
	return nil, diag.Errorf(m.At, "cannot create an item from the pattern %s", p[0]).Hint("with create, give the plain value")
}

// rewriteAt is node.Rewrite for some items of a list.
func rewriteAt(list *yaml.Node, indexes []int, edit func(item *yaml.Node) (*yaml.Node, error)) (*yaml.Node, error) {
	edited := list
	for _, i := range indexes {
		switch item, err := edit(list.Content[i]); {
		case err != nil:
			return nil, err
		case edited == list:
			edited = node.WithChild(list, i, item)
		default:
			edited.Content[i] = item // Nobody else has this copy yet.
		}
	}
	return edited, nil
}

// matchesWithComments tries a selector on a value and its comments, as kustomize
// does. bare is the answer without them.
func (m *Match) matchesWithComments(segment string, value *yaml.Node, bare bool, matches func(string) bool) bool {
	if m.Report.Corrected || !hasComments(value) {
		return bare
	}
	if text, err := encode(value); err != nil || matches(text) == bare {
		return bare
	}
	code, outcome := diag.PartialMatch, "also matches a comment"
	if bare {
		code, outcome = diag.LostWrite, "misses an item, because it is tried on the comment there too"
	}
	m.Report.Warn(code, m.At, "%s %s", segment, outcome).Also(source.Of(value), "that item is here").
		Hint("move the comment away from the value, or build with --corrected")
	return !bare
}

func hasComments(n *yaml.Node) bool {
	return n.LineComment != "" || n.HeadComment != "" || n.FootComment != ""
}

func (m *Match) warnIfPartial(segment, key, expression string, value *yaml.Node, hasExact bool) {
	if rest, ok := pattern.CutName(value.Value, expression); ok && rest == "" || !pattern.IsName(expression) || expression == "" {
		return
	}
	// A flag or an image is usually meant to be found by a part of it, unless another item is just that part.
	if key == "name" {
		m.Report.Warn(diag.PartialMatch, m.At, "%s also matches %s", segment, secret.Shown(value)).
			Also(source.Of(value), "that item is here")
	} else if hasExact || key != "" && key != "image" {
		m.Report.Warn(diag.PartialMatch, m.At, "%s also matches a longer value", segment).Also(source.Of(value), "that item is here")
	}
}

// asWritten returns the text that a selector is matched against, quotes and all,
// but without comments.
func asWritten(n *yaml.Node) string {
	const ordinary = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-"
	isOrdinary := node.IsScalar(n) && n.Style == 0 && strings.Trim(n.Value, ordinary) == "" && !strings.HasPrefix(n.Value, "-")
	if isOrdinary && n.Tag == scalar.PlainTag(n.Value) {
		return n.Value
	}
	bare := *n
	bare.HeadComment, bare.LineComment, bare.FootComment = "", "", ""
	text, err := encode(&bare)
	if err != nil {
		return n.Value
	}
	return text
}

func encode(n *yaml.Node) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err := errors.Join(encoder.Encode(n), encoder.Close())
	return strings.TrimSpace(text.String()), err
}
