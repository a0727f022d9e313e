package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/parallel"
)

// The values of --diagnostics.
const (
	formatText   = "text"
	formatJSON   = "json"
	formatGitHub = "github"
	formatSARIF  = "sarif"
)

// findings returns where diagnostics go.
func (a *app) findings() io.Writer {
	if a.diagnosticsAreResult {
		return a.stdout
	}
	return a.stderr
}

// printFindings keeps a failure to write them, where they are the command's result.
func (a *app) printFindings(text string) {
	if _, err := io.WriteString(a.findings(), text); a.diagnosticsAreResult {
		a.unwritten = cmp.Or(a.unwritten, err)
	}
}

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
	if a.format != formatJSON && a.format != formatSARIF {
		a.printFindings(fmt.Sprintf(format+"\n", args...))
	}
}

// report prints diagnostics in the format that was asked for.
func (a *app) report(diagnostics []kply.Diagnostic) {
	if len(diagnostics) == 0 {
		return
	}
	var text strings.Builder
	colours := a.paletteFor(a.findings())
	for _, d := range diagnostics {
		switch a.format {
		case formatJSON:
			line, _ := json.Marshal(d) // Strings and numbers always encode.
			text.WriteString(inertJSON(string(line)) + "\n")
		case formatGitHub:
			d.File = fromRepositoryTop(d.File)
			writeWorkflowCommand(&text, d)
		case formatSARIF:
			a.gathered = append(a.gathered, d)
		case formatText:
			writeDiagnostic(&text, d, colours)
		}
	}
	a.printFindings(text.String())
}

// flushReport ends the run's diagnostics. A log with no results is printed too, since it is what closes old alerts.
func (a *app) flushReport() error {
	if a.format == formatSARIF {
		text, err := jsonText(newSARIF(a.gathered))
		if err != nil {
			return err
		}
		a.printFindings(text)
	}
	return a.unwritten
}

// say prints a warning or note that points at no file.
func (a *app) say(severity kply.Severity, message string) {
	a.report([]kply.Diagnostic{{Severity: severity, Message: message}})
}
