// Package stringmap rebuilds labels, annotations and ConfigMap data as kustomize
// does when it takes them through a Go map of strings: every value becomes the
// string of its text, keys lose their quotes, and the last of a repeated key wins.
package stringmap

import (
	"encoding/base64"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// Entry is a key and a value, as they were written.
type Entry struct{ Key, Value *yaml.Node }

// Map holds entries sorted by key, each key once.
type Map []Entry

// Read returns the entries of the given maps. Later ones win.
func Read(maps ...*yaml.Node) Map {
	var m Map
	for _, each := range slices.Backward(maps) {
		if each == nil {
			continue
		}
		// kustomize reads a list as alternating keys and values too.
		for i := len(each.Content) - 2; i >= 0; i -= 2 {
			m = append(m, Entry{each.Content[i], each.Content[i+1]})
		}
	}
	slices.SortStableFunc(m, func(a, b Entry) int { return strings.Compare(a.Key.Value, b.Key.Value) })
	return slices.CompactFunc(m, func(a, b Entry) bool { return a.Key.Value == b.Key.Value })
}

// FirstOfEach returns a map without the later entries of a repeated key, of which
// it warns. That is how kustomize reads data. For anything but a map it returns nil.
func FirstOfEach(m *yaml.Node, rep *diag.Reporter) *yaml.Node {
	if !node.IsMap(m) {
		return nil
	}
	WarnRepeated(m, rep)
	var content []*yaml.Node
	seen := map[string]bool{}
	for key, value := range node.Entries(m) {
		if !seen[key.Value] {
			seen[key.Value] = true
			content = append(content, key, value)
		}
	}
	return node.WithContent(m, content)
}

// Checked asks about the values that Put would spoil: a null that is spelled out,
// a map or a list. It edits m. noun is what messages call an entry.
func (m Map) Checked(noun string, rep *diag.Reporter) Map {
	return slices.DeleteFunc(m, func(e Entry) bool {
		if len(e.Value.Content) > 0 && !node.IsNull(e.Value) {
			rep.Warn(diag.ChangedType, source.Of(e.Key),
				"%s %s is %s, and becomes an empty string", noun, e.Key.Value, node.Describe(e.Value)).
				Hint("put it in quotes")
		}
		return node.IsNull(e.Value) && e.Value.Value != "" && !rep.Keep(diag.NullString, source.Of(e.Value), "%s %s", noun, e.Key.Value)
	})
}

// Put returns parent with m under key, or without key if m is empty. If parent
// has the key twice, the first goes and m is added to the second, as in kustomize.
func (m Map) Put(parent *yaml.Node, key string) *yaml.Node {
	if len(m) == 0 {
		return node.Without(parent, key)
	}
	if IsRepeated(parent, key) {
		parent = node.Without(parent, key)
		m = Read(node.Get(parent, key), node.Get(m.Put(node.Map(source.Of(parent)), key), key))
	}
	content := make([]*yaml.Node, 0, 2*len(m))
	for _, e := range m {
		if scalar.PlainTag(e.Key.Value) != node.TagString {
			e.Key = node.PlainKey(source.Of(e.Key), e.Key.Value)
		}
		if e.Value.Tag != node.TagString || e.Value.Style != styleFor(e.Value.Value) {
			e.Value = String(source.Of(e.Value), e.Value.Value)
		}
		content = append(content, e.Key, e.Value)
	}
	return node.With(parent, key, node.Map(source.Of(node.Get(parent, key)).Or(source.Of(m[0].Key)), content...))
}

// String returns a string in the style that kustomize gives one that it writes
// into a map. Later patches inherit that style.
func String(at source.Pos, text string) *yaml.Node {
	n := node.String(at, text)
	n.Style = styleFor(text)
	return n
}

// Base64 returns the encoding of a text. As in kustomize a long one is broken into lines, whose ends are hashed too.
func Base64(at source.Pos, text string) *yaml.Node {
	const width = 70
	encoded := base64.StdEncoding.EncodeToString([]byte(text))
	if len(encoded) < width {
		return String(at, encoded)
	}
	var wrapped strings.Builder
	for ; encoded != ""; encoded = encoded[min(width, len(encoded)):] {
		wrapped.WriteString(encoded[:min(width, len(encoded))])
		wrapped.WriteByte('\n')
	}
	return String(at, wrapped.String())
}

func styleFor(text string) yaml.Style {
	switch {
	case strings.Contains(text, "\n"):
		return yaml.LiteralStyle
	case scalar.NeedsQuotesIn11(text):
		return yaml.DoubleQuotedStyle
	}
	return 0
}

// IsRepeated reports whether a map has a key more than once.
func IsRepeated(m *yaml.Node, key string) bool {
	count := 0
	for k := range node.Entries(m) {
		if k.Value == key {
			count++
		}
	}
	return count > 1
}

// WarnRepeated warns of each key that a map has more than once.
func WarnRepeated(m *yaml.Node, rep *diag.Reporter) {
	seen := map[string]*yaml.Node{}
	for key := range node.Entries(m) {
		if first := seen[key.Value]; first != nil {
			rep.Warn(diag.DuplicateKey, source.Of(key), "%s", key.Value).
				Also(source.Of(first), "it is also set here").
				Hint(lostDivider(key.Value))
		}
		seen[key.Value] = key
	}
}

func lostDivider(key string) string {
	switch key {
	case "apiVersion":
		return "put a line of --- between two objects"
	case "op":
		return "begin each operation with a dash"
	}
	return ""
}
