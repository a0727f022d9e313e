package transformers

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
)

// maxVarName keeps the search for unexpanded vars linear.
const maxVarName = 256

// expander puts the values of vars into strings.
type expander struct {
	values map[string]*varValue
	// wantsString means that the current field takes nothing else.
	wantsString bool
	rep         *diag.Reporter

	// links are those of the current object. expandedLinks holds, by index, what each has become so far.
	links         []*yaml.Node
	expandedLinks map[int]*yaml.Node
}

func (x *expander) expandField(field *yaml.Node) (*yaml.Node, error) {
	if node.IsScalar(field) {
		return x.expandOnce(field)
	}
	return node.Rewrite(field, func(key, value *yaml.Node) (*yaml.Node, error) {
		if key == nil && !isText(value) {
			return nil, diag.Errorf(source.Of(value), "expected a string, found %s", node.Describe(value)).Hint("put it in quotes")
		}
		return x.expandOnce(value)
	})
}

// expandOnce asks before it expands a link again: $$(NAME) would then lose its protection.
func (x *expander) expandOnce(n *yaml.Node) (*yaml.Node, error) {
	i := slices.Index(x.links, n)
	if i < 0 {
		return x.expand(n)
	}
	earlier := x.expandedLinks[i]
	expanded, err := x.expand(cmp.Or(earlier, n))
	if err != nil {
		return nil, err
	}
	if earlier != nil && expanded.Value != earlier.Value &&
		!x.rep.Keep(diag.LinkedFields, source.Of(n), "it stands in several fields, and its vars are expanded once for each") {
		return earlier, nil
	}
	x.expandedLinks[i] = expanded
	return expanded, nil
}

func isText(n *yaml.Node) bool { return node.IsScalar(n) && (n.Tag == node.TagString || n.Tag == "") }

// expand returns n with $(NAME) replaced and $$ halved. Unknown names stay.
func (x *expander) expand(n *yaml.Node) (*yaml.Node, error) {
	if !isText(n) {
		return n, nil
	}
	at := source.Of(n)
	rest := n.Value
	var expanded strings.Builder
	for {
		before, after, found := strings.Cut(rest, "$")
		if !found {
			break
		}
		expanded.WriteString(before)
		var name, tail string
		closed := false
		if strings.HasPrefix(after, "(") {
			name, tail, closed = strings.Cut(after[1:], ")")
		}
		value := x.values[name]
		if value != nil {
			value.met = true
		}
		switch {
		case !closed:
			if after != "" && after[0] >= utf8.RuneSelf {
				x.rep.Warn(diag.NotPortable, source.Of(n), "with vars, it breaks a character outside ASCII that follows a $").
					Hint("write $$ for the $")
			}
			expanded.WriteByte('$')
			rest = strings.TrimPrefix(after, "$")
			continue
		case value == nil || value.tag == "":
			expanded.WriteString("$(" + name + ")")
		case n.Value == "$("+name+")":
			return x.whole(n, name), nil
		default:
			at = value.at.AsSecretAs(at)
			if err := x.rep.Accrue(source.Of(n), int64(len(value.embedded))*budget.PerByte); err != nil {
				return nil, err
			}
			expanded.WriteString(value.embedded)
		}
		rest = tail
	}
	// kustomize rewrites even a string without vars, which fixes its type and drops its style.
	if rest == n.Value && n.Tag == node.TagString && !strings.Contains(rest, "\n") {
		return n, nil
	}
	return node.String(at, expanded.String()+rest), nil
}

// whole returns what takes the place of a string that is nothing but a var.
func (x *expander) whole(n *yaml.Node, name string) *yaml.Node {
	value := x.values[name]
	if value.tag != node.TagString && x.wantsString &&
		!x.rep.Keep(diag.ChangedType, source.Of(n), "$(%s) becomes a number or boolean, in a field that takes a string", name) {
		return node.String(value.at, value.whole)
	}
	return node.Scalar(value.at, value.tag, value.whole)
}

// warnUnexpanded finds the uses of vars that were expanded nowhere.
func (x *expander) warnUnexpanded(m *resmap.ResMap) {
	var walk func(n *yaml.Node)
	walk = func(n *yaml.Node) {
		for _, child := range n.Content {
			walk(child)
		}
		for before, rest, found := strings.Cut(n.Value, "$("); found; before, rest, found = strings.Cut(rest, "$(") {
			name, _, _ := strings.Cut(rest[:min(len(rest), maxVarName)], ")")
			if value := x.values[name]; value != nil && value.tag != "" && !value.met && !strings.HasSuffix(before, "$") {
				x.rep.Warn(diag.IgnoredSetting, source.Of(n), "$(%s) is not expanded in this field", name).
					Also(value.at, "the var is declared here").
					Hint("list the field under varReference in a file of configurations, or use a replacement")
			}
		}
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(x.values)), func(v *varValue) bool { return !v.met }) {
		for _, r := range m.All() {
			if r.Id().Kind != "CustomResourceDefinition" {
				walk(r.Node())
			}
		}
	}
}
