package jsonpatch

import (
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// withValue returns the scalar n in JSON form, given its value.
func withValue(n *yaml.Node, v scalar.Value) *yaml.Node {
	switch v.Kind {
	case scalar.Null:
		return rewritten(n, node.TagNull, v.Text)
	case scalar.Bool:
		return rewritten(n, node.TagBool, v.Text)
	case scalar.Number:
		return rewritten(n, node.TagInt, v.Text)
	}
	return rewritten(n, node.TagString, asUTF8(v.Text))
}

// asUTF8 replaces each byte that is not UTF-8, as encoding/json does.
func asUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}

// sortKeys puts in order the entries of n, if it is a map. It must not be shared yet.
func sortKeys(n *yaml.Node) *yaml.Node {
	var entries []scalar.Entry
	for key, value := range node.Entries(n) {
		entries = append(entries, scalar.Entry{Key: key, Value: value})
	}
	scalar.NaturalV3.Sort(entries)
	for i, entry := range entries {
		n.Content[2*i], n.Content[2*i+1] = entry.Key, entry.Value
	}
	return n
}

// withEntries returns the map m with the given entries: m itself if it has them.
func withEntries(m *yaml.Node, entries []scalar.Entry) *yaml.Node {
	same := len(m.Content) == 2*len(entries)
	for i := 0; same && i < len(entries); i++ {
		same = m.Content[2*i] == entries[i].Key && m.Content[2*i+1] == entries[i].Value
	}
	if same {
		return m
	}
	content := make([]*yaml.Node, 0, 2*len(entries))
	for _, entry := range entries {
		content = append(content, entry.Key, entry.Value)
	}
	return node.Map(source.Of(m), content...)
}

// rewritten returns the scalar n with a tag and a text: n itself if it has them.
func rewritten(n *yaml.Node, tag, text string) *yaml.Node {
	// A null may hold what an earlier step put on it, which JSON drops.
	if n.Tag == tag && n.Value == text && len(n.Content) == 0 {
		return n
	}
	return node.Scalar(source.Of(n), tag, text)
}

// restyled returns n with a tag and a style, and with no comment, since one can
// carry a schema: n itself if it is so already.
func restyled(n *yaml.Node, tag string, style yaml.Style) *yaml.Node {
	if n.Tag == tag && n.Style == style && len(n.HeadComment)+len(n.LineComment) == 0 {
		return n
	}
	return source.Of(n).Stamp(&yaml.Node{Kind: n.Kind, Style: style, Tag: tag, Value: n.Value, Content: n.Content})
}
