package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/fatih/color"

	"github.com/kply/kply/internal/support/diag"
)

// Diagnostics is errors, warnings and notes.
type Diagnostics []diag.Diagnostic

// Write takes Text, Color, JSON, which gives each a line, GitHub and SARIF. A log
// of SARIF with no results is written too, since it is what closes old alerts.
func (all Diagnostics) Write(w io.Writer, format Format) error {
	var text strings.Builder
	switch format {
	case Text, Color:
		for _, d := range all {
			writeDiagnostic(&text, d, paletteOf(format))
		}
	case GitHub:
		fromTop := repositoryNamer()
		for _, d := range all {
			d.File = fromTop(d.File)
			writeWorkflowCommand(&text, d)
		}
	case JSON:
		return WriteJSONLines(w, all)
	case SARIF:
		return WriteJSON(w, newSARIF(all))
	default:
		return unsupported("diagnostics", format)
	}
	return write(w, text.String())
}

func writeDiagnostic(w *strings.Builder, d diag.Diagnostic, colours palette) {
	tint := map[diag.Severity]color.Attribute{
		diag.SeverityError: color.FgRed, diag.SeverityWarning: color.FgYellow, diag.SeverityNote: color.FgCyan,
	}[d.Severity]
	if d.File != "" {
		w.WriteString(colours.paint(OneLine(d.Location.String())+":", color.Bold) + " ")
	}
	w.WriteString(colours.paint(string(d.Severity)+":", color.Bold, tint) + " ")
	w.WriteString(onLines(strings.TrimRight(d.Message, "\n"), "\n  "))
	if d.Code != "" {
		w.WriteString(" [" + string(d.Code) + "]")
	}
	w.WriteString("\n")
	if d.Source != "" && d.Severity != diag.SeverityNote {
		line, indent, carets := excerpt(d)
		number := strconv.Itoa(d.Line)
		fmt.Fprintf(w, "  %s | %s\n", number, OneLine(line))
		if d.Column > 0 {
			fmt.Fprintf(w, "  %*s | %s%s\n", len(number), "", indent, colours.paint(carets, color.Bold, tint))
		}
	}
	for _, line := range details(d) {
		w.WriteString("  " + OneLine(line) + "\n")
	}
}

// details returns the lines that follow a message.
func details(d diag.Diagnostic) []string {
	var lines []string
	for _, related := range d.Related {
		lines = append(lines, fmt.Sprintf("%s: %s", related.Location, related.Message))
	}
	if d.Hint != "" {
		lines = append(lines, d.Hint)
	}
	if len(d.Via) > 0 {
		var chain []string
		for _, entry := range d.Via {
			chain = append(chain, fileAndLine(entry))
		}
		const ends = 3
		if len(chain) > 2*ends+1 {
			chain = append(append(chain[:ends], "..."), chain[len(chain)-ends:]...)
		}
		lines = append(lines, "reached from "+strings.Join(chain, " > "))
	}
	// With a place, one build goes without saying.
	if len(d.Builds) > 1 || len(d.Builds) == 1 && d.File == "" {
		lines = append(lines, "in "+OneLine(FirstOf(d.Builds, mostNames)))
	}
	return lines
}

// excerpt cuts a long source line down to the part around the column. It also returns
// carets for as much of the range as is shown, and the blanks that put them under it.
func excerpt(d diag.Diagnostic) (shown, indent, carets string) {
	const reach = 80
	runes := []rune(withoutControls(d.Source))
	at := min(max(d.Column-1, 0), len(runes))
	end := min(at+reach, len(runes))
	before := string(runes[max(at-reach, 0):at])
	if at > reach {
		before = "..." + before
	}
	shown = before + string(runes[at:end])
	if end < len(runes) {
		shown += "..."
	}
	indent = strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	width := min(d.EndColumn-d.Column, end-at)
	return shown, indent, strings.Repeat("^", max(width, 1))
}
