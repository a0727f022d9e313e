package report

import (
	"strings"

	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/diag"
)

// commentLimit is GitHub's 65,536 characters, less some for what a caller adds.
// It is counted in bytes, of which a character has at least one.
const commentLimit = 65536 - 512

// markdown writes a diff for a pull request: a summary, what must not be missed,
// the changes folded, and what is not compared.
func (r diffReport) markdown() string {
	var losses, notCompared, warnings, changes []markdownBlock
	for _, section := range r.losses {
		w := changeText{signFirst: true}
		w.losses("", section)
		losses = append(losses, section.block(w.String()))
	}
	if len(r.NotCompared) > 0 {
		notCompared = []markdownBlock{{heading: "Not compared", lines: notComparedLines(r.NotCompared)}}
	}
	if invalid := r.invalid(); invalid != nil {
		warnings = []markdownBlock{{heading: "Errors", lines: diagnosticLines("", invalid...)}}
	}
	if lines := warningLines(r.Warnings); lines != nil {
		warnings = append(warnings, markdownBlock{heading: "Warnings", lines: lines})
	}
	for _, section := range r.sparings {
		w := changeText{signFirst: true}
		w.losses("", section)
		warnings = append(warnings, section.block(w.String()))
	}
	for _, section := range r.changes {
		w := changeText{signFirst: true}
		w.objects("", section)
		block := section.block(w.String())
		block.folded = Counted(len(section.objects), "object")
		changes = append(changes, block)
	}
	for _, section := range r.chartSections() {
		w := changeText{signFirst: true}
		section.write(&w, "")
		lines := strings.Split(strings.TrimSuffix(w.String(), "\n"), "\n")
		changes = append(changes, markdownBlock{heading: section.heading, language: "diff", lines: lines})
	}
	summary := r.markdownSummary()
	return summary + fitMarkdown(commentLimit-len(summary), [][]markdownBlock{losses, warnings, changes}, notCompared)
}

func (r diffReport) markdownSummary() string {
	summary := "No object changes.\n"
	if totals := r.totals(); totals != "" {
		summary = "**" + totals + "**\n"
	}
	if r.count(func(o diff.Object) bool { return o.DataAtStake != "" }) > 0 {
		summary += "\n> [!CAUTION]\n> This change can destroy data. See what is marked DATA AT STAKE.\n"
	}
	if len(r.Found) > 0 {
		summary += "\n" + found(r.Found, codeSpan) + "\n"
	}
	if r.DefaultRevision != "" {
		summary += "\n" + comparedWith(r.DefaultRevision, codeSpan) + "\n"
	}
	return summary
}

// block moves names that are too many for a heading to the top of the text.
func (s diffSection) block(text string) markdownBlock {
	const longestHeading = 400
	b := markdownBlock{heading: s.heading(strings.Join(s.names(codeSpan), ", ")), language: "diff"}
	if len(b.heading) > longestHeading {
		b.heading = s.heading(s.size)
		for _, line := range wrapped(s.names(OneLine)) {
			b.lines = append(b.lines, "# "+line)
		}
	}
	for line := range strings.Lines(text) {
		b.lines = append(b.lines, strings.TrimSuffix(line, "\n"))
	}
	return b
}

// warningLines leaves out what has a section of its own.
func warningLines(warnings []diag.Diagnostic) []string {
	var lines []string
	for _, d := range warnings {
		if d.Code != diag.NotCompared && d.Severity != diag.SeverityError {
			lines = append(lines, diagnosticLines("", d)...)
		}
	}
	return lines
}
