// Package kyaml lets the filters of sigs.k8s.io/kustomize/kyaml work on kply's objects.
//
// kyaml writes nodes in place, and kply shares them between builds, so every
// object crosses over as a copy. The kply command does not link this package:
// kyaml has a process-wide schema, and slows start-up.
package kyaml

import (
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

const action = "kyaml filter"

// ToRNode returns a copy of an object, which may be written.
func ToRNode(r *resource.Resource) *yaml.RNode {
	return yaml.NewRNode(node.Relocated(r.Node(), source.Pos{}))
}

// FromRNode returns the Resource for a copy of an object.
func FromRNode(object *yaml.RNode) (*resource.Resource, error) {
	r, err := resource.New(object.YNode())
	if err != nil {
		return nil, err
	}
	return r.WithNode(node.Relocated(r.Node(), source.Pos{})), nil
}

// Filter runs a filter on copies of all the objects. It may edit, rename, remove
// and add objects. Those that stay keep their order, and new ones go last.
//
// An object that comes back counts as the one that went in if it is the same
// RNode, or else has the same id. Then it is treated as by [transformers.Each].
func Filter(filter kio.Filter) transformers.Transformer {
	return func(m *resmap.ResMap) error {
		inputs := m.Resources()
		copies := make([]*yaml.RNode, len(inputs))
		originals := map[*yaml.Node]*resource.Resource{}
		for i, r := range inputs {
			copies[i] = ToRNode(r)
			originals[copies[i].YNode()] = r
		}
		outputs, err := filter.Filter(copies)
		if err != nil {
			return fmt.Errorf("%s: %w", action, err)
		}
		edits, added, err := pair(originals, outputs)
		if err != nil {
			return err
		}
		err = transformers.Each(action, func(r *resource.Resource) (*resource.Resource, error) { return edits[r], nil })(m)
		return errors.Join(err, m.Append(resource.Step{Action: action}, added...))
	}
}

// pair says what has become of each original, and which outputs are new.
func pair(
	originals map[*yaml.Node]*resource.Resource, outputs []*yaml.RNode,
) (edits map[*resource.Resource]*resource.Resource, added []*resource.Resource, err error) {
	edits = map[*resource.Resource]*resource.Resource{}
	var unpaired []*resource.Resource
	for i, output := range outputs {
		if output.IsNilOrEmpty() {
			continue
		}
		r, err := FromRNode(output)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: object %d of its result: %w", action, i+1, err)
		}
		if original := originals[output.YNode()]; original != nil && edits[original] == nil {
			edits[original] = r
		} else {
			unpaired = append(unpaired, r)
		}
	}
	byID := map[resource.ResId]*resource.Resource{}
	for _, original := range originals {
		if original.Named() {
			byID[original.Id()] = original
		}
	}
	for _, r := range unpaired {
		if original := byID[r.Id()]; original != nil && edits[original] == nil {
			edits[original] = r
		} else {
			added = append(added, r)
		}
	}
	return edits, added, nil
}
