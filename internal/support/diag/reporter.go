package diag

import (
	"fmt"
	"slices"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/version"
)

// Reporter collects the warnings and notes of one line of work, and holds its
// budget. It is not safe for concurrent use: parallel work takes a Fork each.
type Reporter struct {
	// Corrected asks for the right answer wherever kustomize has a quirk.
	Corrected bool
	// Kustomize is the release whose quirks and fields count.
	Kustomize version.Kustomize
	// Muted lists codes that are not recorded for the time being.
	Muted []Code

	problems []*Problem
	seen     map[*Problem]bool
	budget   *budget.Budget
	accrued  int64
	withheld map[string]bool
	// origin is set by Tracing.
	origin func(source.Pos) source.Pos
}

// Warn records a warning. The text follows the general message of its code and
// names the case at hand.
func (r *Reporter) Warn(code Code, at source.Pos, format string, args ...any) *Problem {
	rule := RuleOf(code)
	p := Errorf(at, "%s: %s", rule.Message, fmt.Sprintf(format, args...)).Hint(rule.Hint)
	p.code = code
	p.format = format
	p.args = args
	if !slices.Contains(r.Muted, code) && r.Budget().Spend(at, warningCost+int64(len(p.Error()))) {
		r.problems = append(r.problems, p)
	}
	return p
}

// Keep is the one question that each place with a quirk asks. If it is true,
// the warning has been recorded and the caller does as kustomize does. If not,
// the caller gives the right answer.
func (r *Reporter) Keep(code Code, at source.Pos, format string, args ...any) bool {
	if r.Corrected && RuleOf(code).Corrected || r.Mends(code, AllCases) {
		return false
	}
	r.Warn(code, at, format, args...)
	return true
}

// Mends reports whether the release of kustomize has mended some cases of a quirk.
func (r *Reporter) Mends(code Code, cases Cases) bool {
	if r.Kustomize == version.Kustomize581 {
		return false
	}
	mend := RuleOf(code).Mended
	return mend.Cases == cases && r.Kustomize >= mend.In
}

// Fork returns an empty Reporter with the same settings and budget.
func (r *Reporter) Fork() *Reporter { return r.Spending(r.budget) }

// Join adds what other has recorded. A Problem that arrives by several ways, as
// those of a shared base do, is kept once.
func (r *Reporter) Join(other *Reporter) {
	r.WithholdLike(other)
	for _, p := range other.problems {
		if r.seen == nil {
			r.seen = map[*Problem]bool{}
		}
		if !r.seen[p] && r.Budget().Spend(p.at, joinCost) {
			r.seen[p] = true
			r.problems = append(r.problems, p)
		}
	}
}

// WithholdLike withholds all that another Reporter does.
func (r *Reporter) WithholdLike(other *Reporter) {
	for text := range other.withheld {
		r.Withhold(text)
	}
}

// Codes returns the code of each warning and note, in the order of recording.
func (r *Reporter) Codes() []Code {
	var codes []Code
	for _, p := range r.problems {
		codes = append(codes, p.code)
	}
	return codes
}

// Places returns where the warnings of some codes are.
func (r *Reporter) Places(codes []Code) (places []source.Pos) {
	for _, p := range r.problems {
		if slices.Contains(codes, p.code) {
			places = append(places, p.at)
		}
	}
	return places
}

// Retract takes back the warnings of a code, which later work has made moot.
func (r *Reporter) Retract(code Code) {
	r.problems = slices.DeleteFunc(r.problems, func(p *Problem) bool { return p.code == code })
}

// Without returns a copy of r that lacks the warnings of some codes at some places.
func (r *Reporter) Without(codes []Code, where func(source.Pos) bool) *Reporter {
	rest := r.Aside()
	rest.problems = slices.DeleteFunc(slices.Clone(r.problems), func(p *Problem) bool {
		return slices.Contains(codes, p.code) && where(p.at)
	})
	return rest
}

// Aside returns an empty Reporter for further work on what r has finished. It withholds
// what r does, and may spend what r has left. r stays as it is.
func (r *Reporter) Aside() *Reporter {
	aside := r.Spending(r.Budget().Rest())
	aside.WithholdLike(r)
	return aside
}

// Tracing returns a view of r whose Diagnostics are moved out of what a chart prints, to the place that origin gives for them.
func (r *Reporter) Tracing(origin func(source.Pos) source.Pos) *Reporter {
	view := *r
	view.origin = origin
	return &view
}

func (r *Reporter) traced(problems []*Problem) []*Problem {
	if r.origin == nil {
		return problems
	}
	problems = slices.Clone(problems)
	for i, p := range problems {
		if at := r.origin(p.at); at != p.at {
			moved := *p
			moved.at = at
			moved.related = append([]mention{{p.at, "the chart prints it here"}}, p.related...)
			problems[i] = &moved
		}
	}
	return problems
}
