package review

import (
	"context"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
)

// strays reports the changed files of units that no entry leads to. Where the answer stands
// for the whole repository, and nothing shows what has changed in one, it is not compared.
func (c *comparison) strays(ctx context.Context, readByFolders map[string]bool) (outcomes []outcome) {
	for _, stray := range c.change.Strays(ctx) {
		note := strayNote(stray)
		if !c.after.Scope.IsWhole || stray.IsDormant || readByFolders[stray.Path] || c.after.Policy().Drops(note) {
			outcomes = append(outcomes, outcome{warnings: c.after.Sort([]diag.Diagnostic{note}).New})
			continue
		}
		why := diag.Diagnostic{
			Severity: diag.SeverityError,
			Location: stray.At,
			Message:  "no entry leads to the units in it",
			Hint:     note.Hint,
		}
		if stray.ChartHint != "" {
			why.Message = "nothing installs this chart"
		}
		outcomes = append(outcomes, leftOut(stray.At.File, "has changed", diag.Failure([]diag.Diagnostic{why}, nil), false))
	}
	return outcomes
}

func strayNote(stray workspace.Stray) diag.Diagnostic {
	if stray.ChartHint != "" {
		note := diag.Coded(diag.NoEntry, stray.At, "this chart has changed")
		note.Hint = stray.ChartHint
		return note
	}
	if stray.At.Line == 0 {
		return diag.Coded(diag.NoEntry, stray.At, "this file defined some")
	}
	return diag.Coded(diag.NoEntry, stray.At, "this file has changed")
}
