package jsonpatch

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// RoundTrip returns the map root as it is after kyaml's RNode.MarshalJSON and
// UnmarshalJSON: with sorted keys, with the styles and tags that yaml v3 picks
// for Go values, and with every number spelled as a float64. Nodes keep their
// positions, and those that the trip does not change are shared.
func RoundTrip(root *yaml.Node, rep *diag.Reporter) (*yaml.Node, error) {
	return Patch(nil).Apply(root, rep)
}

// trip takes one object to JSON form and back.
//
// Most nodes can be given their final form on the way out, where a patch cannot
// tell the difference. The way back visits only what is marked as unfinished, so
// that a large object is walked once.
type trip struct {
	rep *diag.Reporter
	// pending holds the warning for each value that changed on the way out. It
	// is given only if the patch leaves the value in the object.
	pending map[*yaml.Node]*diag.Reporter
}

// unfinished is the style of a node in JSON form that is not final, and of every
// collection above it.
const unfinished = yaml.TaggedStyle

// toJSON is the way out: it returns n in JSON form.
func (t *trip) toJSON(n *yaml.Node, at scalar.Place) (*yaml.Node, error) {
	switch n.Kind {
	case yaml.MappingNode:
		return t.mapToJSON(n, at)
	case yaml.SequenceNode:
		list, err := node.Rewrite(n, func(_, item *yaml.Node) (*yaml.Node, error) { return t.toJSON(item, at.Inside(n)) })
		if err != nil {
			return nil, err
		}
		return collectionToJSON(list, node.TagList), nil
	}
	if scalar.IsVerbatim(n) {
		if traits := scalar.Scan(n.Value); traits&scalar.Invalid == 0 {
			return stringToJSON(n, traits), nil
		}
	}
	if v, err := scalar.Resolve(n, at.InFlow); err == nil && v.Quirk == "" {
		n = withValue(n, v)
		// A float64 is spelled with an exponent from a million up.
		if v.Kind == scalar.String || v.Kind == scalar.Number && (!v.Integer || len(v.Text) > len("999999")) {
			return restyled(n, n.Tag, unfinished), nil
		}
		return restyled(n, n.Tag, 0), nil
	}
	warning := t.rep.Fork()
	v, err := scalar.Read(n, at, warning)
	if t.pending == nil {
		t.pending = map[*yaml.Node]*diag.Reporter{}
	}
	n = withValue(n, v)
	n = restyled(n, n.Tag, unfinished)
	t.pending[n] = warning
	return n, err
}

func (t *trip) mapToJSON(m *yaml.Node, at scalar.Place) (*yaml.Node, error) {
	var buffer [16]scalar.Entry
	entries, err := scalar.Entries(buffer[:], m, at, scalar.NaturalV3, t.rep)
	if err != nil {
		return nil, err
	}
	at = at.Inside(m)
	for i, entry := range entries {
		entries[i].Key = stringToJSON(entry.Key, entry.Traits)
		if entries[i].Value, err = t.toJSON(entry.Value, at.Under(entry.Key)); err != nil {
			return nil, err
		}
	}
	return collectionToJSON(withEntries(m, entries), node.TagMap), nil
}

func collectionToJSON(n *yaml.Node, tag string) *yaml.Node {
	if slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return child.Style == unfinished }) {
		return restyled(n, tag, unfinished)
	}
	return finalCollection(n, tag)
}

// finalCollection gives {} and [] the flow style, which they keep when they are filled later.
func finalCollection(n *yaml.Node, tag string) *yaml.Node {
	if len(n.Content) == 0 {
		return restyled(n, tag, yaml.FlowStyle)
	}
	return restyled(n, tag, 0)
}

func stringToJSON(n *yaml.Node, traits scalar.Traits) *yaml.Node {
	switch {
	case scalar.IsWord(n.Value, traits):
		return restyled(n, node.TagString, 0)
	case n.Value == "<<" || strings.HasPrefix(n.Value, "\t"):
		return restyled(n, node.TagString, unfinished)
	}
	return restyled(n, node.TagString, scalar.V3.Style(n.Value, traits))
}

// fromJSON is the way back, from JSON form.
func (t *trip) fromJSON(n *yaml.Node, at scalar.Place, depth int) (*yaml.Node, error) {
	if depth > yamlread.MaxDepth {
		return nil, diag.At(source.Of(n), growth.TooDeep())
	}
	if warning := t.pending[n]; warning != nil {
		t.rep.Join(warning)
	}
	switch n.Tag {
	case node.TagMap, node.TagList:
		return t.collectionFromJSON(n, at, depth)
	case node.TagString:
		return stringFromJSON(n, at)
	case node.TagInt:
		return numberFromJSON(n, at, t.rep)
	case node.TagNull:
		n = rewritten(n, node.TagNull, "null")
	}
	return restyled(n, n.Tag, 0), nil
}

func (t *trip) collectionFromJSON(n *yaml.Node, at scalar.Place, depth int) (*yaml.Node, error) {
	if n.Style != unfinished {
		return n, nil
	}
	content := make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			at.Key = child
		}
		var err error
		if content[i], err = t.fromJSON(child, at, depth+1); err != nil {
			return nil, err
		}
	}
	return finalCollection(node.WithContent(n, content), n.Tag), nil
}

func stringFromJSON(n *yaml.Node, at scalar.Place) (*yaml.Node, error) {
	style := scalar.V3.Style(n.Value, scalar.Scan(n.Value))
	switch {
	case n.Value == "<<":
		return restyled(n, node.TagMerge, style), nil
	case style == yaml.LiteralStyle && n.Value[0] == '\t':
		return nil, at.Blame(scalar.TabError(n))
	}
	return restyled(n, node.TagString, style), nil
}

func numberFromJSON(n *yaml.Node, at scalar.Place, rep *diag.Reporter) (*yaml.Node, error) {
	f, err := strconv.ParseFloat(n.Value, 64)
	if err != nil {
		return nil, diag.Errorf(source.Of(n), "%s is too large a number", at).Hint("quote it to make it a string")
	}
	text := n.Value
	if !scalar.Rounds(text, f) || rep.Keep(diag.RoundedInteger, source.Of(n), "%s, when the object goes through JSON", at) {
		var buffer [32]byte
		if spelled := strconv.AppendFloat(buffer[:0], f, 'g', -1, 64); string(spelled) != text {
			text = string(spelled)
		}
	}
	tag := scalar.PlainTag(text)
	return restyled(rewritten(n, tag, text), tag, 0), nil
}
