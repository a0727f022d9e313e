package review

import (
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// errorsOf returns what stopped a build, without the way there, so that builds which share a fault say the same.
func errorsOf(err error) []diag.Diagnostic {
	var errs []diag.Diagnostic
	for _, d := range diag.Of(err) {
		if d.Severity == diag.SeverityError {
			errs = append(errs, diag.Diagnostic{Severity: d.Severity, Code: d.Code, Location: d.Location, Message: d.Message, Hint: d.Hint})
		}
	}
	return errs
}

// coded returns a warning or note about a place that is resolved already.
func coded(code diag.Code, at source.Location, text string) diag.Diagnostic {
	var rep diag.Reporter
	rep.Warn(code, source.Pos{}, "%s", text)
	d := rep.Diagnostics(new(source.Set), nil)[0]
	d.Location = at
	return d
}

// newWarnings returns those of after that before lacks. A change may move a
// warning to another line, file or folder, or rename the object that it speaks of, so
// each old one excuses one like it: the most alike that there is.
func newWarnings(before, after []diag.Diagnostic) []diag.Diagnostic {
	type likeness struct {
		code                  diag.Code
		file, message, source string
	}
	if len(before) == 0 {
		return after
	}
	for _, likenessOf := range []func(diag.Diagnostic) likeness{
		func(d diag.Diagnostic) likeness { return likeness{d.Code, d.File, d.Message, d.Source} },
		func(d diag.Diagnostic) likeness { return likeness{d.Code, filepath.Base(d.File), d.Message, ""} },
		func(d diag.Diagnostic) likeness { return likeness{d.Code, "", d.Message, d.Source} },
		func(d diag.Diagnostic) likeness {
			if d.Source == "" {
				return likeness{d.Code, "", d.Message, ""}
			}
			var wording string
			if d.Code == "" {
				// Only its words tell what kind of mistake it is: a line such as "spec:" is in every file.
				wording = namesInMessage().ReplaceAllString(d.Message, "")
			}
			return likeness{d.Code, filepath.Base(d.File), wording, d.Source}
		},
	} {
		before, after = without(before, after, likenessOf), without(after, before, likenessOf)
	}
	return after
}

// namesInMessage fits the names, keys and indexes that a rename or a move changes.
var namesInMessage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`( in namespace)? "[^"]*"|\[[^]]*\]|\.\d+`) })

// excuse settles what the old side of a Pair excuses, whether or not the two build.
// That an object was not validated is never excused, or it would pass for valid.
func (p *Pair) excuse(policy diag.Policy) {
	isError := func(d diag.Diagnostic) bool { return d.Severity == diag.SeverityError }
	old := slices.Concat(p.Before.Warnings, slices.DeleteFunc(slices.Clone(diag.Of(p.Before.Err)), isError))
	p.Before.Warnings = slices.DeleteFunc(old, validate.IsSkipNote)
	if p.After.Err == nil {
		return
	}
	failure := *diag.AsError(p.After.Err) // The copy keeps the cause.
	excusable := slices.DeleteFunc(slices.Clone(p.Before.Warnings), isError)
	failure.Diagnostics = slices.DeleteFunc(newWarnings(excusable, failure.Diagnostics), policy.Drops)
	p.After.Err = &failure
}

// without takes out of all one diagnostic for each of others that has its key.
func without[K comparable](all, others []diag.Diagnostic, key func(diag.Diagnostic) K) []diag.Diagnostic {
	counts := map[K]int{}
	for _, d := range others {
		counts[key(d)]++
	}
	var rest []diag.Diagnostic
	for _, d := range all {
		if counts[key(d)]--; counts[key(d)] < 0 {
			rest = append(rest, d)
		}
	}
	return rest
}
