package review

import (
	"errors"
	"slices"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// joinFailures makes one *diag.Error of those of several builds, which may share a broken base.
func joinFailures(errs ...error) error {
	var joined *diag.Error
	for _, err := range errs {
		failure, ok := errors.AsType[*diag.Error](err)
		if !ok {
			failure, ok = errors.AsType[*diag.Error](diag.Resolve(new(source.Set), err))
		}
		switch {
		case ok && joined == nil:
			first := *failure
			joined = &first
		case ok:
			joined.Diagnostics = diag.Distinct(slices.Concat(joined.Diagnostics, failure.Diagnostics))
		}
	}
	if joined == nil {
		return nil
	}
	return joined
}

// excused turns the first error of a failed build into a warning.
func excused(err error, lead string) diag.Diagnostic {
	warning := diag.Diagnostic{Severity: diag.SeverityWarning, Message: lead + ": " + err.Error()}
	if failure, ok := errors.AsType[*diag.Error](err); ok {
		first := failure.Diagnostics[slices.IndexFunc(failure.Diagnostics, func(d diag.Diagnostic) bool { return d.Severity == diag.SeverityError })]
		warning.Location, warning.Message = first.Location, lead+": "+first.Message
	}
	return warning
}

// newWarnings goes by files and not lines, which the change may have moved.
func newWarnings(before, after []diag.Diagnostic) []diag.Diagnostic {
	return slices.DeleteFunc(slices.Clone(after), func(d diag.Diagnostic) bool {
		return slices.ContainsFunc(before, func(old diag.Diagnostic) bool {
			return old.File == d.File && old.Code == d.Code && old.Message == d.Message
		})
	})
}
