package kply

import (
	"errors"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

type (
	// Diagnostic is an error, warning or note with its place in the user's files.
	Diagnostic = diag.Diagnostic
	// Related is a second place that a Diagnostic speaks of.
	Related = diag.Related
	// Location is a file, line and column.
	Location = source.Location
	// Severity says how much a Diagnostic weighs.
	Severity = diag.Severity
	// Code names a kind of warning or note; docs/reference/codes.md lists them.
	Code = diag.Code
	// Error is the type of the errors that this package returns.
	Error = diag.Error
)

// An error fails a build, a warning fails a strict one, and a note fails nothing.
const (
	SeverityError   = diag.SeverityError
	SeverityWarning = diag.SeverityWarning
	SeverityNote    = diag.SeverityNote
)

// asError makes an *Error of an error that has no position. It returns nil for nil.
func asError(err error) error {
	if _, ok := errors.AsType[*Error](err); ok {
		return err
	}
	return diag.Resolve(new(source.Set), err)
}
