package check

import (
	"context"
	"slices"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/check/advice"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/source"
)

// advise adds the advice on some builds to rep.
func (c Checker) advise(builds []build.Result, files *source.Set, rep *diag.Reporter) (usage []advice.Usage) {
	for _, built := range builds {
		usage = append(usage, c.adviser.Examine(built, files, rep))
	}
	return usage
}

// unused gives the advice that takes all builds and units: on what none of them has a use for.
func (c Checker) unused(ctx context.Context, outcomes []outcome, result *Result) outcome {
	var tally advice.Tally
	for _, o := range outcomes {
		for _, usage := range o.usage {
			tally.Add(o.name, usage)
		}
		if !o.built {
			tally.AddFailed(o.reads)
		}
	}
	unread, log := advice.UnreadManifests(ctx, c.Builder, result.Reads, c.isSearched)
	result.Reads = append(result.Reads, log)
	return outcome{findings: append(tally.Findings(c.isSearched), unread...)}
}

// isSearched reports whether a path is under a root, and not excluded.
func (c Checker) isSearched(path string) bool {
	return !c.Excluded(path) && slices.ContainsFunc(c.Roots, func(root string) bool {
		_, inside := diskpath.NameIn(root, path)
		return inside
	})
}
