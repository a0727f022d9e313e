package check

import (
	"slices"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace"
)

// outcomeKey pairs the outcomes of two times.
type outcomeKey struct {
	kind workspace.Kind
	name string
}

// newSince sorts the findings of now into those that a change has brought, and the others.
//
// A finding is old if its Target had it. A warning is old too if the same file had it for any Target, since
// it is about what was written there. An error that spreads to a sound Target is new: that one is now broken.
func newSince(change *workspace.Change, now, then *run) (sorted []namedFindings) {
	earlier := map[outcomeKey]outcome{}
	for _, o := range then.outcomes {
		earlier[outcomeKey{o.kind, o.name}] = o
	}
	ofRemoved, warningsByFile := leftBehind(now, then)

	for _, o := range now.outcomes {
		old, existed := earlier[outcomeKey{o.kind, o.name}]
		excuses := old.findings
		if !existed {
			// It may be one that has moved, or a folder that another used to include.
			excuses = ofRemoved
		}
		// A blind spot is reported even if the revision had it too.
		excuses = slices.DeleteFunc(slices.Clone(excuses), isBlindSpot)
		isKept := func(subject diag.Subject) bool { return old.subjects[subject] && o.subjects[subject] }
		findings := change.Sort(o.findings, excuses, isKept)
		findings = excuseSpread(change, findings, old.findings, warningsByFile)
		if warning, isHidden := hiddenByOldFailure(change, o, findings); isHidden {
			findings.New = append(findings.New, change.After.Sort([]diag.Diagnostic{warning}).New...)
		}
		sorted = append(sorted, namedFindings{o.name, findings})
	}
	return append([]namedFindings{{findings: workspace.Findings{New: change.Notes}}}, sorted...)
}

func isBlindSpot(d diag.Diagnostic) bool { return d.Code == diag.NotRendered }

// leftBehind returns the old findings of the Targets that are gone, and all old warnings by their files.
func leftBehind(now, then *run) (ofRemoved []diag.Diagnostic, warningsByFile map[string][]diag.Diagnostic) {
	remains := map[outcomeKey]bool{}
	for _, o := range now.outcomes {
		remains[outcomeKey{o.kind, o.name}] = true
	}
	warningsByFile = map[string][]diag.Diagnostic{}
	seen := map[diag.Mistake]bool{}
	for _, o := range then.outcomes {
		if !remains[outcomeKey{o.kind, o.name}] {
			ofRemoved = append(ofRemoved, o.findings...)
		}
		for _, d := range diag.Warnings(o.findings) {
			if d.File != "" && !isBlindSpot(d) && !seen[diag.MistakeOf(d)] {
				seen[diag.MistakeOf(d)] = true
				warningsByFile[d.File] = append(warningsByFile[d.File], d)
			}
		}
	}
	return ofRemoved, warningsByFile
}

// excuseSpread moves to Old the warnings that their files had for other Targets. own is what this one had.
func excuseSpread(
	change *workspace.Change, findings workspace.Findings, own []diag.Diagnostic, byFile map[string][]diag.Diagnostic,
) workspace.Findings {
	everyObject := func(diag.Subject) bool { return true }
	var brought []diag.Diagnostic
	for _, d := range findings.New {
		others := change.Before.Sort(diag.Subtract(byFile[d.File], own, everyObject)).New
		if !diag.IsError(d) && len(diag.Subtract([]diag.Diagnostic{d}, others, everyObject)) == 0 {
			findings.Old = append(findings.Old, d)
		} else {
			brought = append(brought, d)
		}
	}
	findings.New = brought
	return findings
}

// hiddenByOldFailure returns a warning for a Target that fails as it did before, if the change reaches it: its failure may hide more.
func hiddenByOldFailure(change *workspace.Change, o outcome, findings workspace.Findings) (warning diag.Diagnostic, isHidden bool) {
	isFailure := func(d diag.Diagnostic) bool { return diag.IsError(d) || d.Code == diag.MissingInput }
	if o.state == "" || o.state == workspace.StateRendered || slices.ContainsFunc(findings.New, isFailure) {
		return warning, false
	}
	why := "it does not build"
	if slices.ContainsFunc(findings.Old, func(d diag.Diagnostic) bool { return d.Code == diag.MissingInput }) {
		why = "kply lacks an input for it"
	}
	warning = diag.Coded(diag.NotCompared, source.Location{}, "%s is changed, and cannot be checked, as %s", o.name, why)
	// That is so only under AllowPartial.
	if !slices.ContainsFunc(findings.Old, diag.IsError) {
		warning.Severity = diag.SeverityNote
	}
	return warning, o.inputs == nil || change.Changes.Reach(o.inputs)
}
