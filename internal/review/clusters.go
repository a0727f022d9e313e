package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/review/fate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
)

// clusterChange is a cluster at a revision and now.
type clusterChange struct {
	change *workspace.Change
	workspace.ClusterPair
	// before or after is nil at a time that lacks the cluster.
	before, after *workspace.Rendered
	// fates is set for a diff.
	fates *fate.Change
}

// renderCluster fails if the cluster as a whole cannot be compared.
func renderCluster(ctx context.Context, change *workspace.Change, pair workspace.ClusterPair) (clusterChange, error) {
	c := clusterChange{change: change, ClusterPair: pair}
	c.before, c.after = change.Render(ctx, pair)
	hadUnits := c.before != nil && !c.before.IsEmpty()
	if c.after != nil && (c.after.IsBroken() || c.after.IsEmpty() && !hadUnits) {
		return c, c.after.Whole().Err()
	}
	return c, ctx.Err()
}

func unitsOf(r *workspace.Rendered) []*workspace.Target {
	if r == nil {
		return nil
	}
	return r.Units
}

func unitOf(r *workspace.Rendered, id gitops.Id) *workspace.Target {
	if r == nil {
		return nil
	}
	return r.Unit(id)
}

// ids lists what is a unit at either time, those of now first.
func (c clusterChange) ids() (ids []gitops.Id) {
	for _, u := range unitsOf(c.after) {
		ids = append(ids, u.Unit.Id)
	}
	for _, u := range unitsOf(c.before) {
		if now := unitOf(c.after, u.Unit.Id); now == nil || now.Unit.IsUnseen() {
			ids = append(ids, u.Unit.Id)
		}
	}
	return ids
}

// unseenAndReached returns the releases that are no units at either time, if the part of their charts that is at hand has changed.
func (c clusterChange) unseenAndReached() []*workspace.Target {
	return slices.DeleteFunc(unseenAndReached(c.change, c.after), func(now *workspace.Target) bool {
		then := unitOf(c.before, now.Unit.Id)
		return then != nil && !then.Unit.IsUnseen()
	})
}

func (c *comparison) compareCluster(ctx context.Context, pair workspace.ClusterPair) (outcomes []outcome) {
	cluster, err := renderCluster(ctx, c.change, pair)
	if err != nil {
		return []outcome{failed(pair.Name, "cannot be rendered", diag.Of(err), err)}
	}
	cluster.fates = fate.New(c.change, cluster.before, cluster.after)
	outcomes = append(outcomes, c.remarksOn(cluster))
	for _, unit := range cluster.unseenAndReached() {
		outcomes = append(outcomes, leftOut(unit.Name, "cannot be built here", unit.Err(), true))
	}
	outcomes = append(outcomes, c.removedUnseen(cluster))
	for _, id := range cluster.ids() {
		outcomes = append(outcomes, c.compareUnit(ctx, cluster, id))
	}
	return append(outcomes, c.compareEntries(ctx, cluster)...)
}

// removedUnseen returns a note on the releases that the change removes, and whose objects were never seen.
func (c *comparison) removedUnseen(cluster clusterChange) outcome {
	if cluster.before == nil {
		return outcome{}
	}
	var notes []diag.Diagnostic
	for _, release := range cluster.before.Unseen {
		if unitOf(cluster.after, release.Unit.Id) == nil {
			notes = append(notes, notRendered(release.Name+", which is removed", errorsOf(release.Err())[0]))
		}
	}
	return outcome{warnings: c.after.Sort(notes).New}
}

// remarksOn returns the new warnings about a cluster as a whole, and every warning of a blind spot, new or not.
func (c *comparison) remarksOn(cluster clusterChange) outcome {
	if cluster.after == nil {
		return outcome{}
	}
	var then []diag.Diagnostic
	if cluster.before != nil {
		then = slices.DeleteFunc(cluster.before.Whole().Diagnostics(), func(d diag.Diagnostic) bool { return d.Code == diag.NotRendered })
	}
	return outcome{warnings: c.brought(pair{}, diag.Warnings(cluster.after.Whole().Diagnostics()), then)}
}

