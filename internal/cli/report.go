package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/report"
	"github.com/kply/kply/internal/support/parallel"
)

// reportError prints a failure on standard error.
func (a *app) reportError(err error) {
	a.report(diagnosticsOf(err))
	if bug, ok := errors.AsType[*parallel.Panic](err); ok && a.stackTrace {
		fmt.Fprintf(a.stderr, "%s", bug.Stack)
	}
}

func diagnosticsOf(err error) []kply.Diagnostic {
	if failure, ok := errors.AsType[*kply.Error](err); ok && !errors.Is(err, context.Canceled) {
		return failure.Diagnostics
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	return []kply.Diagnostic{{Severity: kply.SeverityError, Message: err.Error()}}
}

// summarize prints a line for people, unless a program is reading the diagnostics.
func (a *app) summarize(format string, args ...any) {
	if !report.IsForPrograms(a.format) {
		fmt.Fprintf(a.stderr, format+"\n", args...)
	}
}

// report prints diagnostics on standard error, in the format that was asked for.
func (a *app) report(diagnostics []kply.Diagnostic) {
	if a.format == kply.FormatSARIF {
		a.gathered = append(a.gathered, diagnostics...)
	} else if len(diagnostics) > 0 {
		a.printDiagnostics(diagnostics)
	}
}

// flushReport ends the run's diagnostics, if their format is one document.
func (a *app) flushReport() {
	if a.format == kply.FormatSARIF && (!a.diagnosticsAreResult || len(a.gathered) > 0) {
		a.printDiagnostics(a.gathered)
	}
}

func (a *app) printDiagnostics(diagnostics []kply.Diagnostic) {
	_ = kply.WriteDiagnostics(a.stderr, a.colored(a.format, a.stderr), diagnostics) // There is nowhere else to tell of it.
}

// say prints a warning or note that points at no file.
func (a *app) say(severity kply.Severity, message string) {
	a.report([]kply.Diagnostic{{Severity: severity, Message: message}})
}
