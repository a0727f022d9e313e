package yamledit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// blockHeader holds the characters that open a block scalar.
const blockHeader = "|>+-123456789"

// A style is how a file is laid out, for new text to follow.
type style struct {
	// A map, and a list, under a key are indented by so much.
	mapIndent, listIndent int
	// itemIndent is the distance from a dash to the map that follows it.
	itemIndent int
	// json means that every string is in double quotes.
	json bool
}

// styleOf takes each choice from the first place that shows it, or else makes kustomize's.
func styleOf(text lines, root *span) style {
	var maps, lists, items []int
	root.walk(func(s *span) {
		for _, e := range s.entries {
			if len(e.value.entries) == 0 || e.inBrackets && !text.startsLine(e.start) {
				continue
			}
			inner := e.value.entries[0].start
			depth := text.column(inner) - text.column(e.start)
			switch {
			case e.inBrackets && text.startsLine(inner) && depth > 0:
				maps = append(maps, depth)
			case !e.value.isBlockCollection():
			case e.key == nil:
				items = append(items, max(depth, len("- ")))
			case node.IsMap(e.value.node):
				maps = append(maps, depth)
			default:
				lists = append(lists, depth)
			}
		}
	})
	first := func(seen []int) int { return append(seen, 0)[0] }
	return style{
		mapIndent:  max(cmp.Or(first(maps), first(lists), 2), 1),
		listIndent: max(first(lists), 0),
		itemIndent: cmp.Or(first(items), len("- ")),
		json:       root.isBracketed() && (len(root.entries) == 0 || text.has(root.entries[0].start, `"`)),
	}
}

// newBlock returns what follows the dash or the colon of p, if it is written anew.
func (w *writer) newBlock(p part, indent int) string {
	switch want := p.value; {
	case w.isLiteral(want):
		text, ended := strings.CutSuffix(want.Value, "\n")
		header := " |-"
		if ended {
			header = " |"
		}
		return header + w.newline + shift(strings.ReplaceAll(text+"\n", "\n", w.newline), indent+w.style.mapIndent)
	case node.IsScalar(want):
		return " " + w.scalar(want, 0, false) + w.newline
	case len(want.Content) == 0:
		return " " + w.newFlow(want, "") + w.newline
	case p.key == nil:
		return spaces(w.style.itemIndent-1) + strings.TrimLeft(w.block(nil, want, indent+w.style.itemIndent), " ")
	case node.IsMap(want):
		return w.newline + w.block(nil, want, indent+w.style.mapIndent)
	}
	return w.newline + w.block(nil, p.value, indent+w.style.listIndent)
}

// newFlow writes want in brackets. If the white space before it starts a line,
// each entry gets a line too.
func (w *writer) newFlow(want *yaml.Node, before string) string {
	if node.IsScalar(want) {
		return w.scalar(want, 0, true)
	}
	inner, outer, separator := "", "", ", "
	if hasBreak(before) && len(want.Content) > 0 {
		step := spaces(w.style.mapIndent)
		if strings.HasSuffix(before, "\t") {
			step = "\t"
		}
		inner = before + step
		outer = before
		separator = "," + before + step
	}
	var entries []string
	for key, value := range node.Entries(want) {
		entries = append(entries, w.scalar(key, 0, true)+": "+w.newFlow(value, inner))
	}
	for _, item := range node.Items(want) {
		entries = append(entries, w.newFlow(item, inner))
	}
	inside := inner + strings.Join(entries, separator) + outer
	if node.IsMap(want) {
		return "{" + inside + "}"
	}
	return "[" + inside + "]"
}

// isLiteral reports whether n is a string of several lines that reads well, and right, after "|".
func (w *writer) isLiteral(n *yaml.Node) bool {
	text := n.Value
	return !w.cautious && strings.Contains(text, "\n") && strings.TrimLeft(text, blanks) == text &&
		!strings.HasSuffix(text, "\n\n") && !strings.Contains(text+"\n", " \n") &&
		!slices.ContainsFunc(strings.Split(text, "\n"), needsEscapes)
}

// scalar writes n on one line, in the quotes of the scalar that it replaces if it can.
func (w *writer) scalar(n *yaml.Node, replaces yaml.Style, inBrackets bool) string {
	text := n.Value
	switch {
	case node.IsNull(n):
		return "null"
	case n.Tag == node.TagBinary:
		return node.TagBinary + " " + doubleQuoted(text)
	case !isString(n, w.old[n]):
		return text
	case replaces&yaml.DoubleQuotedStyle != 0 || w.style.json || needsEscapes(text):
		return doubleQuoted(text)
	case replaces&yaml.SingleQuotedStyle == 0 && isPlain(text, inBrackets):
		return text
	case replaces&yaml.SingleQuotedStyle != 0 || strings.ContainsAny(text, `"\`):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return doubleQuoted(text)
}

// isPlain reports whether text needs no quotes to be that string in YAML 1.1 and 1.2.
func isPlain(text string, inBrackets bool) bool {
	if scalar.NeedsQuotesIn11(text) || text == "<<" || inBrackets && strings.ContainsAny(text, ",:?[]{}") {
		return false
	}
	written, err := yaml.Marshal(text)
	return err == nil && string(written) == text+"\n"
}

func needsEscapes(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

// doubleQuoted uses only the escapes that JSON and YAML share.
func doubleQuoted(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\t':
			out.WriteString(`\t`)
		case r <= 0xFFFF && !unicode.IsPrint(r):
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}
