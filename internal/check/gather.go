package check

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// gather says each finding once, by file and line. Overlays give one object other
// names, so findings at one place are the same if they differ only in what they quote.
func gather(outcomes []outcome) []diag.Diagnostic {
	type mistake struct {
		at   source.Location
		what string
	}
	names := regexp.MustCompile(`"[^"]*"( in namespace "[^"]*")?`)
	wording := map[mistake]string{}
	var gathered diag.Gathering
	for _, o := range outcomes {
		// Within one build, other names are other objects.
		own := map[mistake]bool{}
		for _, d := range o.findings {
			if m := (mistake{d.Location, names.ReplaceAllString(d.Message, "")}); d.Line > 0 && !own[m] {
				own[m], wording[m] = true, cmp.Or(wording[m], d.Message)
				d.Message = wording[m]
			}
			gathered.Add(o.name, d)
		}
	}
	findings := gathered.All()
	slices.SortStableFunc(findings, func(a, b diag.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return findings
}

// SumSkipped takes some of r's findings, and gives the notes on what was not validated once for all their builds.
func (r *Result) SumSkipped(findings []diag.Diagnostic) []diag.Diagnostic {
	var builds []string
	var others []diag.Diagnostic
	for _, d := range findings {
		if validate.IsSkipNote(d) {
			builds = append(builds, d.Builds...)
		} else {
			others = append(others, d)
		}
	}
	slices.Sort(builds)
	return append(validate.SumSkipped(slices.Compact(builds), r.skipped), others...)
}
