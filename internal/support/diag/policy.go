package diag

import (
	"errors"
	"slices"

	"github.com/kply/kply/internal/support/source"
)

// Policy says what becomes of warnings.
type Policy struct {
	// Strict makes them errors.
	Strict bool
	// Ignore lists the codes to drop.
	Ignore []Code
	// Silences, if set, tells of more to drop. It is called concurrently.
	Silences func(Diagnostic) bool
}

// Drops reports whether a diagnostic is waived, and not to be shown.
func (p Policy) Drops(d Diagnostic) bool {
	rule := RuleOf(d.Code)
	isWaivable := !rule.Incomplete && (rule.Error || d.Severity != SeverityError)
	return isWaivable && (slices.Contains(p.Ignore, d.Code) || p.Silences != nil && p.Silences(d))
}

// Apply returns what becomes of some diagnostics. It reuses the slice.
func (p Policy) Apply(all []Diagnostic) []Diagnostic {
	all = slices.DeleteFunc(all, p.Drops)
	for i := range all {
		if p.Strict && all[i].Severity == SeverityWarning {
			all[i].Severity = SeverityError
		}
	}
	return all
}

// AsError returns the *Error in err, or nil for nil. An error that is not resolved gets no place.
func AsError(err error) *Error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		failure, _ = errors.AsType[*Error](Resolve(new(source.Set), err))
	}
	return failure
}

// Failure returns an *Error with some diagnostics, or nil if none of them is an error. cause may be nil.
func Failure(all []Diagnostic, cause error) error {
	if !slices.ContainsFunc(all, IsError) {
		return nil
	}
	return &Error{Diagnostics: all, cause: cause}
}

// Of returns the diagnostics of an error, which may be nil.
func Of(err error) []Diagnostic {
	if err == nil {
		return nil
	}
	return AsError(err).Diagnostics
}

// Diagnostics is Conclude for a caller whose result they are: it returns the
// warnings and notes together with the errors in err, which may be nil.
func (r *Reporter) Diagnostics(files *source.Set, err error) []Diagnostic {
	warnings, err := r.Conclude(files, Policy{}, err)
	return append(warnings, Of(err)...)
}

// CheckCode refuses a code that cannot be waived.
func CheckCode(code Code) error {
	var codes []string
	for _, rule := range rules {
		switch {
		case rule.Code == code && rule.Incomplete:
			return Errorf(source.Pos{}, "%s tells what is not checked at all, and cannot be ignored", code)
		case rule.Code == code:
			return nil
		}
		codes = append(codes, string(rule.Code))
	}
	return Errorf(source.Pos{}, "there is no code %q", code).Hint(DidYouMean(string(code), codes))
}
