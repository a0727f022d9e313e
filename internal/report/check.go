package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/kply/kply/internal/check"
	"github.com/kply/kply/internal/support/diag"
)

// Check is the findings of a check.
type Check struct {
	check.Result
	// Found names the clusters, if kply has found them by itself.
	Found []string
}

// Write takes the Formats of Diagnostics. In those for people a summary follows.
func (c Check) Write(w io.Writer, format Format) error {
	if err := Diagnostics(c.Findings).Write(w, format); err != nil || IsForPrograms(format) {
		return err
	}
	text := c.summary() + "\n"
	if len(c.Found) > 0 {
		text = Found(c.Found) + "\n" + text
	}
	return write(w, text)
}

func (c Check) summary() string {
	summary := "Checked " + buildsAndUnits(len(c.Builds), len(c.Units)) + ": " + countsBySeverity(c.Findings) + "."
	if len(c.NotChecked) > 0 {
		summary += " Not checked: " + OneLine(FirstOf(c.NotChecked, mostNames)) + "."
	}
	if c.Old > 0 {
		summary += fmt.Sprintf(" Not new: %d.", c.Old)
	}
	if c.Ignored > 0 {
		summary += fmt.Sprintf(" Ignored: %d.", c.Ignored)
	}
	return summary
}

func countsBySeverity(findings []diag.Diagnostic) string {
	counts := map[diag.Severity]int{}
	for _, d := range findings {
		counts[d.Severity]++
	}
	var parts []string
	for _, severity := range []diag.Severity{diag.SeverityError, diag.SeverityWarning, diag.SeverityNote} {
		if counts[severity] > 0 {
			parts = append(parts, Counted(counts[severity], string(severity)))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing to report")
}
