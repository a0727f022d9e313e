package transformers

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldspec"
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
		edit := fieldspec.Edit{Field: setter.set, Create: yaml.MappingNode, At: pairs[0].Key.At}
		return editEach(m, resource.Step{Action: action, At: edit.At}, func(r *resource.Resource) (*resource.Resource, error) {
			clear(setter.added)
			root, err := edit.ApplyAll(r.Node(), kindsOf(r.Id()), specs)
			if err != nil {
				return nil, err
			}
			r = r.Overwritten(root, m.Report)
			if links := setter.links(); links != nil {
				r = r.Linked(links...)
			}
			return r, nil
		})
	}
}

// A pairSetter puts the same nodes in every map that lacks their keys.
type pairSetter struct {
	content []*yaml.Node
	// added counts, for each pair, the maps of the current object that got it.
	added []int
}

func newPairSetter(pairs settings.Pairs) *pairSetter {
	s := &pairSetter{added: make([]int, len(pairs))}
	for _, pair := range pairs {
		value := node.String(pair.Value.At, pair.Value.Value)
		if scalar.NeedsQuotesIn11(value.Value) {
			value.Style = yaml.DoubleQuotedStyle
		}
		s.content = append(s.content, node.PlainKey(pair.Key.At, pair.Key.Value), value)
	}
	return s
}

func (s *pairSetter) set(field *yaml.Node) (*yaml.Node, error) {
	// A null stays one. But as in kustomize it holds the pairs, which show if a later spec creates the map.
	if !node.IsMap(field) && !node.IsNull(field) {
		return nil, diag.Errorf(source.Of(field), "expected a map, found %s", node.Describe(field))
	}
	content := append(make([]*yaml.Node, 0, len(field.Content)+len(s.content)), field.Content...)
	for i := range s.added {
		key, value := s.content[2*i], s.content[2*i+1]
		if at := node.Index(field, key.Value); at >= 0 {
			content[at] = node.Overwritten(content[at], source.Of(value), value.Tag, value.Value)
		} else {
			content = append(content, key, value)
			s.added[i]++
		}
	}
	return node.WithContent(field, slices.Clip(content)), nil
}

// links returns the values that now stand in several places of the current object.
func (s *pairSetter) links() []*yaml.Node {
	var links []*yaml.Node
	for i, count := range s.added {
		if count > 1 {
			links = append(links, s.content[2*i+1])
		}
	}
	return links
}
