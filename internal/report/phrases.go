package report

import (
	"fmt"
	"strings"

	"github.com/kply/kply/internal/support/source"
)

// Counted puts a number before a noun that takes an s for its plural.
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// buildsAndUnits counts the two kinds of thing that a command works on, and leaves out one that there is none of.
func buildsAndUnits(builds, units int) string {
	switch {
	case units == 0:
		return Counted(builds, "kustomization")
	case builds == 0:
		return Counted(units, "unit")
	}
	return Counted(builds, "kustomization") + " and " + Counted(units, "unit")
}

// mostNames is how many builds or clusters a sentence names.
const mostNames = 10

// FirstOf joins some names, and counts the rest.
func FirstOf(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Found says what kply has taken for the clusters.
func Found(clusters []string) string { return found(clusters, OneLine) }

func found(clusters []string, quote func(string) string) string {
	return fmt.Sprintf("Found %s: %s.", Counted(len(clusters), "cluster"), FirstOf(quoteAll(clusters, quote), mostNames))
}

// ComparedWith says which revision a change is compared with.
func ComparedWith(revision string) string { return comparedWith(revision, OneLine) }

func comparedWith(revision string, quote func(string) string) string {
	if ref, isMergeBase := strings.CutSuffix(revision, "..."); isMergeBase {
		return "Compared with the merge base of " + quote(ref) + "."
	}
	return "Compared with " + quote(revision) + "."
}

func quoteAll(names []string, quote func(string) string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return quoted
}

func fileAndLine(at source.Location) string {
	return source.Location{File: at.File, Line: at.Line}.String()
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
