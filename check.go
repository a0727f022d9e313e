package kply

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/kply/kply/internal/check"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/glob"
)

// CheckOptions configures Check.
type CheckOptions struct {
	// Options holds for the builds. They are validated, whatever Validate says, and FS must be nil.
	Options
	// Roots are the folders in which to look for kustomizations.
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

// IgnoreRule drops the warnings or notes of a Code in the files that a Path or pattern covers, or if that is empty in all.
type IgnoreRule = check.Rule

// newPolicy is for the commands that heed rules and comments.
func newPolicy(ctx context.Context, strict bool, codes []Code, rules []IgnoreRule) diag.Policy {
	return diag.Policy{Strict: strict, Ignore: codes, Silences: check.Silencer(ctx, rules)}
}

// CheckResult is what Check has found.
type CheckResult struct {
	// Findings holds each once, with the builds and units that it reaches, by file and line.
	Findings []Diagnostic
	// Builds and Units name what was checked, and NotChecked what could not be built or rendered.
	Builds, Units, NotChecked []string
	// Ignored counts the findings that were silenced, and Old those that the revision has too.
	Ignored, Old int
}

// Failed reports whether one of the findings is an error.
func (r *CheckResult) Failed() bool { return slices.ContainsFunc(r.Findings, isError) }

// Check builds every kustomization under the roots that no other includes,
// renders the clusters, validates their objects and gives advice. It writes
// nothing. Mistakes are its result: it fails only if it cannot check.
func Check(ctx context.Context, options CheckOptions) (*CheckResult, error) {
	result, err := options.check(ctx)
	return result, asError(err)
}

func (o CheckOptions) check(ctx context.Context) (*CheckResult, error) {
	w, err := NewBuilder(o.Options).workspace()
	if err != nil {
		return nil, err
	}
	var earlier review.Copy
	if o.Against != "" {
		start := cmp.Or(o.Roots...)
		if o.Roots == nil && len(o.Clusters) > 0 {
			start = cmp.Or(o.Clusters[0].Entries...)
		}
		if earlier, err = w.Open(ctx, start, o.Against); err != nil {
			return nil, err
		}
		defer earlier.Close()
	}
	checker, err := o.checker(ctx, w)
	if err != nil {
		return nil, err
	}
	found, err := checker.Run(ctx)
	if err != nil {
		return nil, err
	}
	if len(found.Builds)+len(found.Units)+len(found.Findings) == 0 {
		return nil, errors.New("there is no kustomization and no entry to check")
	}
	result := &CheckResult{Findings: found.Findings, Builds: found.Builds, Units: found.Units, NotChecked: slices.Sorted(maps.Keys(found.Unbuilt))}
	if o.Against != "" && len(found.Findings) > 0 {
		old, err := o.checkEarlier(ctx, checker, earlier, found.Reads)
		if err != nil {
			return nil, err
		}
		result.Findings = earlier.Brought(old.Findings, found.Findings, slices.Concat(old.Builds, old.Units))
		result.Old = len(found.Findings) - len(result.Findings)
		for _, name := range result.NotChecked {
			isNew := func(d Diagnostic) bool { return isError(d) && slices.Contains(d.Builds, name) }
			if warning, reached := earlier.StillBroken(name, found.Unbuilt[name]); reached && !slices.ContainsFunc(result.Findings, isNew) {
				result.Findings = append(result.Findings, warning)
			}
		}
	}
	result.Findings = found.SumSkipped(result.Findings)
	result.Ignored = len(result.Findings)
	result.Findings = newPolicy(ctx, o.Strict, o.IgnoreWarnings, o.Ignore).Apply(result.Findings)
	result.Ignored -= len(result.Findings)
	return result, nil
}

func (o CheckOptions) checker(ctx context.Context, w review.Workspace) (check.Checker, error) {
	validator, err := newValidator(o.Options)
	c := check.Checker{
		Builder: newTracingBuilder(o.Options).builder, Excluded: glob.NewSet(o.Exclude...).Covers,
		Clusters: forReview(o.Clusters, o.External), Validator: validator, AllowPartial: o.AllowPartial,
	}
	for _, root := range o.Roots {
		c.Roots = append(c.Roots, w.Absolute(root))
		c.Roots = append(c.Roots, discover.Hidden(ctx, w.Absolute(root))...)
	}
	return c, err
}

// checkEarlier checks the revision as now was checked.
func (o CheckOptions) checkEarlier(ctx context.Context, now check.Checker, earlier review.Copy, read []*reads.Log) (check.Result, error) {
	if err := earlier.Write(ctx, read); err != nil {
		return check.Result{}, err
	}
	then := now
	then.Builder, then.Earlier, then.Roots = newTracingBuilder(o.Options).builder, earlier.Path, nil
	then.Excluded = func(path string) bool { return now.Excluded(earlier.Original(path)) }
	for _, root := range now.Roots {
		if _, err := os.Stat(earlier.Path(root)); err == nil {
			then.Roots = append(then.Roots, earlier.Path(root))
		}
	}
	if len(then.Roots) < len(now.Roots) {
		// A new root may have moved from one that is no longer named.
		then.Roots = append(then.Roots, earlier.Deleted(ctx)...)
	}
	then.Validator = o.validatorAt(ctx, earlier, now.Validator)
	return then.Run(ctx)
}

// validatorAt takes each schema file that a revision has from there, so that what a stricter schema refuses is new.
// If none has changed it returns now, which has read and compiled them already.
func (o CheckOptions) validatorAt(ctx context.Context, earlier review.Copy, now *validate.Validator) *validate.Validator {
	o.Schemas = slices.Clone(o.Schemas)
	changed := false
	for i, file := range o.Schemas {
		if path := earlier.Path(file.Name); earlier.Original(path) != path {
			if data, err := budget.From(ctx).ReadFile(path); err == nil && !bytes.Equal(data, file.Data) {
				o.Schemas[i].Data, changed = data, true
			}
		}
	}
	if !changed {
		return now
	}
	then, err := newValidator(o.Options)
	if err != nil {
		return now // Schemas that were unusable then refused nothing that can be compared.
	}
	return then
}
