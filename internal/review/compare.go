package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/internal/yaml/growth"
)

// comparison is the work on one diff.
type comparison struct {
	Options
	before, after *workspace.Evaluation
	// change is nil if two folders of one time are compared.
	change *workspace.Change
	differ *diff.Differ
}

func newComparison(before, after *workspace.Evaluation, options Options) *comparison {
	differ := &diff.Differ{Corrected: after.Corrected(), ShowSecrets: options.ShowSecrets}
	if !options.ShowHidden {
		differ.Hides = after.Scope.Hides
	}
	return &comparison{Options: options, before: before, after: after, differ: differ}
}

func (c *comparison) checkSchemas() error {
	if !c.Validate {
		return nil
	}
	_, err := c.after.Validator()
	return err
}

// pair is the old and the new state of a folder, a unit or an entry.
type pair struct {
	name string
	// oldName is set if the old state has another name, and moved if that is a difference in itself.
	oldName string
	moved   bool
	// before or after is nil at a time that lacks it.
	before, after *workspace.Target
	// required makes it a failure that the new state does not build, even if the old did not either.
	required bool
	// obstacle, if not nil, is why it cannot be compared here, through no fault of the change.
	obstacle error
	// validators is nil if it is not to be validated.
	validators func() (before, after *validate.Validator)
	// cluster is nil for a folder.
	cluster *clusterChange
	// judge is zero for a folder.
	judge diff.Judge
}

func (c *comparison) folderValidators() (before, after *validate.Validator) {
	after, _ = c.after.Validator() // checkSchemas has seen to that.
	if c.change == nil {
		return nil, after
	}
	before, _ = c.before.Validator() // Schemas that were unusable then refused nothing that can be compared.
	return cmp.Or(before, after), after
}

func isUnrendered(t *workspace.Target) bool { return t != nil && t.State != workspace.StateRendered }

func isLacking(t *workspace.Target) bool { return t != nil && t.State == workspace.StateLacking }

// compare keeps nothing of the pair's Targets, so that they can be released.
func (c *comparison) compare(ctx context.Context, p pair) outcome {
	if !p.after.SameAs(p.before) {
		p.before = c.affordable(p.before)
		p.after = c.affordable(p.after)
	}
	switch {
	case p.obstacle != nil && p.required:
		return failed(p.name, "cannot be built here", diag.Of(p.obstacle), p.obstacle)
	case p.obstacle != nil:
		return leftOut(p.name, "cannot be built here", p.obstacle, false)
	case isLacking(p.after):
		return leftOut(p.name, "cannot be built here", p.after.Err(), true)
	case isUnrendered(p.after) && (!isUnrendered(p.before) || p.required):
		said := slices.Concat(c.brought(p, diag.Warnings(p.after.Diagnostics()), diagnosticsOf(p.before)), diag.Of(p.after.Err()))
		return failed(p.name, "does not build", said, p.after.Err())
	case isUnrendered(p.after):
		return leftOut(p.name, "builds neither now nor at "+c.change.Against, p.after.Err(), false)
	}

	o := outcome{name: p.name}
	if isUnrendered(p.before) {
		o = leftOut(p.name, "did not build at "+c.change.Against, p.before.Err(), isLacking(p.before))
	}
	warnings, err := c.newFindings(ctx, p)
	if err != nil {
		return failed(p.name, "does not build", diag.Of(err), err)
	}
	o.warnings = warnings
	o.build = c.buildOf(ctx, p)
	o.isUnchanged = o.build == nil
	return o
}

// buildOf returns nil if nothing differs.
func (c *comparison) buildOf(ctx context.Context, p pair) *diff.Build {
	isUnit := cmp.Or(p.after, p.before).Kind != workspace.Folder
	build := diff.Build{Op: fielddiff.Changed, Dir: p.name, IsUnit: isUnit, OldDir: p.oldName, WasBroken: isUnrendered(p.before)}
	switch {
	case p.before == nil:
		build.Op = fielddiff.Added
	case p.after == nil:
		build.Op = fielddiff.Removed
	}
	if !p.after.SameAs(p.before) || p.judge.AffectsUnchanged {
		c.differ.Compare(ctx, &build, c.sideOf(p.before), c.sideOf(p.after), p.judge)
	}
	build.OtherVariables = !build.WasBroken && !lackSameObjects(p.before, p.after)
	differs := build.Objects != nil || build.OtherVariables || build.Reordered || build.HiddenFields > 0 || build.Volatile != nil
	if !differs && !build.WasBroken && build.Op == fielddiff.Changed && !p.moved {
		return nil
	}
	return &build
}

