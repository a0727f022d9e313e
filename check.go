package kply

import (
	"context"
	"slices"

	"github.com/kply/kply/internal/check"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
)

// CheckOptions configures Check. What it leaves open is taken from kply.yaml.
type CheckOptions struct {
	// Options holds for the builds. They are validated, whatever Validate says.
	Options
	// GitOps holds for every cluster, beneath its own.
	GitOps
	// Roots are the folders in which to look for kustomizations and clusters. With no Roots and no
	// Clusters, all that kply.yaml lists is checked, or else all that is found in the working folder.
	Roots []string
	// Exclude holds paths, or patterns for them, in which not to look.
	Exclude []string
	// Clusters are rendered, and their units checked.
	Clusters []Cluster
	// AllowPartial makes a note of each unit that only lacks an input. Otherwise that is an error.
	AllowPartial bool
	// Against, if set, is a git revision as for DiffAgainst. What is found there too is left out.
	Against string
	// Ignore drops warnings and notes by their place, as the comment kply:ignore CODE does.
	Ignore []IgnoreRule
}

// CheckResult is what Check has found.
type CheckResult struct {
	// Findings holds each once, with the builds and units that it reaches, by file and line.
	Findings []Diagnostic
	// Builds and Units name what was checked, and NotChecked what could not be built or rendered.
	Builds, Units, NotChecked []string
	// Ignored counts the findings that were silenced, and Old those that the revision has too.
	Ignored, Old int
	// Found names the clusters, if they were neither named nor listed in kply.yaml.
	Found []string
}

// Failed reports whether one of the findings is an error.
func (r *CheckResult) Failed() bool { return slices.ContainsFunc(r.Findings, diag.IsError) }

// Check builds every kustomization under the roots that no other includes,
// renders the clusters, validates their objects and gives advice. It writes
// nothing. Mistakes are its result: it fails only if it cannot check.
func Check(ctx context.Context, options CheckOptions) (*CheckResult, error) {
	request := options.request()
	request.Roots = options.Roots
	request.Here = true
	request.Exclude = options.Exclude
	request.Clusters = clustersOf(options.Clusters)
	request.Supplies = options.supplies()
	request.Against = options.Against
	request.Waivers = options.Ignore
	options.Validate = true
	how := check.Options{AllowPartial: options.AllowPartial}

	return inWorkspace(options.Options, options.config(), func(w *workspace.Workspace, files *snapshot.Snapshot) (*CheckResult, error) {
		if options.Against == "" {
			e, err := w.Evaluate(ctx, files, request, nil)
			if err != nil {
				return nil, err
			}
			found, err := check.Check(ctx, e, how)
			return newCheckResult(found, e), err
		}
		change, err := w.Compare(ctx, files, request)
		if err != nil {
			return nil, err
		}
		found, err := check.Change(ctx, change, how)
		return newCheckResult(found, change.After), err
	})
}

func newCheckResult(found *check.Result, e *workspace.Evaluation) *CheckResult {
	if found == nil {
		return nil
	}
	return &CheckResult{
		Findings: found.Findings, Builds: found.Builds, Units: found.Units, NotChecked: found.NotChecked,
		Ignored: found.Ignored, Old: found.Old, Found: foundIn(e.Scope),
	}
}
