package diag

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
)

// Severity says how much a Diagnostic weighs.
type Severity string

// An error fails a command, a warning does under --strict, and a note never does.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityNote    Severity = "note"
)

// Diagnostic is an error, warning or note with its place in the user's files.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	// Code is set on warnings and notes, on a warning that was made an error, and on all that check finds.
	Code Code `json:"code,omitempty"`
	source.Location
	// EndColumn is just past the key or the value at Location. It is 0 if that is not known.
	EndColumn int    `json:"endColumn,omitempty"`
	Message   string `json:"message"`
	// Source is the line at Location, unless it could hold a Secret's value.
	Source string `json:"source,omitempty"`
	// Hint says how to fix it.
	Hint string `json:"hint,omitempty"`
	// Related lists other places that take part.
	Related []Related `json:"related,omitempty"`
	// Via lists the kustomization entries that led here, outermost first.
	Via []source.Location `json:"via,omitempty"`
	// Builds names the builds that it is about, where a command has made several.
	Builds []string `json:"builds,omitempty"`

	key key
	// file is the text that Location points into, or nil.
	file *source.File
}

// Related is a second place that a Diagnostic speaks of.
type Related struct {
	source.Location
	Message string `json:"message"`
}

// Equal reports whether two Diagnostics say the same, at the same places.
func (d Diagnostic) Equal(other Diagnostic) bool {
	return d.identity() == other.identity() && d.EndColumn == other.EndColumn && d.Source == other.Source && d.Hint == other.Hint &&
		slices.Equal(d.Related, other.Related) && slices.Equal(d.Via, other.Via) && slices.Equal(d.Builds, other.Builds)
}

// String returns the first line of the message as the command prints it.
func (d Diagnostic) String() string {
	text := string(d.Severity) + ": " + d.Message
	if d.File != "" {
		text = d.Location.String() + ": " + text
	}
	if d.Code != "" {
		text += " [" + string(d.Code) + "]"
	}
	return text
}

// Error is a failure with everything that is known about it.
type Error struct {
	// Diagnostics holds at least one error, after any warnings met on the way.
	Diagnostics []Diagnostic

	cause error
}

func (e *Error) Error() string {
	var lines []string
	for _, d := range e.Diagnostics {
		if d.Severity == SeverityError {
			lines = append(lines, d.String())
		}
	}
	return strings.Join(lines, "\n")
}

// Unwrap lets errors.Is find causes such as context.Canceled and fs.ErrNotExist.
func (e *Error) Unwrap() error { return e.cause }

// Conclude resolves what a piece of work recorded, and the error that it ended
// with, if any. It returns either the warnings and notes, or an *Error.
func (r *Reporter) Conclude(files *source.Set, policy Policy, err error) ([]Diagnostic, error) {
	if excess := r.onlyExcess(err); excess != nil {
		return nil, Resolve(files, excess)
	}
	var kept []*Problem
	for _, p := range r.problems {
		if !slices.Contains(policy.Ignore, p.code) {
			kept = append(kept, p)
		}
	}
	all := policy.Apply(r.withheldFrom(resolve(files, r.traced(kept))))
	failed := err != nil || slices.ContainsFunc(all, IsError)
	if !failed {
		return all, nil
	}
	return nil, &Error{Diagnostics: append(all, r.withheldFrom(resolve(files, r.traced(problemsIn(err))))...), cause: err}
}

// Coded returns a warning or a note about a place that is resolved already.
func Coded(code Code, at source.Location, format string, args ...any) Diagnostic {
	var rep Reporter
	rep.Warn(code, source.Pos{}, format, args...)
	d := rep.Diagnostics(new(source.Set), nil)[0]
	d.Location = at
	return d
}

// IsError reports whether d is an error, and no warning or note.
func IsError(d Diagnostic) bool { return d.Severity == SeverityError }

// Errors returns the errors among some diagnostics.
func Errors(all []Diagnostic) []Diagnostic {
	return slices.DeleteFunc(slices.Clone(all), func(d Diagnostic) bool { return !IsError(d) })
}

// Warnings returns the warnings and the notes among some diagnostics.
func Warnings(all []Diagnostic) []Diagnostic { return slices.DeleteFunc(slices.Clone(all), IsError) }

// Resolve turns err into an *Error. It returns nil for nil.
func Resolve(files *source.Set, err error) error {
	_, err = new(Reporter).Conclude(files, Policy{}, err)
	return err
}

// resolve orders problems by place, and says each thing once per source line.
func resolve(files *source.Set, problems []*Problem) []Diagnostic {
	type said struct {
		file, what string
		line       int
	}
	seen := map[said]bool{}
	var all []Diagnostic
	searches := 0
	for _, p := range problems {
		at := files.Locate(p.at)
		key := said{at.File, inOutput(files, p.at, cmp.Or(string(p.code), p.Error())), at.Line}
		if at.Line == 0 {
			key.what = p.Error()
		} else if RuleOf(p.code).Error {
			key.what = inOutput(files, p.at, p.Error())
		}
		if seen[key] {
			continue
		}
		seen[key] = true
		d := Diagnostic{
			Severity: p.severity(),
			Code:     p.code,
			Location: at,
			Message:  redact.Text(inOutput(files, p.at, p.Error())),
			Hint:     p.hint,
		}
		d.key = p.key()
		d.file = files.File(p.at)
		if p.suggest != nil && searches < MaxSuggestions {
			d.Hint = cmp.Or(p.suggest(), p.hint)
			searches++
		}
		if !p.at.IsSecret() && !files.IsConcealed(p.at) {
			d.Source = redact.Text(quoted(d.file, at.Line))
			d.EndColumn = endOfToken(d.Source, at.Column)
		}
		for _, m := range p.related {
			d.Related = append(d.Related, Related{files.Locate(m.at), inOutput(files, m.at, m.message)})
		}
		for _, entry := range p.via {
			d.Via = append(d.Via, files.Locate(entry))
		}
		all = append(all, d)
	}
	slices.SortStableFunc(all, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return all
}

// inOutput adds to a message which piece of a program's output it is about, if any.
func inOutput(files *source.Set, at source.Pos, message string) string {
	if what := files.Printed(at); what != "" {
		return message + " (in " + what + ")"
	}
	return message
}

func (p *Problem) severity() Severity {
	switch {
	case p.code == "" || RuleOf(p.code).Error && !p.isDoubted:
		return SeverityError
	case RuleOf(p.code).Note:
		return SeverityNote
	}
	return SeverityWarning
}
