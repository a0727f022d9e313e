package scalar

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

const (
	quotedStyles = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	stringStyles = quotedStyles | yaml.LiteralStyle | yaml.FoldedStyle
)

// IsVerbatim is a quick test that most scalars pass. If n does, and its text is
// UTF-8, Resolve returns that text as a String.
func IsVerbatim(n *yaml.Node) bool {
	return n.Tag == node.TagString && n.Style&yaml.FoldedStyle == 0 && (n.Value == "" || n.Value[0] != '\t')
}

// Resolve returns the value that kustomize gives a scalar of an object. inFlow
// tells that some collection above n has the flow style.
func Resolve(n *yaml.Node, inFlow bool) (Value, error) {
	if !utf8.ValidString(n.Value) {
		if n.Tag != "" {
			return Value{}, diag.Errorf(source.Of(n), "expected text in UTF-8")
		}
		return text(n.Value), nil
	}
	if IsVerbatim(n) {
		return text(n.Value), nil
	}
	s := n.Value
	if !inFlow {
		var err error
		s, err = throughBlock(n)
		if err != nil {
			return Value{}, err
		}
	}
	tag := tagAfterWriting(n, inFlow)
	v, err := typed(n, s, tag, impliedTag(s))
	switch {
	case v.Kind == String && v.Text == s && s != n.Value:
		v.Quirk = diag.FoldedNewline
	case tag == node.TagString && n.Tag == node.TagNull && n.Value == "" && n.Style&stringStyles == 0:
		v.Quirk = diag.NullString
	}
	return v, err
}

// tagAfterWriting returns the tag that n has once it is written and read again.
// The encoder leaves out a tag that the text implies even if it then quotes the
// text, which makes a string of it.
func tagAfterWriting(n *yaml.Node, inFlow bool) string {
	tag := shortTag(n.Tag)
	implied := impliedTag(n.Value)
	if tag != "" && tag != "!" && (tag != implied || n.Style&yaml.TaggedStyle != 0) {
		return tag
	}
	if n.Style&stringStyles != 0 || inFlow && (n.Value == "" || strings.Contains(n.Value, ":")) {
		return node.TagString
	}
	return implied
}

// Read is Resolve with any quirk put to rep.
func Read(n *yaml.Node, at Place, rep *diag.Reporter) (Value, error) {
	v, err := Resolve(n, at.InFlow)
	if err != nil {
		return v, at.Blame(err)
	}
	if v.Quirk == "" {
		return v, nil
	}
	right := text(n.Value)
	detail := at.String()
	switch v.Quirk {
	case diag.NullString:
		right = null()
		detail += " is left empty inside { } or [ ], where null must be spelled out"
	case diag.FoldedNewline:
		if strings.Count(v.Text, "\n") < strings.Count(n.Value, "\n") {
			detail += " loses a line break instead"
		}
	case diag.RoundedInteger:
		right = Value{Kind: Number, Integer: true, Text: writtenInteger(n.Value)}
		if decimal, ok := parseInt(n.Value); ok {
			right.Text = decimal
		}
	}
	if rep.Keep(v.Quirk, source.Of(n), "%s", detail) {
		return v, nil
	}
	return right, nil
}

// ByTags returns a tree that Resolve reads as yaml v3 decodes n directly: a tag
// decides the type whatever the quotes, and no style changes a text.
func ByTags(n *yaml.Node) *yaml.Node { return withTypesUnquoted(node.Unfolded(n)) }

func withTypesUnquoted(n *yaml.Node) *yaml.Node {
	if node.IsScalar(n) && n.Style&stringStyles != 0 && n.Tag != "" && n.Tag != "!" && n.Tag != node.TagString {
		unquoted := *n
		unquoted.Style &^= stringStyles
		return &unquoted
	}
	// The edit never fails.
	edited, _ := node.Rewrite(n, func(_, value *yaml.Node) (*yaml.Node, error) { return withTypesUnquoted(value), nil })
	return edited
}
