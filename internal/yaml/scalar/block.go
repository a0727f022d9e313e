package scalar

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// throughBlock returns the text of n after yaml v3 has written it, outside any
// flow collection, and read it again. Only the | and > styles can do it harm.
func throughBlock(n *yaml.Node) (string, error) {
	s := n.Value
	folded := n.Style&(yaml.FoldedStyle|yaml.LiteralStyle) == yaml.FoldedStyle
	if n.Style&quotedStyles != 0 || s == "" || !folded && s[0] != '\t' {
		return s, nil
	}
	traits := Scan(s)
	if n.Style&stringStyles == 0 && traits&Newline == 0 || !traits.fitBlock(s) {
		return s, nil
	}
	switch {
	case s[0] == '\t':
		return "", TabError(n)
	case traits&Separator != 0:
		return foldWithLibrary(n)
	}
	return refold(s), nil
}

// TabError is the refusal of a | or > block that begins with a tab, which yaml v3
// writes in a way that it cannot read.
func TabError(n *yaml.Node) error {
	return diag.Errorf(source.Of(n), "a text of several lines cannot begin with a tab").
		Hint("kustomize cannot write it: remove the tab, or put an empty line before it")
}

// refold returns what becomes of s in the > style.
//
// A reader takes one line break away from between two lines that start at the
// margin, so a writer has to add one there. yaml v3 adds one after every line
// that starts at the margin if the first line does, and otherwise after none.
func refold(s string) string {
	rest := strings.TrimLeft(s, "\n")
	if !strings.Contains(strings.TrimSuffix(rest, "\n"), "\n") {
		return s
	}
	atMargin := func(line string) bool { return line != "" && line[0] != ' ' && line[0] != '\t' }
	adds := atMargin(rest)
	var out strings.Builder
	out.Grow(len(s))
	out.WriteString(s[:len(s)-len(rest)])
	for rest != "" {
		line, _, _ := strings.Cut(rest, "\n")
		next := strings.TrimLeft(rest[len(line):], "\n")
		breaks := len(rest) - len(line) - len(next)
		if atMargin(line) {
			// A single break at the very end is restored by the block's header.
			if adds && (next != "" || breaks > 1) {
				breaks++
			}
			if atMargin(next) {
				breaks--
			}
		}
		out.WriteString(line)
		if breaks == 0 && next != "" {
			out.WriteByte(' ')
		}
		for range breaks {
			out.WriteByte('\n')
		}
		rest = next
	}
	return out.String()
}

// foldWithLibrary serves texts with Unicode's line and paragraph separators,
// which fold by rules of their own.
func foldWithLibrary(n *yaml.Node) (string, error) {
	folded := &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.FoldedStyle, Value: n.Value}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	var read []string
	if encoder.Encode(node.List(source.Pos{}, folded)) != nil || encoder.Close() != nil ||
		yaml.Unmarshal([]byte(out.String()), &read) != nil || len(read) != 1 {
		return "", diag.Errorf(source.Of(n), "this text cannot be written in the > style").Hint("write it with | instead")
	}
	return read[0], nil
}
