package transformers

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/link"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Labels sets labels in the maps that specs lead to.
func Labels(pairs settings.Pairs, specs []settings.FieldSpec) Transformer {
	return setPairs("labels", pairs, specs)
}

// Annotations sets annotations in the maps that specs lead to.
func Annotations(pairs settings.Pairs, specs []settings.FieldSpec) Transformer {
	return setPairs("annotations", pairs, specs)
}

func setPairs(action string, pairs settings.Pairs, specs []settings.FieldSpec) Transformer {
	return func(m *resmap.ResMap) error {
		if len(pairs) == 0 {
			return nil
		}
		setter := newPairSetter(pairs)
		edit := fieldspec.Edit{Field: setter.set, Create: yaml.MappingNode, At: pairs[0].Key.At, Report: m.Report}
		return editEach(m, resource.Step{Action: action, At: edit.At}, func(r *resource.Resource) (*resource.Resource, error) {
			setter.reset()
			root, err := edit.ApplyAll(treeForSpecs(r, kindsOf(r.Id()), specs...), kindsOf(r.Id()), specs)
			if err != nil {
				return nil, err
			}
			root, links := setter.finish(root)
			return r.Overwritten(root, m.Report).Linked(links...), nil
		})
	}
}

// A pairSetter sets pairs in the maps of one object at a time. It puts the same
// nodes in every map that lacks their keys, which makes the values links.
type pairSetter []pairToSet

type pairToSet struct {
	key, value *yaml.Node
	// added counts the maps of the current object that got value.
	added int
	// style is the one that those end with. kustomize's node takes on the style of
	// each value that it overwrites, and a later merge patch inherits it.
	style yaml.Style
}

func newPairSetter(pairs settings.Pairs) pairSetter {
	s := make(pairSetter, len(pairs))
	for i, pair := range pairs {
		value := node.String(pair.Value.At, pair.Value.Value)
		if scalar.NeedsQuotesIn11(value.Value) {
			value.Style = yaml.DoubleQuotedStyle
		}
		s[i] = pairToSet{key: node.PlainKey(pair.Key.At, pair.Key.Value), value: value}
	}
	return s
}

func (s pairSetter) reset() {
	for i := range s {
		s[i].added, s[i].style = 0, 0
	}
}

func (s pairSetter) set(field *yaml.Node) (*yaml.Node, error) {
	// A null stays one. But as in kustomize it holds the pairs, which show if a later spec creates the map.
	if !node.IsMap(field) && !node.IsNull(field) {
		return nil, diag.Errorf(source.Of(field), "expected a map, found %s", node.Describe(field))
	}
	content := append(make([]*yaml.Node, 0, len(field.Content)+2*len(s)), field.Content...)
	for i := range s {
		p := &s[i]
		p.style = cmp.Or(p.style, p.value.Style)
		switch at := node.Index(field, p.key.Value); {
		case at < 0:
			content = append(content, p.key, p.value)
			p.added++
		case content[at] != p.value:
			content[at] = node.Overwritten(content[at], source.Of(p.value), p.value.Tag, p.value.Value)
			p.style = content[at].Style
		}
	}
	return node.WithContent(field, slices.Clip(content)), nil
}

// finish gives the added values their style, and returns those that stand in several fields.
func (s pairSetter) finish(root *yaml.Node) (_ *yaml.Node, links []*yaml.Node) {
	for _, p := range s {
		value := p.value
		if p.added > 0 && p.style != value.Style {
			restyled := *value
			restyled.Style = p.style
			value = &restyled
			root = link.Rewrite(root, p.key.Value, func(n *yaml.Node) *yaml.Node {
				if n == p.value {
					return value
				}
				return n
			})
		}
		if p.added > 1 {
			links = append(links, value)
		}
	}
	return root, links
}
