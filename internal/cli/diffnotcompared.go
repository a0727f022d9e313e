package cli

import (
	"fmt"
	"strings"

	"github.com/kply/kply"
)

// notComparedLines names every build that a diff leaves out. Those that share a fault share its lines.
func notComparedLines(gaps []kply.NotCompared) []string {
	var explanations []string
	dirs := map[string][]string{}
	for _, gap := range gaps {
		explanation := strings.Join(append([]string{onOneLine(gap.Reason)}, diagnosticLines("    ", gap.Errors...)...), "\n")
		if dirs[explanation] == nil {
			explanations = append(explanations, explanation)
		}
		dirs[explanation] = append(dirs[explanation], onOneLine(gap.Dir))
	}
	var lines []string
	for _, explanation := range explanations {
		names := strings.Join(wrapped(dirs[explanation]), "\n")
		lines = append(lines, strings.Split(fmt.Sprintf("%s: %s", names, explanation), "\n")...)
	}
	return lines
}

// diagnosticLines is the short form of diagnostics, for a report.
func diagnosticLines(indent string, diagnostics ...kply.Diagnostic) []string {
	var lines []string
	for _, d := range diagnostics {
		lines = append(lines, indent+onOneLine(d.String()))
		for _, line := range details(kply.Diagnostic{Location: d.Location, Hint: d.Hint, Builds: d.Builds}) {
			lines = append(lines, indent+"  "+onOneLine(line))
		}
	}
	return lines
}