func (c *comparison) compareUnit(ctx context.Context, cluster clusterChange, id gitops.Id) outcome {
	before, after := unitOf(cluster.before, id), unitOf(cluster.after, id)
	p := pair{name: cmp.Or(after, before).Name, before: before, after: after, cluster: &cluster, judge: cluster.fates.OfUnit(id)}
	// What is not known of one side must not pass for the other's addition or removal.
	if before == nil {
		p.before = c.unknownIn(cluster.before, after)
	}
	if after == nil {
		p.after = c.unknownIn(cluster.after, before)
	}
	switch {
	case after != nil && c.change.IsCutOff("", after.Inputs):
		p.obstacle = cutOff(p.name)
	case after == nil && p.after != nil && !isLacking(p.after):
		p.obstacle = p.after.Err()
	case p.after == nil && isUnrendered(before):
		return leftOut(p.name, "cannot be built here",
			fmt.Errorf("it is removed, and what it had is not known: %w", before.Err()), isLacking(before))
	}

	reach := cluster.reachOf(ctx, id)
	if reach == reached {
		p.validators = cluster.validators
	}
	o := cluster.withLostRequirement(c.compare(ctx, p), before, after)
	if reach != reached && (isUnrendered(after) || p.obstacle != nil) {
		gap := o
		o = outcome{name: p.name}
		if isUnrendered(after) {
			o.unreached = &errorsOf(after.Err())[0]
		}
		if reach == reachedIfUnclaimed {
			o.ifUnclaimed = &gap
		}
	}
	if after != nil {
		o.warnings = append(o.warnings, missedBy(c.change, after)...)
	}
	if why := cluster.fates.Unnoticed(id); why.Holds() {
		note := diag.Coded(diag.UnchangedVersion, c.after.Texts().Locate(why.At), "%s", why.Text)
		o.warnings = append(o.warnings, c.after.Sort([]diag.Diagnostic{note}).New...)
	}
	return o
}

func (c clusterChange) validators() (before, after *validate.Validator) {
	after, _ = c.after.Validator() // checkSchemas has seen to that.
	if c.before != nil {
		before, _ = c.before.Validator() // Schemas that were unusable then refused nothing that can be compared.
	}
	return cmp.Or(before, after), after
}

// unknownIn returns a Target with no objects if a unit of the other time may be missing from a cluster
// only because of a failure. It returns nil if the cluster is sure to lack it.
func (c *comparison) unknownIn(cluster *workspace.Rendered, missing *workspace.Target) *workspace.Target {
	if cluster == nil {
		return nil
	}
	if cluster.IsBroken() {
		return c.after.Failed(workspace.Unit, missing.Name, cluster.Whole().Err())
	}
	for ancestor := missing.Unit; ancestor != nil; ancestor = ancestor.Parent {
		switch above := cluster.Unit(ancestor.Id); {
		case above == nil:
			continue
		case isLacking(above):
			return c.after.Failed(workspace.Unit, missing.Name,
				gitops.Lackf(above.At, "it comes from %s, which is not rendered", above.Unit.Shown()))
		case isUnrendered(above):
			return c.after.Failed(workspace.Unit, missing.Name,
				diag.Errorf(above.At, "it comes from %s, which is not rendered", above.Unit.Shown()))
		}
		break
	}
	return nil
}

// compareEntries compares the objects of the entries that no unit renders, under the name of the cluster.
func (c *comparison) compareEntries(ctx context.Context, cluster clusterChange) []outcome {
	before, after := cluster.before, cluster.after
	if before != nil && before.IsBroken() {
		if len(unitsOf(after)) > 0 {
			return nil
		}
		// No unit can carry this, so it goes under the name of the cluster.
		return []outcome{leftOut(cluster.Name, "did not build at "+c.change.Against, before.Whole().Err(), false)}
	}

	none := c.after.Empty(workspace.Entry, cluster.Name)
	p := pair{name: cluster.Name, before: none, after: none, cluster: &cluster}
	others := slices.DeleteFunc([]*workspace.Rendered{before, after}, func(r *workspace.Rendered) bool { return r == nil })
	if before != nil {
		p.before = before.Entry(ctx, others...)
	}
	if after != nil {
		p.after = after.Entry(ctx, others...)
		p.validators = cluster.validators
	}
	if !isUnrendered(p.after) && p.before.Documents.Equal(p.after.Documents) {
		return nil
	}
	p.judge = cluster.fates.OfEntry(p.before, p.after)
	o := c.compare(ctx, p)
	// remarksOn has reported the entry's own warnings. Only those of validation are left.
	o.warnings = diag.Others(o.warnings, p.after.Diagnostics())
	return []outcome{o}
}
