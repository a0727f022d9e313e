package kply

import (
	"io"
	"slices"

	"github.com/kply/kply/internal/check"
	"github.com/kply/kply/internal/kube/plan"
	"github.com/kply/kply/internal/report"
	"github.com/kply/kply/internal/review"
)

// Format is a way to write a result, as the command does. Each method WriteAs
// says which it takes. For any other it fails, and writes nothing.
type Format = report.Format

// FormatColor is FormatText with the escape codes of a terminal, and is taken wherever that is. FormatGitHub is the
// annotations of GitHub Actions. It and FormatSARIF name files from the top of the repository around the working folder.
const (
	FormatText     = report.Text
	FormatColor    = report.Color
	FormatMarkdown = report.Markdown
	FormatJSON     = report.JSON
	FormatGitHub   = report.GitHub
	FormatSARIF    = report.SARIF
	FormatTree     = report.Tree
	FormatDOT      = report.DOT
	FormatMermaid  = report.Mermaid
)

// WriteDiagnostics writes the warnings of a result, or the Diagnostics of an Error, in
// FormatText, FormatGitHub, FormatSARIF or FormatJSON, which gives each a line.
func WriteDiagnostics(w io.Writer, format Format, diagnostics []Diagnostic) error {
	return asError(report.Diagnostics(diagnostics).Write(w, format))
}

// WriteAs takes the Formats of WriteDiagnostics. In FormatText and FormatGitHub a summary follows the findings.
func (r *CheckResult) WriteAs(w io.Writer, format Format) error {
	result := check.Result{Findings: r.Findings, Builds: r.Builds, Units: r.Units, NotChecked: r.NotChecked, Ignored: r.Ignored, Old: r.Old}
	return asError(report.Check{Result: result, Found: r.Found}.Write(w, format))
}

// WriteAs takes FormatText, which leaves the Warnings out, FormatJSON, and FormatMarkdown, which fits a comment on GitHub.
func (r *DiffResult) WriteAs(w io.Writer, format Format) error {
	result := review.Result{Builds: r.Builds, NotCompared: r.NotCompared, Unchanged: r.Unchanged, Warnings: r.Warnings}
	return asError(report.Diff{Result: result, Found: r.Found, DefaultRevision: r.defaultRevision}.Write(w, format))
}

// WriteAs takes FormatText, which gives each folder and unit a line.
func (r *AffectedResult) WriteAs(w io.Writer, format Format) error {
	names := slices.Concat(r.Folders, r.Units)
	slices.Sort(names)
	return asError(report.Names(names).Write(w, format))
}

// WriteAs takes FormatText and FormatJSON.
func (e *Explanation) WriteAs(w io.Writer, format Format) error {
	return asError(report.Explanation(*e).Write(w, format))
}

// WriteAs writes the units, not their objects. It takes FormatJSON, FormatTree, FormatDOT and FormatMermaid.
func (r *Rendering) WriteAs(w io.Writer, format Format) error {
	if format == FormatJSON {
		return asError(report.WriteJSON(w, r))
	}
	units := make(report.Units, len(r.Units)+len(r.Unseen))
	for i, u := range slices.Concat(r.Units, r.Unseen) {
		units[i] = report.Unit{
			Name:     u.String(),
			Parent:   u.Parent,
			WaitsFor: u.WaitsFor,
			State:    u.State,
			Objects:  u.Objects,
			Errors:   u.Errors,
		}
	}
	return asError(units.Write(w, format))
}

// WriteAs takes FormatText, which lists AllFiles, and FormatTree, FormatDOT and FormatMermaid, which draw the folders.
func (d *Dependencies) WriteAs(w io.Writer, format Format) error {
	bases := report.Bases{Root: d.Dir, Files: d.AllFiles(), Includes: map[string][]string{}}
	for _, each := range d.all() {
		for _, included := range each.Includes {
			bases.Includes[each.Dir] = append(bases.Includes[each.Dir], included.Dir)
		}
	}
	return asError(bases.Write(w, format))
}

// WriteAs takes FormatText.
func (r *PlanResult) WriteAs(w io.Writer, format Format) error {
	shown := report.Plan{OnlyLive: r.OnlyLive}
	for _, object := range r.Objects {
		shown.Objects = append(shown.Objects, plan.Step{Ref: object.Ref, Action: object.Action, Changes: object.Changes})
	}
	for _, loss := range r.Losses {
		shown.Losses = append(shown.Losses, report.Loss(loss))
	}
	return asError(shown.Write(w, format))
}
