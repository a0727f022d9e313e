package check

import (
	"cmp"
	"slices"

	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
)

// namedFindings is those of one Target, or with no name of none.
type namedFindings struct {
	name     string
	findings workspace.Findings
}

// gather returns each finding of one sort once, ordered by file and line. Overlays give one
// object different names, so the message of the first stands for all.
func gather(all []namedFindings, sort func(workspace.Findings) []diag.Diagnostic) []diag.Diagnostic {
	wording := map[diag.Mistake]string{}
	var gathered diag.Gathering
	for _, each := range all {
		// Within one build, two messages that differ are two findings.
		own := map[diag.Mistake]bool{}
		for _, d := range sort(each.findings) {
			if mistake := diag.MistakeOf(d); d.Line > 0 && !own[mistake] {
				own[mistake] = true
				wording[mistake] = cmp.Or(wording[mistake], d.Message)
				d.Message = wording[mistake]
			}
			gathered.Add(each.name, d)
		}
	}
	findings := gathered.All()
	slices.SortStableFunc(findings, func(a, b diag.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return findings
}

// sumSkipped gives the notes on what was not validated once, for all the builds that have one among some findings.
func (r *run) sumSkipped(findings []diag.Diagnostic) []diag.Diagnostic {
	skipped := map[string]validate.Skipped{}
	for _, o := range r.outcomes {
		if len(o.skipped) > 0 {
			sum := validate.Skipped{}
			sum.Add(o.skipped)
			// A cluster may be named as a folder is.
			sum.Add(skipped[o.name])
			skipped[o.name] = sum
		}
	}

	var builds []string
	var others []diag.Diagnostic
	codes := map[diag.Code]bool{}
	for _, d := range findings {
		if validate.IsSkipNote(d) {
			builds = append(builds, d.Builds...)
			codes[d.Code] = true
		} else {
			others = append(others, d)
		}
	}
	slices.Sort(builds)
	sums := slices.DeleteFunc(validate.SumSkipped(slices.Compact(builds), skipped), func(d diag.Diagnostic) bool { return !codes[d.Code] })
	return append(sums, others...)
}