func (c *comparison) sideOf(t *workspace.Target) diff.Side {
	if t == nil || t.Objects == nil {
		return diff.Side{}
	}
	return diff.Side{
		Objects: t.Resources(), Documents: t.Documents, Removed: t.Objects.Removed(), Files: c.after.Texts(),
		// Only Flux installs a chart. The others run helm template.
		Charts: t.Charts, Tracer: t.NewTracer(), LooksUp: t.Unit != nil && t.Unit.Kind == "HelmRelease",
	}
}

func diagnosticsOf(t *workspace.Target) []diag.Diagnostic {
	if t == nil {
		return nil
	}
	return t.Diagnostics()
}

// newFindings returns the warnings, and the verdicts of validation, that the change brings to a pair.
// It fails only if validation runs out of memory, which is no verdict that an old side could excuse.
func (c *comparison) newFindings(ctx context.Context, p pair) ([]diag.Diagnostic, error) {
	if p.after == nil {
		return nil, nil
	}
	now, then := p.after.Diagnostics(), diag.Warnings(diagnosticsOf(p.before))
	if c.Validate && p.validators != nil {
		oldValidator, validator := p.validators()
		verdicts, err := p.after.Validate(ctx, validator)
		if err != nil {
			return nil, err
		}
		now = append(now, verdicts.Findings...)
		if oldValidator != nil && p.before != nil && !isUnrendered(p.before) {
			verdicts, _ := p.before.Validate(ctx, oldValidator) // It then excuses nothing.
			// A note that an object was not validated always counts as new, or the object would pass for valid.
			then = append(then, slices.DeleteFunc(verdicts.Findings, validate.IsSkipNote)...)
		}
	}

	if c.Validate {
		refused, wasRefused, err := refusals(ctx, p)
		if err != nil {
			return nil, err
		}
		now = append(now, refused...)
		then = append(then, wasRefused...)
	}

	brought := c.brought(p, now, then)
	differs := p.before == nil || !p.before.Documents.Equal(p.after.Documents)
	for _, d := range c.after.Sort(now).New {
		// These hide what a change does, so they are reported even if the revision had them too.
		if d.Code == diag.NotRendered || d.Code == diag.UnknownVariable && differs {
			brought = append(brought, d)
		}
	}
	return brought, nil
}

// refusals returns what admission finds at both times. Unlike validation it is for
// the units that a change does not reach too, since that may be to a policy or a Namespace.
func refusals(ctx context.Context, p pair) (now, then []diag.Diagnostic, err error) {
	var before, after *workspace.Rendered
	validators := p.validators
	if p.cluster != nil {
		before = p.cluster.before
		after = p.cluster.after
		validators = p.cluster.validators
	}
	if validators == nil || p.after.Objects == nil {
		return nil, nil, nil
	}
	oldValidator, validator := validators()
	now, err = p.after.Admit(ctx, after, validator)
	if len(now) > 0 && oldValidator != nil && p.before != nil && p.before.Objects != nil {
		then, _ = p.before.Admit(ctx, before, oldValidator) // It then excuses nothing.
	}
	return now, then, err
}

func (c *comparison) brought(p pair, now, then []diag.Diagnostic) []diag.Diagnostic {
	isKept := workspace.KeptBetween(p.before, p.after)
	if c.change == nil {
		return diag.Subtract(c.after.Sort(now).New, then, isKept)
	}
	return c.change.Sort(now, then, isKept).New
}

// affordable returns t, or a failed Target if one of its objects is too large to compare and to show. t may be nil.
func (c *comparison) affordable(t *workspace.Target) *workspace.Target {
	const copies, noticeable = 6, 256 << 10
	// A node takes at least two bytes to print.
	const mostPerByte = budget.PerNode/2 + 2*budget.PerByte
	if t == nil {
		return nil
	}
	for i, document := range t.Documents {
		size := int64(document.Len())
		if size <= noticeable {
			continue
		}
		rep := t.NewReport()
		if size*mostPerByte*copies <= rep.Budget().Left() {
			continue
		}
		root := t.Resources()[i].Node()
		if err := growth.PayBriefly(root, copies, source.Of(root), rep); err != nil {
			return c.after.Failed(t.Kind, t.Name, err)
		}
	}
	return t
}
