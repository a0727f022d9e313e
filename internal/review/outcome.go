package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/diag"
)

// outcome is what a diff has to say of one pair, or with no name of something else.
type outcome struct {
	name string
	// build is nil unless something differs.
	build       *diff.Build
	isUnchanged bool
	warnings    []diag.Diagnostic

	// gap is set if it is not compared, and onlyLacks if that is only for want of an input.
	gap       *NotCompared
	onlyLacks bool
	// failure is set if the change has broken it, or it was asked for. said then holds its warnings and errors.
	failure error
	said    []diag.Diagnostic

	// unreached holds why a unit is not rendered, if the change does not reach it.
	unreached *diag.Diagnostic
	// ifUnclaimed takes its place if a file has changed that nothing is known to read.
	ifUnclaimed *outcome
}

func failed(name, reason string, said []diag.Diagnostic, failure error) outcome {
	return outcome{name: name, gap: &NotCompared{name, reason, errorsOf(failure)}, failure: failure, said: said}
}

// leftOut returns the outcome for something that cannot be compared, though the change may be sound.
func leftOut(name, reason string, err error, onlyLacks bool) outcome {
	return outcome{name: name, gap: &NotCompared{name, reason, errorsOf(err)}, onlyLacks: onlyLacks}
}

// errorsOf returns what stopped a build, without the way there, so that builds which share a fault say the same.
func errorsOf(err error) []diag.Diagnostic {
	var errs []diag.Diagnostic
	for _, d := range diag.Errors(diag.Of(err)) {
		errs = append(errs, diag.Diagnostic{Severity: d.Severity, Code: d.Code, Location: d.Location, Message: d.Message, Hint: d.Hint})
	}
	return errs
}

func (c *comparison) conclude(outcomes []outcome) (*Result, error) {
	var result Result
	var warnings, failures diag.Gathering
	var failure error
	for _, o := range outcomes {
		warnings.Add(o.name, o.warnings...)
		failures.Add(o.name, o.said...)
		failure = cmp.Or(failure, o.failure)
		if o.build != nil {
			result.Builds = append(result.Builds, *o.build)
		}
		if o.gap != nil {
			result.NotCompared = append(result.NotCompared, *o.gap)
		}
		if o.isUnchanged {
			result.Unchanged = append(result.Unchanged, o.name)
		}
	}
	if failure != nil && !c.KeepGoing {
		return nil, diag.Failure(failures.All(), failure)
	}

	warnings.Add("", c.after.Sort(c.blindSpots(outcomes)).New...)
	slices.Sort(result.Unchanged)
	result.Warnings = warnings.All()
	strict := diag.Policy{Strict: c.after.Policy().Strict}.Apply(slices.Clone(result.Warnings))
	return &result, diag.Failure(slices.Concat(strict, failures.All()), failure)
}

// blindSpots returns a warning for what is not compared, and a note for what is
// not rendered and not reached. Those that share a cause share one.
func (c *comparison) blindSpots(outcomes []outcome) (said []diag.Diagnostic) {
	var gaps, unreached causes
	for _, o := range outcomes {
		switch {
		case o.gap != nil && o.failure == nil:
			gaps.add(o.name, o.gap.Reason, o.gap.Errors[0], o.onlyLacks)
		case o.unreached != nil:
			unreached.add(o.name, "", *o.unreached, true)
		}
	}

	for _, cause := range gaps.all {
		warning := diag.Coded(diag.NotCompared, cause.first.Location, "%s %s: %s", cause.subject(), cause.reason, cause.first.Message)
		if c.AllowPartial && cause.onlyLacks {
			warning.Severity = diag.SeverityNote
		}
		said = append(said, warning)
	}
	for _, cause := range unreached.all {
		said = append(said, notRendered(cause.subject()+", which the change does not reach", cause.first))
	}
	return said
}

// notRendered returns a note with the first error of a unit.
func notRendered(subject string, first diag.Diagnostic) diag.Diagnostic {
	note := diag.Coded(diag.NotRendered, first.Location, "%s: %s", subject, first.Message)
	note.Hint = first.Hint
	return note
}

// causes gathers the names of builds by why something is missing of them.
type causes struct {
	all     []*cause
	byWords map[[2]string]*cause
}

type cause struct {
	names     []string
	reason    string
	first     diag.Diagnostic
	onlyLacks bool
}

func (c *causes) add(name, reason string, first diag.Diagnostic, onlyLacks bool) {
	words := [2]string{reason, first.Message}
	if c.byWords[words] == nil {
		if c.byWords == nil {
			c.byWords = map[[2]string]*cause{}
		}
		c.byWords[words] = &cause{reason: reason, first: first, onlyLacks: onlyLacks}
		c.all = append(c.all, c.byWords[words])
	}
	c.byWords[words].names = append(c.byWords[words].names, name)
}

// subject names the first few.
func (c *cause) subject() string {
	const most = 3
	if len(c.names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(c.names[:most], ", "), len(c.names)-most)
	}
	return strings.Join(c.names, ", ")
}
