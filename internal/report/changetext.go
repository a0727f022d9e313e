package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/fatih/color"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/fielddiff"
)

// lineWidth is the length from which a change that has a note takes several lines.
const lineWidth = 110

// changeText writes changes to fields, for plan and diff.
type changeText struct {
	strings.Builder
	colours palette
	// signFirst starts each line with its sign, by which Markdown viewers colour it.
	signFirst bool
}

// line writes one line whatever the text holds, with a fainter note at its end.
func (w *changeText) line(indent, sign, text, note string) {
	if note != "" && text != "" && len(indent)+len(text)+len(note) > lineWidth {
		defer w.line(indent, " ", "", note)
		note = ""
	}
	if w.signFirst {
		sign = strings.Replace(sign, "~", "!", 1) + indent
		indent = ""
	}
	line := sign + " " + OneLine(text)
	if note == "" {
		line = strings.TrimRight(line, " ")
	}
	switch sign {
	case "+":
		line = w.colours.paint(line, color.FgGreen)
	case "-":
		line = w.colours.paint(line, color.FgRed)
	case "~":
		line = w.colours.paint(line, color.FgYellow)
	}
	if note != "" {
		line += "  " + w.colours.paint("# "+OneLine(note), color.Faint)
	}
	w.WriteString(indent + line + "\n")
}

func signOf(op fielddiff.Op) string {
	switch op {
	case fielddiff.Added:
		return "+"
	case fielddiff.Removed:
		return "-"
	}
	return "~"
}

func (w *changeText) change(indent string, c fielddiff.Change, note string) {
	sign := signOf(c.Op)
	value := c.After
	detail := indent + "    "
	if c.Op == fielddiff.Removed {
		value = c.Before
	}
	before, after := apiobject.Text(c.Before), apiobject.Text(c.After)
	head := func(text string) { w.line(indent, sign, c.Path+text, note) }
	switch {
	case c.Masked:
		head(": " + fielddiff.Placeholder)
	case c.Before == nil && c.After == nil:
		head("")
	case c.Op == fielddiff.Reordered:
		head(fmt.Sprintf(": order %v -> %v", c.Before, c.After))
	case c.Op == fielddiff.Changed && before != "" && after != "" && strings.Contains(before+after, "\n"):
		head(":")
		w.lineDiff(detail, before, after)
	case c.Op == fielddiff.Changed && (blockLines(c.Before) != nil || blockLines(c.After) != nil ||
		note != "" && len(indent+c.Path+inlineValue(c.Before)+inlineValue(c.After)) > lineWidth):
		head(":")
		w.block(detail, "-", c.Before)
		w.block(detail, "+", c.After)
	case c.Op == fielddiff.Changed:
		head(": " + inlineValue(c.Before) + " -> " + inlineValue(c.After))
	case blockLines(value) == nil:
		head(": " + inlineValue(value))
	default:
		head(":")
		w.block(detail, sign, value)
	}
}

func (w *changeText) block(indent, sign string, value any) {
	lines := blockLines(value)
	if lines == nil {
		lines = []string{inlineValue(value)}
	}
	for _, line := range lines {
		w.line(indent, sign, line, "")
	}
}

func (w *changeText) lineDiff(indent, before, after string) {
	const headerLines = 3
	lines := strings.Split(strings.TrimSuffix(udiff.Unified("", "", before, after), "\n"), "\n")
	for _, line := range lines[min(headerLines, len(lines)):] {
		if strings.HasPrefix(line, "@@") {
			line = " ..."
		}
		w.line(indent, line[:1], line[1:], "")
	}
}

// blockLines returns the lines of a value that needs several, and otherwise nil.
func blockLines(value any) []string {
	text := apiobject.Text(value)
	if len(apiobject.MapAt(value))+len(apiobject.ListAt(value)) > 0 {
		data, _ := marshalYAML(value) // With no text, the value is shown on one line.
		text = string(data)
	}
	if lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n"); len(lines) > 1 {
		return lines
	}
	return nil
}

func inlineValue(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Values hold only what JSON can.
	return strings.TrimSuffix(out.String(), "\n")
}
