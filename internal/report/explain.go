package report

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"

	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/review/explain"
	"github.com/kply/kply/internal/support/source"
)

// Explanation is the history of an object or a field.
type Explanation review.Explanation

// Write takes Text, Color and JSON.
func (e Explanation) Write(w io.Writer, format Format) error {
	switch format {
	case Text, Color:
		return write(w, stepsText(e.Steps, paletteOf(format))+blameText(e.Lines, paletteOf(format)))
	case JSON:
		return WriteJSON(w, e)
	}
	return unsupported("an explanation", format)
}

func placeText(at source.Location) string { return OneLine(fileAndLine(at)) }

func stepsText(steps []explain.Step, colours palette) string {
	placeWidth, actionWidth := 0, 0
	for _, step := range steps {
		placeWidth = max(placeWidth, utf8.RuneCountInString(placeText(step.Location)))
		actionWidth = max(actionWidth, len(step.Action))
	}
	var text strings.Builder
	for _, step := range steps {
		block := blockLines(step.Value)
		var value string
		if step.Removed {
			value = colours.paint("removed", color.FgRed)
		} else if block == nil {
			value = OneLine(inlineValue(step.Value))
		}
		if step.From != nil {
			value += colours.paint("  from "+placeText(*step.From), color.Faint)
		}
		for _, other := range step.With {
			value += colours.paint("  with "+placeText(other), color.Faint)
		}
		if step.Template != nil {
			value += colours.paint("  through "+placeText(*step.Template), color.Faint)
		}
		place := colours.paint(fmt.Sprintf("%-*s", placeWidth, placeText(step.Location)), color.Bold)
		text.WriteString(strings.TrimRight(fmt.Sprintf("%s  %-*s  %s", place, actionWidth, OneLine(step.Action), value), " ") + "\n")
		for _, line := range block {
			text.WriteString("    " + OneLine(line) + "\n")
		}
	}
	return text.String()
}

func blameText(lines []explain.Line, colours palette) string {
	width := 0
	for _, line := range lines {
		width = max(width, utf8.RuneCountInString(placeText(line.Location)))
	}
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "%s %s\n",
			colours.paint(fmt.Sprintf("%-*s |", width, placeText(line.Location)), color.Faint), OneLine(line.Text))
	}
	return text.String()
}
