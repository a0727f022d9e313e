package report

import (
	"fmt"
	"strings"

	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/diag"
)

// totals is the whole report in a line.
func (r diffReport) totals() string {
	var parts []string
	if len(r.Builds) > 0 {
		parts = append(parts, r.objectTotals())
	}
	if n := r.count(func(o diff.Object) bool { return o.Destroys == loss.Immutable }); n > 0 {
		parts = append(parts, fmt.Sprintf("Cannot be updated: %d", n))
	}
	if n := r.count(func(o diff.Object) bool { return o.DataAtStake != "" }); n > 0 {
		parts = append(parts, fmt.Sprintf("Data at stake: %d", n))
	}
	if n := r.count(func(o diff.Object) bool { return o.Spared == diff.Kept }); n > 0 {
		parts = append(parts, fmt.Sprintf("Kept: %d", n))
	}
	if n := r.count(func(o diff.Object) bool { return o.Spared == diff.NotApplied }); n > 0 {
		parts = append(parts, fmt.Sprintf("Not applied: %d", n))
	}
	if n := r.hiddenFields(); n > 0 {
		parts = append(parts, "Hidden by kply.yaml: "+Counted(n, "field"))
	}
	if len(r.NotCompared) > 0 {
		parts = append(parts, fmt.Sprintf("Not compared: %d", len(r.NotCompared)))
	}
	if n := len(r.invalid()); n > 0 {
		parts = append(parts, fmt.Sprintf("Errors: %d", n))
	}
	return strings.Join(parts, ". ")
}

func (r diffReport) hiddenFields() (n int) {
	for _, build := range r.Builds {
		n += build.HiddenFields
	}
	return n
}

// invalid returns what --validate refuses.
func (r diffReport) invalid() (errs []diag.Diagnostic) {
	for _, d := range r.Warnings {
		if d.Severity == diag.SeverityError {
			errs = append(errs, d)
		}
	}
	return errs
}

func (r diffReport) objectTotals() string {
	var parts []string
	for _, fate := range []string{"removed", "replaced", "recreated", "changed", "added"} {
		if n := r.count(func(o diff.Object) bool { return fateOf(o) == fate }); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, fate))
		}
	}
	switch {
	case parts != nil:
	case r.hiddenFields() > 0:
		parts = []string{"none shown"}
	default:
		parts = []string{"none changed"}
	}
	totals := "Objects: " + strings.Join(parts, ", ")
	if len(r.Builds) > 1 {
		totals += ", in " + sizeOf(r.Builds, isUnitBuild)
	}
	return totals
}

func fateOf(object diff.Object) string {
	if object.Destroys == loss.Replaced || object.Destroys == loss.Recreated && object.Op == fielddiff.Changed {
		return string(object.Destroys)
	}
	return string(object.Op)
}

func (r diffReport) count(is func(diff.Object) bool) (n int) {
	for _, build := range r.Builds {
		for _, object := range build.Objects {
			if is(object) {
				n++
			}
		}
	}
	return n
}
