package workspace

import (
	"slices"
	"sync"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
)

// Findings is what is said of one Target, sorted by what becomes of it.
type Findings struct {
	// New is to be shown. Old is what the revision has too, and Ignored what is waived.
	New, Old, Ignored []diag.Diagnostic
}

// Sort is for findings that are compared with none.
func (e *Evaluation) Sort(all []diag.Diagnostic) (sorted Findings) {
	policy := e.Policy()
	for _, d := range all {
		if policy.Drops(d) {
			sorted.Ignored = append(sorted.Ignored, d)
		} else {
			sorted.New = append(sorted.New, d)
		}
	}
	return sorted
}

// Sort says which of the findings of now the change has brought. isKept tells the objects that both times have.
//
// What the revision waives excuses nothing, so to remove a waiver brings its findings back. A finding
// that comes together with its kply:ignore comment is shown as a note.
func (c *Change) Sort(now, then []diag.Diagnostic, isKept func(diag.Subject) bool) Findings {
	sorted := c.After.Sort(now)
	if len(now) == 0 {
		return sorted
	}
	earlier := c.Before.Sort(then)
	visible := sorted.New
	sorted.New = diag.Subtract(visible, earlier.New, isKept)
	sorted.Old = diag.Others(visible, sorted.New)

	unsilenced := diag.Policy{Ignore: c.After.request.IgnoreCodes, Silences: c.After.Scope.waives}
	commented := slices.DeleteFunc(slices.Clone(sorted.Ignored), unsilenced.Drops)
	for _, d := range diag.Subtract(commented, then, isKept) {
		if c.Changes.Reach(c.placesOf(d)) {
			sorted.Ignored = diag.Others(sorted.Ignored, []diag.Diagnostic{d})
			d.Severity = diag.SeverityNote
			d.Hint = "it is new, and a kply:ignore comment waives it"
			sorted.New = append(sorted.New, d)
		}
	}
	return sorted
}

// placesOf returns the files that could hold a comment on a finding.
func (c *Change) placesOf(d diag.Diagnostic) *reads.Log {
	log := &reads.Log{Files: []string{c.After.Files.Abs(d.File)}}
	for _, related := range d.Related {
		log.Read(c.After.Files.Abs(related.File))
	}
	return log
}

// KeptBetween returns a test for the objects that two Targets both have. Either may be nil.
func KeptBetween(before, after *Target) func(diag.Subject) bool {
	if before == nil || after == nil {
		return func(diag.Subject) bool { return false }
	}
	old, now := sync.OnceValue(before.Subjects), sync.OnceValue(after.Subjects)
	return func(subject diag.Subject) bool { return old()[subject] && now()[subject] }
}
