// Package secret marks the values that came from a Secret, so that no report and
// no message shows them.
//
// The mark is on the node, and goes wherever the node goes. A ResMap marks the
// values of each Secret that it takes. Code that makes a new text out of a marked
// one calls Mark on the result; node.Overwritten does so for an edit in place.
package secret

import (
	"encoding/base64"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Kind is the kind of the objects whose values are secret.
const Kind = "Secret"

// Telling is the length from which one text is not found in another by chance.
const Telling = 6

// Is reports whether n is a marked scalar.
func Is(n *yaml.Node) bool { return node.IsScalar(n) && source.Of(n).IsSecret() }

// Within reports whether n is or holds a marked scalar, or a whole Secret.
func Within(n *yaml.Node) bool {
	isSecret := node.Text(n, "kind") == Kind && (node.Get(n, "data") != nil || node.Get(n, "stringData") != nil)
	return isSecret || Is(n) || n != nil && slices.ContainsFunc(n.Content, Within)
}

// Shown returns the text of a scalar for a message.
func Shown(n *yaml.Node) string {
	if Is(n) {
		return diag.Hidden
	}
	return node.Text(n)
}

// Mark returns n with every scalar in it marked, keys included.
func Mark(n *yaml.Node) *yaml.Node { return markWhere(n, func(*yaml.Node) bool { return true }) }

func markWhere(n *yaml.Node, accept func(scalar *yaml.Node) bool) *yaml.Node {
	if node.IsScalar(n) && !Is(n) && accept(n) {
		return source.Of(n).Secret().Stamp(node.WithContent(n, nil))
	}
	return withEachChild(n, func(_ int, child *yaml.Node) *yaml.Node { return markWhere(child, accept) })
}

// withEachChild is node.Rewrite for keys too.
func withEachChild(n *yaml.Node, edit func(i int, child *yaml.Node) *yaml.Node) *yaml.Node {
	edited := n
	for i, child := range n.Content {
		if now := edit(i, child); now != child {
			if edited == n {
				edited = node.WithContent(n, slices.Clone(n.Content))
			}
			edited.Content[i] = now
		}
	}
	return edited
}

// MarkValues returns a Secret with its values marked, and any other tree as it is.
func MarkValues(root *yaml.Node) *yaml.Node {
	if node.Text(root, "kind") != Kind {
		return root
	}
	isBuiltIn := node.Text(root, "apiVersion") == "v1"
	fields := root.Content
	root = withEachChild(root, func(i int, child *yaml.Node) *yaml.Node {
		if i%2 == 1 && holdsValues(fields[i-1].Value, isBuiltIn) {
			return markValuesIn(child)
		}
		return child
	})
	return markAnnotations(root)
}

// markAnnotations marks kubectl's copy of a Secret, and each annotation that is an alias of a value, or its anchor.
func markAnnotations(root *yaml.Node) *yaml.Node {
	annotations := node.Get(root, "metadata", "annotations")
	if !node.IsMap(annotations) {
		return root
	}
	type written struct {
		at   source.Pos
		text string
	}
	values := map[written]bool{}
	eachScalar(root, func(n *yaml.Node) {
		if Is(n) {
			values[written{source.Of(n).Public(), n.Value}] = true
		}
	})
	marked := withEachChild(annotations, func(i int, child *yaml.Node) *yaml.Node {
		if i%2 == 1 && (annotations.Content[i-1].Value == LastApplied || values[written{source.Of(child), child.Value}]) {
			return Mark(child)
		}
		return child
	})
	if marked == annotations {
		return root
	}
	return node.WithPath(root, marked, "metadata", "annotations")
}

// holdsValues counts the unknown fields of a built-in Secret too: a misspelt stringData, or a value that was not indented.
func holdsValues(field string, isBuiltIn bool) bool {
	switch field {
	case "data", "stringData":
		return true
	case "apiVersion", "kind", "metadata", "type", "immutable", "sops":
		return false
	}
	return isBuiltIn
}

// markValuesIn leaves the keys of n unmarked. But a key that no Secret can have,
// or one with no value, is most likely a value written in the wrong place.
func markValuesIn(n *yaml.Node) *yaml.Node {
	if !node.IsMap(n) {
		return Mark(n)
	}
	return withEachChild(n, func(i int, child *yaml.Node) *yaml.Node {
		if i%2 == 0 && IsKey(child.Value) && !isMissing(n.Content[i+1]) {
			return child
		}
		return Mark(child)
	})
}

// LastApplied is the annotation in which kubectl keeps a copy of a whole object.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// IsKey reports whether a Secret can have text as a key.
func IsKey(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
	})
}

// isMissing tells {key} and "key:" from "key: null", by which a patch removes one.
func isMissing(value *yaml.Node) bool { return node.IsNull(value) && value.Value == "" }

// Carried returns what an unknown program made of old, with the marks of old on
// each scalar that has the text of a marked one.
func Carried(old, edited *yaml.Node) *yaml.Node {
	texts := map[string]bool{}
	public := map[string]bool{}
	eachScalar(old, func(n *yaml.Node) {
		if Is(n) {
			texts[n.Value] = true
		} else {
			public[n.Value] = true
		}
	})
	if len(texts) == 0 {
		return edited
	}
	return markWhere(edited, func(n *yaml.Node) bool {
		if public[n.Value] || texts[n.Value] {
			return !public[n.Value]
		}
		for text := range texts {
			if len(text) >= Telling && strings.Contains(n.Value, text) {
				return true
			}
		}
		return false
	})
}

// Spellings returns, marked, the ways in which a value commonly shows in what a template makes of it.
func Spellings(value string) []*yaml.Node {
	at := source.Pos{}.Secret()
	return []*yaml.Node{node.String(at, value), node.String(at, base64.StdEncoding.EncodeToString([]byte(value)))}
}

// Marked returns the marked scalars in n.
func Marked(n *yaml.Node) (marked []*yaml.Node) {
	eachScalar(n, func(each *yaml.Node) {
		if Is(each) {
			marked = append(marked, each)
		}
	})
	return marked
}

func eachScalar(n *yaml.Node, visit func(*yaml.Node)) {
	if node.IsScalar(n) {
		visit(n)
	} else if n != nil {
		for _, child := range n.Content {
			eachScalar(child, visit)
		}
	}
}
