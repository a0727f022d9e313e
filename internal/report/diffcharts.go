package report

import (
	"fmt"
	"strconv"

	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/source"
)

// chartSection is something that a diff says once of all charts.
type chartSection struct {
	heading string
	write   func(w *changeText, indent string)
}

func (r diffReport) chartSections() (sections []chartSection) {
	if bumps := diff.Bumps(r.Builds); bumps != nil {
		sections = append(sections, chartSection{"Version labels of charts", func(w *changeText, indent string) { w.bumps(indent, bumps) }})
	}
	if fields := volatileIn(r.Builds); fields != nil {
		const heading = "Random, and so new at each upgrade or sync"
		sections = append(sections, chartSection{heading, func(w *changeText, indent string) { w.volatile(indent, fields) }})
	}
	return sections
}

func (w *changeText) bumps(indent string, bumps []diff.Bump) {
	for _, bump := range bumps {
		note := Counted(bump.Objects, "object") + " of " + FirstOf(bump.Dirs, fewNames)
		if bump.Restarted > 0 {
			note += "; new pods for " + strconv.Itoa(bump.Restarted)
		}
		w.change(indent, bump.Change, note)
	}
}

// fewNames is how many builds a note at the end of a line names.
const fewNames = 2

// volatileField is one of a build.
type volatileField struct {
	diff.VolatileField
	dir string
}

func volatileIn(builds []diff.Build) (fields []volatileField) {
	for _, build := range builds {
		for _, field := range build.Volatile {
			fields = append(fields, volatileField{field, build.Dir})
		}
	}
	return fields
}

// volatile gives one line to what one line of a template prints for several releases.
func (w *changeText) volatile(indent string, fields []volatileField) {
	type printed struct {
		at         source.Location
		kind, path string
	}
	for _, same := range groupInOrder(fields, func(f volatileField) printed { return printed{f.Source, f.Ref.Kind, f.Path} }) {
		first := same[0]
		note := first.dir
		if len(same) > 1 {
			note += fmt.Sprintf(" and %d more", len(same)-1)
		}
		note += ", from " + fileAndLine(first.Source)
		if first.MayBeKept {
			note += ", unless its lookup keeps the old value"
		}
		w.line(indent, "~", first.Ref.Kind+"/"+first.Ref.Name+" "+first.Path, note)
	}
}
