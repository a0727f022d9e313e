package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/diag"
)

// Options says how to compare, and what counts as a failure.
type Options struct {
	Differ *diff.Differ
	// Policy holds for the warnings that only the new side has, and for what is not compared.
	Policy diag.Policy
	// KeepGoing gives a Result even if some builds have broken.
	KeepGoing bool
	// AllowPartial makes a note, not a warning, of a Pair that OnlyLacks.
	AllowPartial bool
}

// Pair is the old and the new state of one build. Its names need not be folders.
type Pair struct {
	Name string
	// OldName is set if the old state has another name, and Moved if that is a difference in itself.
	OldName string
	Moved   bool
	// Was and Is tell which of the two states there are.
	Was, Is       bool
	Before, After Side
	// IsUnit tells that it is a unit of a cluster, or its entry.
	IsUnit bool
	// Required makes it a failure that the new state does not build, even if the old did not either.
	Required bool
	// Obstacle, if not nil, is why it cannot be compared here, through no fault of the change.
	Obstacle error
	// OnlyLacks tells that it is not compared only for want of an input.
	OnlyLacks bool
}

// Result is what differs, and what could not be told.
type Result struct {
	Builds      []diff.Build
	NotCompared []NotCompared
	Unchanged   []string
	Warnings    []diag.Diagnostic
}

// NotCompared is a build that may have changed in ways that a diff does not show,
// or a folder that may hold such builds.
type NotCompared struct {
	Dir string `json:"dir"`
	// Reason says in a few words why, and Errors in full.
	Reason string            `json:"reason"`
	Errors []diag.Diagnostic `json:"errors"`
}

// comparison gathers the Result for some Pairs.
type comparison struct {
	Options
	// then says when the old state was, as in "at main".
	then     string
	result   Result
	warnings diag.Gathering
	// failure is that of the first build that has broken, and failures what all of them said.
	failure  *diag.Error
	failures diag.Gathering
}

// run returns an error and no Result if a build has broken. Under KeepGoing, and
// for what only a strict Policy refuses, it returns both.
func (c *comparison) run(pairs []Pair) (*Result, error) {
	for _, p := range pairs {
		c.add(p)
	}
	if c.failure != nil && !c.KeepGoing {
		return nil, c.errorWith(nil)
	}
	slices.Sort(c.result.Unchanged)
	c.result.Warnings = c.warnings.All()
	warnings := c.Policy.Apply(slices.Clone(c.result.Warnings))
	if c.failure != nil || slices.ContainsFunc(warnings, func(d diag.Diagnostic) bool { return d.Severity == diag.SeverityError }) {
		return &c.result, c.errorWith(warnings)
	}
	return &c.result, nil
}

func (c *comparison) errorWith(warnings []diag.Diagnostic) error {
	joined := *cmp.Or(c.failure, new(diag.Error)) // The copy keeps the cause.
	joined.Diagnostics = slices.Concat(warnings, c.failures.All())
	return &joined
}

func (c *comparison) add(p Pair) {
	switch {
	case p.Obstacle != nil && p.Required:
		c.fail(p.Name, "cannot be built here", p.Obstacle)
	case p.Obstacle != nil:
		c.leaveOut(p, "cannot be built here", p.Obstacle)
	case p.After.Err == nil:
		c.compare(p)
	case p.Before.Err == nil || p.Required:
		c.fail(p.Name, "does not build", p.After.Err)
	default:
		c.leaveOut(p, "builds neither now nor "+c.then, p.After.Err)
	}
}

func (c *comparison) compare(p Pair) {
	build := diff.Build{Op: fielddiff.Changed, Dir: p.Name, IsUnit: p.IsUnit, OldDir: p.OldName, WasBroken: p.Before.Err != nil}
	if !p.Was {
		build.Op = fielddiff.Added
	} else if !p.Is {
		build.Op = fielddiff.Removed
	}
	if build.WasBroken {
		c.leaveOut(p, "did not build "+c.then, p.Before.Err)
	}
	c.warn(p.Name, newWarnings(p.Before.Warnings, p.After.Warnings)...)
	build.Objects, build.Reordered = c.Differ.Compare(p.Before.Side, p.After.Side)
	if build.Objects != nil || build.Reordered || build.WasBroken || p.Was != p.Is || p.Moved {
		c.result.Builds = append(c.result.Builds, build)
	} else {
		c.result.Unchanged = append(c.result.Unchanged, p.Name)
	}
}

// fail records a build that the change has broken, or that was asked for.
func (c *comparison) fail(name, reason string, err error) {
	c.failure = cmp.Or(c.failure, diag.AsError(err))
	c.failures.Add(name, diag.Of(err)...)
	c.result.NotCompared = append(c.result.NotCompared, NotCompared{name, reason, errorsOf(err)})
}

// leaveOut records what cannot be compared, though the change may be sound.
func (c *comparison) leaveOut(p Pair, reason string, err error) {
	gap := NotCompared{p.Name, reason, errorsOf(err)}
	c.result.NotCompared = append(c.result.NotCompared, gap)
	first := gap.Errors[0]
	warning := coded(diag.NotCompared, first.Location, fmt.Sprintf("%s %s: %s", p.Name, reason, first.Message))
	if c.AllowPartial && p.OnlyLacks {
		warning.Severity = diag.SeverityNote
	}
	c.warn("", warning)
}

func (c *comparison) warn(build string, warnings ...diag.Diagnostic) {
	for _, d := range warnings {
		if !c.Policy.Drops(d) {
			c.warnings.Add(build, d)
		}
	}
}
