package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// WarnRepeatedKeys warns of the keys that a map in n has twice. In an object
// they are an error when it is printed, but a patch just loses one.
func WarnRepeatedKeys(n *yaml.Node, rep *diag.Reporter) {
	stringmap.WarnRepeated(n, rep)
	for _, child := range n.Content {
		if len(child.Content) > 0 {
			WarnRepeatedKeys(child, rep)
		}
	}
}

// WarnJoinedEntries finds the entries of lists in a file that swallowed the next
// one, whose dash was indented too far or left out.
func WarnJoinedEntries(f *source.File, rep *diag.Reporter, documents ...*yaml.Node) {
	s := joinSearch{f: f, rep: rep}
	for _, document := range documents {
		// CRDs are large, and written by programs.
		if document != nil && node.Text(document, "kind") != "CustomResourceDefinition" {
			s.walk(document, "")
		}
	}
}

type joinSearch struct {
	f     *source.File
	rep   *diag.Reporter
	lines []string
}

func (s *joinSearch) walk(n *yaml.Node, key string) {
	isList := n.Kind == yaml.SequenceNode
	for i, child := range n.Content {
		switch {
		case len(child.Content) > 0 && isList:
			s.walk(child, key)
		case len(child.Content) > 0 && i%2 == 1:
			s.walk(child, n.Content[i-1].Value)
		case isList && child.Style == 0 && mayBeSeveralItems(child.Value, key):
			s.check(child, key)
		}
	}
}

// mayBeSeveralItems reports whether an item of the list under key looks like lines that YAML has folded into one.
func mayBeSeveralItems(text, key string) bool {
	return strings.Contains(text, " - ") || key == "literals" && strings.Contains(text, " ")
}

func (s *joinSearch) check(item *yaml.Node, key string) {
	if s.lines == nil {
		s.lines = s.f.Lines()
	}
	number := item.Line - s.f.LineBase()
	if number < 1 || number > len(s.lines) || item.Column < 1 || item.Column > len(s.lines[number-1]) {
		return
	}
	first := strings.TrimSpace(s.lines[number-1][item.Column-1:])
	next, continues := strings.CutPrefix(item.Value, first+" ")
	// Programs fold long text at any blank past column 80, also before a dash.
	folded := len(s.lines[number-1]) > 80 && strings.Contains(first, " ")
	looksLikeEntry := strings.HasPrefix(next, "- ") || key == "literals" && isAssignment(next)
	if !continues || folded || !looksLikeEntry {
		return
	}
	switch name, _, isLiteral := strings.Cut(first, "="); {
	case key == "literals" && isLiteral:
		s.rep.Warn(diag.JoinedEntry, source.Of(item), "the value of %s takes in the next line", name).
			Hint("begin each entry with a dash, and indent them alike")
	case key == "resources" || key == "bases" || key == "components" || key == "patchesStrategicMerge":
		s.rep.Warn(diag.JoinedEntry, source.Of(item), "%q", item.Value)
	default:
		s.rep.Warn(diag.JoinedEntry, source.Of(item), "an entry of %s takes in the next line", key)
	}
}

// isAssignment reports whether text begins like NAME=.
func isAssignment(text string) bool {
	name, _, found := strings.Cut(text, "=")
	return found && name != "" && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}
