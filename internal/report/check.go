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

// Write takes the Formats of Diagnostics. Those for programs have a finding for each place.
// Those for people say once what several units lack, and end with a summary.
func (c Check) Write(w io.Writer, format Format) error {
	if IsForPrograms(format) {
		return Diagnostics(c.Findings).Write(w, format)
	}
	c.Findings = withSharedLacks(c.Findings)
	if err := Diagnostics(c.Findings).Write(w, format); err != nil {
		return err
	}
	text := c.summary() + "\n"
	if len(c.Found) > 0 {
		text = Found(c.Found) + "\n" + text
	}
	return write(w, text)
}

// withSharedLacks keeps only the first finding about each missing input, since to supply it once mends them all.
func withSharedLacks(findings []diag.Diagnostic) (shown []diag.Diagnostic) {
	type cause struct {
		lack  string
		other int
	}
	others := 0
	groups := groupInOrder(findings, func(d diag.Diagnostic) cause {
		if d.Code == diag.MissingInput {
			return cause{lack: d.Message}
		}
		others++
		return cause{other: others}
	})
	for _, same := range groups {
		shown = append(shown, saidOnce(same))
	}
	return shown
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
