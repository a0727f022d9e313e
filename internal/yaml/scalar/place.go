package scalar

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Place is what the meaning of a node takes from its ancestors.
type Place struct {
	// Key is the nearest map key above the node, if any.
	Key *yaml.Node
	// InFlow means that an ancestor has the flow style.
	InFlow bool
	// Nested means that the node is not the root.
	Nested bool
}

// Inside returns the place of the children of n, which is at p.
func (p Place) Inside(n *yaml.Node) Place {
	return Place{Key: p.Key, InFlow: p.InFlow || n.Style&yaml.FlowStyle != 0, Nested: true}
}

// Under returns p for the value of a key.
func (p Place) Under(key *yaml.Node) Place {
	p.Key = key
	return p
}

// String names the value at p for a message.
func (p Place) String() string {
	if p.Key == nil {
		return "the value"
	}
	return fmt.Sprintf("the value of %q", p.Key.Value)
}

// Blame makes err say that it is about the value at p.
func (p Place) Blame(err error) error { return fmt.Errorf("%s: %w", p, err) }
