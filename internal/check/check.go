// Package check finds the mistakes in a repository: it builds every kustomization
// that no other includes, renders the clusters, validates all their objects, and
// gives advice on what was written.
package check

import (
	"context"
	"fmt"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/check/advice"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/worklog"
	"github.com/kply/kply/resmap"
)

// Checker checks one state of a repository, once.
type Checker struct {
	// Builder traces its builds.
	Builder *build.Builder
	// Roots are searched for kustomizations, less those that are Excluded.
	Roots    []string
	Excluded func(path string) bool
	Clusters []review.Cluster
	// Earlier, if set, is as in gitops.Options. It has been applied to Roots.
	Earlier   func(path string) string
	Validator *validate.Validator
	// AllowPartial makes a note of each unit that only lacks an input.
	AllowPartial bool

	adviser *advice.Adviser
}

// Result is what a Checker has found.
type Result struct {
	// Findings holds each once, with the builds and units that it reaches, by file and line.
	Findings []diag.Diagnostic
	// Builds and Units name what was checked.
	Builds, Units []string
	// Unbuilt holds what was read for each of the others, which have no objects to check.
	Unbuilt map[string]*reads.Log
	// Reads holds all that was read.
	Reads []*reads.Log

	skipped map[string]validate.Skipped
}

// outcome is what came of one build or unit, or with no name of something else.
type outcome struct {
	name     string
	findings []diag.Diagnostic
	// reads is nil if there is no telling.
	reads   *reads.Log
	built   bool
	usage   []advice.Usage
	skipped validate.Skipped
}

// add takes note of some outcomes, and returns the names of those that were built.
func (r *Result) add(outcomes []outcome) (built []string) {
	for _, o := range outcomes {
		if o.reads != nil {
			r.Reads = append(r.Reads, o.reads)
		}
		if o.built {
			built = append(built, o.name)
		} else {
			r.Unbuilt[o.name] = o.reads
		}
	}
	return built
}

// Run checks everything. A mistake is a finding: it fails only if it cannot start, or is cancelled.
func (c Checker) Run(ctx context.Context) (Result, error) {
	c.adviser = new(advice.Adviser)
	result := Result{Unbuilt: map[string]*reads.Log{}, skipped: map[string]validate.Skipped{}}
	var outcomes []outcome
	for _, cluster := range c.Clusters {
		outcomes = append(outcomes, c.checkCluster(ctx, cluster, &result)...)
	}
	dirs, unreadable, err := c.topKustomizations(ctx, result.Reads)
	if err != nil {
		return result, err
	}
	builds := make([]outcome, len(dirs))
	parallel.Each(len(dirs), func(i int) { builds[i] = c.checkBuild(ctx, dirs[i]) })
	result.Builds = result.add(builds)
	outcomes = append(append(outcomes, builds...), outcome{findings: diag.Of(diag.Resolve(c.Builder.Files(), unreadable))})
	outcomes = append(outcomes, c.unused(ctx, outcomes, &result))

	result.Findings = gather(outcomes)
	for _, o := range outcomes {
		if len(o.skipped) > 0 {
			o.skipped.Add(result.skipped[o.name]) // A cluster may be named as a folder is.
			result.skipped[o.name] = o.skipped
		}
	}
	return result, ctx.Err()
}

func (c Checker) checkBuild(ctx context.Context, dir string) (o outcome) {
	o.name = c.Builder.Name(dir)
	defer func() {
		if value := recover(); value != nil {
			o.findings = diag.Of(fmt.Errorf("kply has a bug, met while checking %s: %w", o.name, parallel.Caught(value)))
		}
	}()
	built, err := c.Builder.Build(ctx, dir)
	if o.reads, o.built = built.Reads, err == nil; o.built {
		ctx, end := worklog.Begin(ctx, "checking this kustomization", c.Builder.Files().Locate(built.At))
		defer end()
		o.usage = c.advise([]build.Result{built}, c.Builder.Files(), built.Report)
		o.skipped, err = examine(ctx, built.Objects, c.Validator)
	}
	o.findings = built.Report.Diagnostics(c.Builder.Files(), diag.At(built.At, err))
	return o
}

// examine does all that there is to do with finished objects.
func examine(ctx context.Context, objects *resmap.ResMap, validator *validate.Validator) (validate.Skipped, error) {
	// Some faults show only when an object is printed.
	if _, err := objects.Print(ctx); err != nil {
		return nil, err
	}
	return validator.Examine(manifest.Roots(objects.Resources()), objects.Report)
}

func (c Checker) checkCluster(ctx context.Context, cluster review.Cluster, result *Result) []outcome {
	rendered, err := cluster.Render(ctx, gitops.Options{Trace: true, Earlier: c.Earlier})
	if err != nil {
		failed := []outcome{{name: cluster.Name, findings: diag.Of(err), reads: rendered.Reads}}
		result.add(failed)
		return failed
	}
	result.Reads = append(result.Reads, rendered.Reads)
	validator := c.Validator.WithCRDs(manifest.Roots(rendered.Objects()))
	outcomes := make([]outcome, len(rendered.Units))
	parallel.Each(len(outcomes), func(i int) {
		u := rendered.Units[i]
		ctx, end := worklog.Begin(ctx, "checking this unit", rendered.Files.Locate(u.At()))
		defer end()
		o := outcome{name: cluster.Prefix + u.Shown(), reads: u.Reads, built: u.Err == nil}
		err := u.Err
		if err == nil {
			o.usage = c.advise(u.Builds, rendered.Files, u.Report)
			o.skipped, err = examine(ctx, u.Objects, validator)
		}
		o.findings = u.Report.Diagnostics(rendered.Files, diag.At(u.At(), err))
		for n := range o.findings {
			if d := &o.findings[n]; d.Severity == diag.SeverityError && u.OnlyLacks() {
				if d.Message = "not checked: " + d.Message; c.AllowPartial {
					d.Severity = diag.SeverityNote
				}
			}
		}
		outcomes[i] = o
	})
	result.Units = append(result.Units, result.add(outcomes)...)
	ctx, end := worklog.Begin(ctx, "checking this entry", source.Location{File: cluster.Name})
	defer end()
	usage := c.advise(rendered.Builds, rendered.Files, rendered.Report)
	skipped, err := examine(ctx, rendered.Unowned(rendered.Report), validator)
	return append(outcomes, outcome{name: cluster.Name, findings: rendered.Report.Diagnostics(rendered.Files, err), usage: usage, skipped: skipped})
}
