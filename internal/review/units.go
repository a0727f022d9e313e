package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/worklog"
)

// clusterChange is a cluster at a revision and now.
type clusterChange struct {
	Cluster
	*past
	before, after *state
}

// changesOf renders the clusters as they are now, without the charts that can wait.
// It comes before any state of the past, whose copy needs to know what they read.
func (p *past) changesOf(ctx context.Context, clusters []Cluster) []*clusterChange {
	clusters = p.allowDeletedEntries(clusters)
	changes := make([]*clusterChange, len(clusters))
	parallel.Each(len(clusters), func(i int) {
		changes[i] = &clusterChange{Cluster: clusters[i], past: p, after: clusters[i].now(ctx)}
	})
	for _, c := range changes {
		p.needed = append(p.needed, c.after.Reads.Touched()...)
		for _, u := range c.after.Units {
			p.needed = append(p.needed, u.Reads.Touched()...)
		}
	}
	return changes
}

// renderBefore fails if the cluster as a whole cannot be compared.
func (c *clusterChange) renderBefore(ctx context.Context, wanted map[gitops.Id]bool) error {
	switch {
	case c.after.isBroken():
		return c.after.err
	// A rendering that meets no change went the same way before.
	case !c.changes.Reach(c.after.Reads) && !slices.ContainsFunc(c.after.Units, func(u *gitops.Unit) bool { return reaches(c.changed, c.changes, u) }):
		c.before = c.after
	default:
		if err := c.copyToDisk(ctx); err != nil {
			return err
		}
		options := optionsFor(wanted)
		options.Earlier = c.inCopy
		c.before = c.state(ctx, options)
		c.before.rename = c.renamedFromCopy
	}
	if c.before.isEmpty() && c.after.isEmpty() {
		return c.after.err
	}
	return ctx.Err()
}

// ids lists the units of both states, those of now first.
func (c *clusterChange) ids() []gitops.Id {
	var ids []gitops.Id
	for _, u := range c.after.Units {
		ids = append(ids, u.Id)
	}
	for _, u := range c.before.Units {
		if c.after.byId[u.Id] == nil {
			ids = append(ids, u.Id)
		}
	}
	return ids
}

// affects reports whether the change bears on anything that a unit is made from.
func (c *clusterChange) affects(id gitops.Id) bool {
	before, after := c.before.byId[id], c.after.byId[id]
	return before == nil || after == nil || !gitops.AskedAlike(before, after) || reaches(c.changed, c.changes, after) ||
		len(c.changed) > 0 && c.after.mayHideReads(after, c.top)
}

// pairs returns the units that may differ, and names the others that were rendered.
// It adds to wanted the units whose postponed work is needed for that.
func (c *clusterChange) pairs(ctx context.Context, wanted map[gitops.Id]bool) (pairs []Pair, unchanged []string, err error) {
	if err := c.renderBefore(ctx, wanted); err != nil {
		return nil, nil, err
	}
	ids := c.ids()
	all := make([]Pair, len(ids))
	parallel.Each(len(ids), func(i int) { all[i] = c.pair(ctx, ids[i]) })
	for _, u := range c.after.skippedAndReached(c.changes) {
		pairs = append(pairs, Pair{Name: c.Prefix + u.Shown(), Obstacle: diag.Resolve(c.after.Files, u.Err), OnlyLacks: true})
	}
	wantedSoFar := len(wanted)
	for i, id := range ids {
		before, after := c.before.byId[id], c.after.byId[id]
		switch p := all[i]; {
		case (p.After.Err != nil || p.Obstacle != nil) && !wanted[id] && !c.affects(id):
		case before.IsWhole() && after.IsWhole():
			pairs = append(pairs, p)
		case gitops.PostponedAlike(before, after) && p.Before.Documents.Equal(p.After.Documents):
			unchanged = append(unchanged, p.Name)
		default:
			wanted[id] = true
		}
	}
	if len(wanted) > wantedSoFar {
		// All are paired anew, since what a chart renders may be the input of another unit.
		c.after = c.state(ctx, optionsFor(wanted))
		return c.pairs(ctx, wanted)
	}
	return append(pairs, c.entryPair(ctx)...), unchanged, nil
}

// entryPair returns the objects of the entries that no unit renders, under the name of the cluster, if they differ.
func (c *clusterChange) entryPair(ctx context.Context) []Pair {
	wasBroken := c.before.isBroken()
	if wasBroken && c.after.isEmpty() {
		// There is no unit to say it of.
		return []Pair{{Name: c.Name, Was: true, Is: true, Before: c.before.rename(Side{Err: c.before.err})}}
	}
	if c.before == c.after || wasBroken {
		return nil
	}
	p := Pair{Name: c.Name, Was: true, Is: true, Before: c.before.entrySide(ctx, c.after), After: c.after.entrySide(ctx, c.before)}
	if p.After.Err == nil && p.Before.Documents.Equal(p.After.Documents) {
		return nil
	}
	return []Pair{p}
}

func (c *clusterChange) pair(ctx context.Context, id gitops.Id) Pair {
	before, after := c.before.byId[id], c.after.byId[id]
	p := Pair{Name: c.Prefix + cmp.Or(after, before).Shown(), Was: before != nil, Is: after != nil}
	p.After = c.after.side(ctx, id, before)
	if p.Before = p.After; c.before != c.after {
		p.Before = c.before.side(ctx, id, after)
	}
	if c.Validator != nil && after != nil && p.After.Err == nil && c.affects(id) {
		_, end := worklog.Begin(ctx, "validating this unit", c.after.Files.Locate(after.At()))
		defer end()
		rep := after.Report.Fork()
		err := c.after.validator().Objects(manifest.Roots(after.Resources()), rep)
		notes, err := rep.Conclude(c.after.Files, diag.Policy{}, err)
		p.After.Warnings, p.After.Err = slices.Concat(p.After.Warnings, notes), err
	}
	// What is not known of one side must not pass for the other's addition or removal.
	p.Was, p.Is = p.Was || p.Before.Err != nil, p.Is || p.After.Err != nil
	if p.After.Err != nil {
		p.OnlyLacks = c.after.onlyLacks(cmp.Or(after, before))
	} else {
		p.OnlyLacks = c.before.onlyLacks(cmp.Or(before, after))
	}
	switch {
	case after != nil && c.absent.Reach(after.Reads):
		p.Obstacle = cutOff(p.Name)
	case after != nil && after.OnlyLacks(), after == nil && p.After.Err != nil:
		p.Obstacle = p.After.Err
	case after == nil && p.Before.Err != nil:
		p.Obstacle = fmt.Errorf("it is removed, and what it had is not known: %w", p.Before.Err)
	}
	return p
}

// addCluster returns the units that are still to be compared.
func (c *comparison) addCluster(ctx context.Context, change *clusterChange) []Pair {
	pairs, unchanged, err := change.pairs(ctx, map[gitops.Id]bool{})
	if err != nil {
		c.fail(change.Name, "cannot be rendered", err)
		return nil
	}
	c.result.Unchanged = append(c.result.Unchanged, unchanged...)
	c.warn("", change.remarks()...)
	for _, u := range change.after.Units {
		c.warn(change.Prefix+u.Shown(), change.after.missedBy(u, change.changed)...)
	}
	for i, p := range pairs {
		pairs[i].IsUnit = true
		differs := !p.Before.Documents.Equal(p.After.Documents)
		for _, d := range p.After.Warnings {
			// These hide what a change does, however long they have been so.
			if d.Code == diag.NotRendered || d.Code == diag.UnknownVariable && differs {
				c.warn(p.Name, d)
			}
		}
	}
	return pairs
}
