package report

import (
	"fmt"

	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/support/diag"
)

// notComparedLines names every build that a diff leaves out. Those that share a cause share its lines.
func notComparedLines(gaps []review.NotCompared) (lines []string) {
	for _, sharing := range groupInOrder(gaps, causeOf) {
		var names []string
		for _, gap := range sharing {
			names = append(names, OneLine(gap.Dir))
		}
		lines = append(lines, wrapped(names)...)
		lines[len(lines)-1] += ": " + OneLine(sharing[0].Reason)

		for i := range sharing[0].Errors {
			var same []diag.Diagnostic
			for _, gap := range sharing {
				same = append(same, gap.Errors[i])
			}
			lines = append(lines, diagnosticLines("    ", saidOnce(same))...)
		}
	}
	return lines
}

// causeOf leaves out the places, since each unit names what it lacks on a line of its own.
func causeOf(gap review.NotCompared) string {
	words := []string{gap.Reason}
	for _, d := range gap.Errors {
		words = append(words, d.Message)
	}
	return fmt.Sprintf("%q", words)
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
