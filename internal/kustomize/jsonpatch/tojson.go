package jsonpatch

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// toJSON returns n in JSON form, and whether that is its final form too.
func (t *roundTrip) toJSON(n *yaml.Node, at scalar.Place) (_ *yaml.Node, final bool, err error) {
	original := n
	switch n.Kind {
	case yaml.MappingNode:
		n, final, err = t.mapToJSON(n, at)
	case yaml.SequenceNode:
		n, final, err = t.listToJSON(n, at)
	default:
		converted, final, err := t.scalarToJSON(n, at)
		if err == nil && converted != n {
			err = t.rep.Accrue(source.Of(n), budget.PerNode)
		}
		return converted, final, err
	}
	if err != nil {
		return nil, false, err
	}
	n = styledCollection(n)
	if !final {
		t.unfinished[n] = true
	}
	if n != original {
		err = t.rep.Accrue(source.Of(n), growth.Own(n))
	}
	return n, final, err
}

func (t *roundTrip) mapToJSON(m *yaml.Node, at scalar.Place) (_ *yaml.Node, final bool, err error) {
	var buffer [16]scalar.Entry
	entries, err := scalar.Entries(buffer[:], m, at, scalar.NaturalV3, t.rep)
	if err != nil {
		return nil, false, err
	}
	at = at.Inside(m)
	final = true
	for i, entry := range entries {
		key, keyFinal := stringToJSON(entry.Key, entry.Traits)
		value, valueFinal, err := t.toJSON(entry.Value, at.Under(entry.Key))
		if err != nil {
			return nil, false, err
		}
		entries[i].Key, entries[i].Value = key, value
		final = final && keyFinal && valueFinal
	}
	return withEntries(m, entries), final, nil
}

func (t *roundTrip) listToJSON(list *yaml.Node, at scalar.Place) (_ *yaml.Node, final bool, err error) {
	at = at.Inside(list)
	final = true
	list, err = node.Rewrite(list, func(_, item *yaml.Node) (*yaml.Node, error) {
		item, itemFinal, err := t.toJSON(item, at)
		final = final && itemFinal
		return item, err
	})
	return list, final, err
}

func (t *roundTrip) scalarToJSON(n *yaml.Node, at scalar.Place) (_ *yaml.Node, final bool, err error) {
	if scalar.IsVerbatim(n) {
		if traits := scalar.Scan(n.Value); traits&scalar.Invalid == 0 {
			n, final = stringToJSON(n, traits)
			return n, final, nil
		}
	}
	if v, err := scalar.Resolve(n, at.InFlow); err == nil && v.Quirk == "" {
		n = withValue(n, v)
		return restyled(n, n.Tag, 0), comesBackAsItIs(v), nil
	}
	// The value changes, or is an error.
	warning := t.rep.Fork()
	v, err := scalar.Read(n, at, warning)
	if err != nil {
		return nil, false, err
	}
	// One node can be in several places of an object, so each place gets a node
	// of its own to hang the warning on.
	n = withValue(n, v)
	n = node.Scalar(source.Of(n), n.Tag, n.Value)
	t.warnings[n] = warning
	return n, false, nil
}

// comesBackAsItIs reports whether a value is sure to keep its JSON text, without quotes.
func comesBackAsItIs(v scalar.Value) bool {
	if v.Kind == scalar.Number {
		// A float64 is spelled with an exponent from a million up.
		return v.Integer && len(v.Text) <= len("999999")
	}
	return v.Kind != scalar.String
}

func stringToJSON(n *yaml.Node, traits scalar.Traits) (_ *yaml.Node, final bool) {
	switch {
	case scalar.IsWord(n.Value, traits):
		return restyled(n, node.TagString, 0), true
	case n.Value == "<<" || strings.HasPrefix(n.Value, "\t"):
		// The first comes back with another tag, and the second perhaps as an error.
		return restyled(n, node.TagString, 0), false
	}
	return restyled(n, node.TagString, scalar.V3.Style(n.Value, traits)), true
}
