package cli

import (
	"fmt"
	"strings"

	"github.com/kply/kply"
)

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// buildsAndUnits counts the two kinds of thing that a command works on, and leaves out one that there is none of.
func buildsAndUnits(builds, units int) string {
	switch {
	case units == 0:
		return counted(builds, "kustomization")
	case builds == 0:
		return counted(units, "unit")
	}
	return counted(builds, "kustomization") + " and " + counted(units, "unit")
}

// firstOf joins some names, and counts the rest.
func firstOf(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, %d more", strings.Join(names[:most], ", "), len(names)-most)
}

func fileAndLine(at kply.Location) string {
	return kply.Location{File: at.File, Line: at.Line}.String()
}

// drawBranches draws a tree. line writes a node after the drawing that leads to it, and returns its children.
func drawBranches[T any](root T, line func(drawing string, node T) []T) {
	var draw func(node T, branch, trunk string)
	draw = func(node T, branch, trunk string) {
		children := line(branch, node)
		for i, child := range children {
			if i < len(children)-1 {
				draw(child, trunk+"├── ", trunk+"│   ")
			} else {
				draw(child, trunk+"└── ", trunk+"    ")
			}
		}
	}
	draw(root, "", "")
}

// headingWidth is how long a list of names may be and stay on one line.
const headingWidth = 100

// wrapped joins names with commas into lines of about headingWidth.
func wrapped(names []string) []string {
	var lines []string
	for _, name := range names {
		last := len(lines) - 1
		switch {
		case last < 0:
			lines = []string{name}
		case len(lines[last])+len(name) < headingWidth:
			lines[last] += ", " + name
		default:
			lines[last] += ","
			lines = append(lines, name)
		}
	}
	return lines
}
