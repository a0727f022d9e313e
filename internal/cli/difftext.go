package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/kply/kply"
)

// headingWidth is how long a list of folders may be and stay on one line.
const headingWidth = 100

// diffSection is some folders, and what they have in common.
type diffSection struct {
	// oldDir is where the one folder was, if elsewhere.
	oldDir string
	dirs   []string
	// remark holds no text of the user's.
	remark  string
	objects []kply.ObjectDiff
	// brief leaves out the content of added objects.
	brief bool
}

// diffSections returns the changes to objects, and then what happens to whole folders.
func diffSections(result *kply.DiffResult) []diffSection {
	var sections []diffSection
	for _, group := range result.Groups() {
		sections = append(sections, diffSection{dirs: group.Dirs, objects: group.Objects})
	}
	for _, build := range result.Builds {
		own := diffSection{oldDir: build.OldDir, dirs: []string{build.Dir}, objects: build.Objects, brief: true}
		switch {
		case build.Op == kply.OpAdded:
			own.remark = "new"
		case build.Op == kply.OpRemoved:
			own.remark = "deleted"
		case build.WasBroken:
			own.remark = "did not build before"
		case build.Reordered:
			own.remark, own.objects = "objects come in another order", nil
		case build.OldDir == "":
			continue
		case len(build.Objects) == 0:
			own.remark = "same objects"
		default:
			own.objects = nil
		}
		if i := slices.IndexFunc(sections, func(s diffSection) bool { return slices.Equal(s.dirs, own.dirs) }); i >= 0 {
			sections[i].oldDir, sections[i].remark = own.oldDir, own.remark
		} else {
			sections = append(sections, own)
		}
	}
	return sections
}

// heading writes each folder through quote.
func (s diffSection) heading(quote func(string) string, separator string) string {
	var names []string
	for _, dir := range s.dirs {
		names = append(names, quote(dir))
	}
	heading := strings.Join(names, separator)
	if s.oldDir != "" {
		heading = quote(s.oldDir) + " -> " + heading
	}
	if s.remark != "" {
		heading += " (" + s.remark + ")"
	}
	return heading
}

func (s diffSection) isWide() bool { return len(strings.Join(s.dirs, ", ")) > headingWidth }

// diffText writes a diff for a terminal. No difference is no text.
func diffText(result *kply.DiffResult, colours palette) string {
	w := changeText{colours: colours}
	for _, section := range diffSections(result) {
		separator := ", "
		if section.isWide() {
			separator = ",\n"
		}
		w.WriteString(colours.paint(section.heading(onOneLine, separator), color.Bold) + "\n")
		w.objects("  ", section)
		w.WriteString("\n")
	}
	if len(result.NotCompared) > 0 {
		w.WriteString(colours.paint("Not compared", color.Bold, color.FgRed) + "\n  " + strings.Join(notComparedLines(result.NotCompared), "\n  ") + "\n\n")
	}
	if w.Len() > 0 {
		w.WriteString(diffTotals(result) + "\n")
	}
	return w.String()
}

// diffMarkdown writes a diff for a pull request. All text of the user's is in
// code spans and fences that are longer than any run of backticks in it.
func diffMarkdown(result *kply.DiffResult) string {
	if isSame(result) {
		return ""
	}
	var out strings.Builder
	out.WriteString("**" + diffTotals(result) + "**\n")
	if len(result.NotCompared) > 0 {
		text := strings.Join(notComparedLines(result.NotCompared), "\n") + "\n"
		fence := backticksAround(text, 3)
		out.WriteString("\n#### Not compared\n\n" + fence + "\n" + text + fence + "\n")
	}
	for _, section := range diffSections(result) {
		if section.isWide() && len(section.dirs) > 1 {
			fmt.Fprintf(&out, "\n#### %d kustomizations\n\n%s\n", len(section.dirs), section.heading(codeSpan, ",\n"))
		} else {
			out.WriteString("\n#### " + section.heading(codeSpan, ", ") + "\n")
		}
		w := changeText{signFirst: true}
		if w.objects("", section); w.Len() > 0 {
			fence := backticksAround(w.String(), 3)
			out.WriteString("\n" + fence + "diff\n" + w.String() + fence + "\n")
		}
	}
	return out.String()
}

func codeSpan(text string) string {
	text = onOneLine(text)
	ticks := backticksAround(text, 1)
	if len(ticks) > 1 {
		// The blanks part it from a backtick at either end of the text.
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func backticksAround(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

func diffTotals(result *kply.DiffResult) string {
	var parts []string
	if len(result.Builds) > 0 {
		parts = append(parts, objectTotals(result))
	}
	if len(result.NotCompared) > 0 {
		parts = append(parts, fmt.Sprintf("Not compared: %d", len(result.NotCompared)))
	}
	return strings.Join(parts, ". ")
}

func objectTotals(result *kply.DiffResult) string {
	counts := map[kply.Op]int{}
	for _, build := range result.Builds {
		for _, object := range build.Objects {
			counts[object.Op]++
		}
	}
	var parts []string
	for _, op := range []kply.Op{kply.OpChanged, kply.OpAdded, kply.OpRemoved} {
		if counts[op] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[op], op))
		}
	}
	if parts == nil {
		parts = []string{"none changed"}
	}
	totals := "Objects: " + strings.Join(parts, ", ")
	if len(result.Builds) > 1 {
		totals += fmt.Sprintf(", in %d kustomizations", len(result.Builds))
	}
	return totals
}
