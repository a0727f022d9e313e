package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/fatih/color"

	"github.com/kply/kply"
)

func writeDiagnostic(w *strings.Builder, d kply.Diagnostic, colours palette) {
	tint := map[kply.Severity]color.Attribute{
		kply.SeverityError: color.FgRed, kply.SeverityWarning: color.FgYellow, kply.SeverityNote: color.FgCyan,
	}[d.Severity]
	if d.File != "" {
		w.WriteString(colours.paint(onOneLine(d.Location.String())+":", color.Bold) + " ")
	}
	w.WriteString(colours.paint(string(d.Severity)+":", color.Bold, tint) + " ")
	w.WriteString(onLines(strings.TrimRight(d.Message, "\n"), "\n  "))
	if d.Code != "" {
		w.WriteString(" [" + string(d.Code) + "]")
	}
	w.WriteString("\n")
	if d.Source != "" && d.Severity != kply.SeverityNote {
		line, indent := excerpt(d.Source, d.Column)
		number := strconv.Itoa(d.Line)
		fmt.Fprintf(w, "  %s | %s\n", number, onOneLine(line))
		if d.Column > 0 {
			fmt.Fprintf(w, "  %*s | %s%s\n", len(number), "", indent, colours.paint("^", color.Bold, tint))
		}
	}
	for _, line := range details(d) {
		w.WriteString("  " + onOneLine(line) + "\n")
	}
}

// details returns the lines that follow a message.
func details(d kply.Diagnostic) []string {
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
		lines = append(lines, "in "+onOneLine(firstOf(d.Builds, 10)))
	}
	return lines
}

// excerpt cuts a long line down to the part around a column, and returns the
// blanks that put a caret under that column.
func excerpt(line string, column int) (shown, indent string) {
	const reach = 80
	runes := []rune(withoutControls(line))
	at := min(max(column-1, 0), len(runes))
	before, after := string(runes[max(at-reach, 0):at]), string(runes[at:min(at+reach, len(runes))])
	if at > reach {
		before = "..." + before
	}
	if at+reach < len(runes) {
		after += "..."
	}
	return before + after, strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
}

// writeWorkflowCommand writes d as GitHub Actions reads annotations.
func writeWorkflowCommand(w *strings.Builder, d kply.Diagnostic) {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var properties []string
	if d.File != "" {
		properties = append(properties, "file="+property.Replace(onOneLine(d.File)))
	}
	if d.Line > 0 {
		properties = append(properties, "line="+strconv.Itoa(d.Line))
	}
	if d.Column > 0 {
		properties = append(properties, "col="+strconv.Itoa(d.Column))
	}
	if d.Code != "" {
		properties = append(properties, "title="+string(d.Code))
	}
	level := string(d.Severity)
	if d.Severity == kply.SeverityNote {
		level = "notice"
	}
	lines := []string{onLines(d.Message, "\n")}
	for _, line := range details(d) {
		lines = append(lines, onOneLine(line))
	}
	fmt.Fprintf(w, "::%s::%s\n", strings.TrimSpace(level+" "+strings.Join(properties, ",")), message.Replace(strings.Join(lines, "\n")))
}
