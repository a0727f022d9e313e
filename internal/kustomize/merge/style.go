package merge

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// stringStyles make a scalar a string, whatever its text and tag.
const stringStyles = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle | yaml.LiteralStyle | yaml.FoldedStyle

// styled gives the merged value of a field its style. A field keeps the style
// that it had in the target, and that can change the type of a scalar.
func (m *merger) styled(merged *yaml.Node, p pair, parent schema.Type) *yaml.Node {
	var style yaml.Style
	switch {
	case p.target == nil || p.patch == nil || p.added:
		style = ownStyle(merged)
	case !node.IsScalar(p.target) && len(p.target.Content) == 0:
		style = p.patch.Style
	default:
		style = p.target.Style
	}
	if style == merged.Style || !m.mayRestyle(merged, style, parent) {
		return merged
	}
	return withStyle(merged, style)
}

// ownStyle returns the style of a value that takes the place of no other: it is
// quoted if it is a plain string that YAML 1.1 would read as something else.
func ownStyle(n *yaml.Node) yaml.Style {
	if node.IsScalar(n) && n.Style == 0 && (n.Tag == node.TagString || n.Tag == "") && scalar.NeedsQuotesIn11(n.Value) {
		return yaml.DoubleQuotedStyle
	}
	return n.Style
}

// mayRestyle asks before a number or boolean is made a string that its field does not want.
func (m *merger) mayRestyle(n *yaml.Node, style yaml.Style, parent schema.Type) bool {
	if style&stringStyles == 0 || n.Style&stringStyles != 0 {
		return true
	}
	tag := n.ShortTag()
	if tag != node.TagInt && tag != node.TagFloat && tag != node.TagBool {
		return true
	}
	if n.Tag != "" && style&yaml.TaggedStyle != 0 || m.wantsString(parent) {
		return true
	}
	why := "it takes the quoting of the value that it replaces"
	if n.Tag == "" {
		why = "a later merge patch quotes a value that was set without a type"
	}
	return m.rep.Keep(diag.ChangedType, source.Of(n).Or(m.patchAt), "%s becomes a string instead of %s, because %s",
		m.path, node.Describe(&yaml.Node{Tag: tag}), why)
}

// wantsString reports whether the current field takes strings. Without a
// schema, it goes by the names that custom resources borrow from built-in kinds.
func (m *merger) wantsString(parent schema.Type) bool {
	if wanted := parent.Field(m.path.field(0)).Scalar(); wanted != schema.Unknown {
		return wanted == schema.String
	}
	switch holder := m.path.field(1); holder {
	case "labels", "annotations", "nodeSelector", "limits", "requests":
		return true
	case "":
		return m.path.field(0) == "value" && m.path.field(2) == "env"
	default:
		return strings.HasSuffix(holder, "Labels") || strings.HasSuffix(holder, "Annotations")
	}
}

func withStyle(n *yaml.Node, style yaml.Style) *yaml.Node {
	if n.Style == style {
		return n
	}
	edited := *n
	edited.Style = style
	return &edited
}

// withComments returns n with the comments of from, where that has any. They are
// never printed, but one may be a schema to the next patch.
func withComments(n, from *yaml.Node) *yaml.Node {
	if from.LineComment == "" && from.HeadComment == "" {
		return n
	}
	edited := *n
	edited.LineComment = cmp.Or(from.LineComment, n.LineComment)
	edited.HeadComment = cmp.Or(from.HeadComment, n.HeadComment)
	return &edited
}

// withoutComments returns n as kustomize makes it anew, which is without comments.
func withoutComments(n *yaml.Node) *yaml.Node {
	if n.LineComment == "" && n.HeadComment == "" {
		return n
	}
	edited := *n
	edited.LineComment, edited.HeadComment = "", ""
	return &edited
}
