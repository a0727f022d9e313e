package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// A gap is why one rule was not applied to an object. It ends the phrase "3 rules ...".
type gap string

// noSchema stands for all the rules of an object at once.
const noSchema gap = ""

// needing is the gap of the objects that fit a release, and not the one that is assumed.
func needing(release string) gap { return gap(needingPrefix + release) }

const needingPrefix = "needs "

// Skipped counts what was not checked in one build, by reason and kind.
type Skipped map[gap]map[string]int

func (s Skipped) add(reason gap, kind string, count int) {
	if s[reason] == nil {
		s[reason] = map[string]int{}
	}
	s[reason][kind] += count
}

// Add counts those of another build too.
func (s Skipped) Add(other Skipped) {
	for reason, counts := range other {
		for kind, count := range counts {
			s.add(reason, kind, count)
		}
	}
}

func (s Skipped) report(rep *diag.Reporter) {
	for _, reason := range slices.Sorted(maps.Keys(s)) {
		s.note(reason, rep)
	}
}

func (s Skipped) note(reason gap, rep *diag.Reporter) {
	release, needsRelease := strings.CutPrefix(string(reason), needingPrefix)
	switch {
	case reason == noSchema:
		total, kinds := tally(s[reason], "object")
		rep.Warn(diag.NoSchema, source.Pos{}, "no schema for %s: %s", total, kinds)
	case needsRelease:
		total, kinds := tally(s[reason], "object")
		rep.Warn(diag.OtherRelease, source.Pos{}, "%s takes %s: %s", release, total, kinds)
	default:
		total, kinds := tally(s[reason], "rule")
		rep.Warn(diag.NotChecked, source.Pos{}, "%s %s: %s", total, reason, kinds)
	}
}

// IsSkipNote reports whether d counts what was not checked.
func IsSkipNote(d diag.Diagnostic) bool {
	return d.Code == diag.NoSchema || d.Code == diag.NotChecked || d.Code == diag.OtherRelease
}

// SumSkipped returns one note for each reason, which counts over some builds and names those that it is about.
func SumSkipped(builds []string, skipped map[string]Skipped) (notes []diag.Diagnostic) {
	sum := Skipped{}
	reached := map[gap][]string{}
	for _, build := range builds {
		sum.Add(skipped[build])
		for reason := range skipped[build] {
			reached[reason] = append(reached[reason], build)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(sum)) {
		var rep diag.Reporter
		sum.note(reason, &rep)
		note := rep.Diagnostics(new(source.Set), nil)[0]
		note.Builds = reached[reason]
		notes = append(notes, note)
	}
	return notes
}

func tally(counts map[string]int, noun string) (total, each string) {
	var parts []string
	sum := 0
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		sum += counts[kind]
		parts = append(parts, fmt.Sprintf("%s (%d)", kind, counts[kind]))
	}
	if sum != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", sum, noun), strings.Join(parts, ", ")
}
