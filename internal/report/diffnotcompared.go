package report

import (
	"fmt"
	"strings"

	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/support/diag"
)

// notComparedLines names every build that a diff leaves out. Those that share a fault share its lines.
func notComparedLines(gaps []review.NotCompared) []string {
	var explanations []string
	dirs := map[string][]string{}
	for _, gap := range gaps {
		explanation := strings.Join(append([]string{OneLine(gap.Reason)}, diagnosticLines("    ", gap.Errors...)...), "\n")
		if dirs[explanation] == nil {
			explanations = append(explanations, explanation)
		}
		dirs[explanation] = append(dirs[explanation], OneLine(gap.Dir))
	}
	var lines []string
	for _, explanation := range explanations {
		names := strings.Join(wrapped(dirs[explanation]), "\n")
		lines = append(lines, strings.Split(fmt.Sprintf("%s: %s", names, explanation), "\n")...)
	}
	return lines
}

// diagnosticLines is the short form of diagnostics, for a report.
func diagnosticLines(indent string, diagnostics ...diag.Diagnostic) []string {
	var lines []string
	for _, d := range diagnostics {
		lines = append(lines, indent+OneLine(d.String()))
		for _, line := range details(diag.Diagnostic{Location: d.Location, Hint: d.Hint, Builds: d.Builds}) {
			lines = append(lines, indent+"  "+OneLine(line))
		}
	}
	return lines
}
