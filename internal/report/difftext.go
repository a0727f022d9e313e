package report

import (
	"strings"

	"github.com/fatih/color"
)

// text writes a diff for a terminal. It is empty if nothing differs.
func (r diffReport) text(colours palette) string {
	w := changeText{colours: colours}
	heading := func(section diffSection, attributes ...color.Attribute) {
		names := strings.Join(wrapped(section.names(OneLine)), "\n")
		w.WriteString(colours.paint(section.heading(names), attributes...) + "\n")
	}
	for _, section := range r.losses {
		heading(section, color.Bold, color.FgRed)
		w.losses("  ", section)
		w.WriteString("\n")
	}
	for _, section := range r.sparings {
		heading(section, color.Bold)
		w.losses("  ", section)
		w.WriteString("\n")
	}
	for _, section := range r.changes {
		heading(section, color.Bold)
		w.objects("  ", section)
		w.WriteString("\n")
	}
	for _, section := range r.chartSections() {
		w.WriteString(colours.paint(section.heading, color.Bold) + "\n")
		section.write(&w, "  ")
		w.WriteString("\n")
	}
	if len(r.NotCompared) > 0 {
		w.WriteString(colours.paint("Not compared", color.Bold, color.FgRed) +
			"\n  " + strings.Join(notComparedLines(r.NotCompared), "\n  ") + "\n\n")
	}
	if w.Len() > 0 || r.hiddenFields() > 0 {
		w.WriteString(r.totals() + "\n")
	}
	return w.String()
}
