package jsonpatch

import (
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// fromJSON returns the final form of n, which is in JSON form. A scalar that is
// final already comes back as it is.
func (t *roundTrip) fromJSON(n *yaml.Node, at scalar.Place, depth int) (*yaml.Node, error) {
	if depth > yamlread.MaxDepth {
		return nil, diag.At(source.Of(n), growth.TooDeep())
	}
	if warning := t.warnings[n]; warning != nil {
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
		n = rewritten(n, node.TagNull, plainNull)
	}
	return restyled(n, n.Tag, 0), nil
}

func (t *roundTrip) collectionFromJSON(n *yaml.Node, at scalar.Place, depth int) (*yaml.Node, error) {
	if !t.unfinished[n] {
		return n, nil
	}
	content := make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			at.Key = child
		}
		var err error
		content[i], err = t.fromJSON(child, at, depth+1)
		if err != nil {
			return nil, err
		}
	}
	return styledCollection(node.WithContent(n, content)), nil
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
