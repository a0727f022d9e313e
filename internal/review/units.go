package review

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/flux"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
)

// Cluster is the units that some entries lead to.
type Cluster struct {
	// Name tells it from others, and Prefix, which may be empty, goes before the names of its units.
	Name, Prefix string
	// Start is its first entry.
	Start string
	// Validator, if set, checks the units that a change reaches.
	Validator *validate.Validator
	// Render completes the options, and renders it. It is called concurrently.
	Render func(context.Context, gitops.Options) (gitops.Result, error)
}

// state is a cluster at one time.
type state struct {
	gitops.Result
	err         error
	byId        map[gitops.Id]*gitops.Unit
	anyRendered bool
	// rename gives the files of a side the names that they have in the working tree.
	rename func(Side) Side
	// validator also knows the CRDs of the cluster.
	validator func() *validate.Validator
}

func (c Cluster) state(ctx context.Context, options gitops.Options) *state {
	s := &state{byId: map[gitops.Id]*gitops.Unit{}, rename: func(side Side) Side { return side }}
	s.Result, s.err = c.Render(ctx, options)
	s.validator = sync.OnceValue(func() *validate.Validator { return c.Validator.WithCRDs(manifest.Roots(s.Objects())) })
	for _, u := range s.Units {
		s.byId[u.Id], s.anyRendered = u, s.anyRendered || u.Err == nil
	}
	return s
}

// now is the state of the working tree, without the charts that can wait.
func (c Cluster) now(ctx context.Context) *state {
	options := optionsFor(nil)
	options.FindSkipped = true
	return c.state(ctx, options)
}

// skippedAndReached returns the HelmReleases that are not rendered for want of helm, and whose charts have changed.
func (s *state) skippedAndReached(changes *reads.Changes) []*gitops.Unit {
	return slices.DeleteFunc(slices.Clone(s.Skipped), func(u *gitops.Unit) bool { return !changes.Reach(u.Reads) })
}

// isEmpty tells a cluster with no units from one that failed.
func (s *state) isEmpty() bool { return errors.Is(s.err, gitops.ErrNoUnits) }

// reaches reports whether a change may alter what a unit itself reads.
func reaches(changed []string, changes *reads.Changes, u *gitops.Unit) bool {
	// Rules in any folder may turn Flux's usual ones off.
	isRules := func(path string) bool { return filepath.Base(path) == flux.IgnoreFile }
	return changes.Reach(u.Reads) || u.Kind != "Application" && u.Kind != "ApplicationSet" && slices.ContainsFunc(changed, isRules)
}

// clusterChange is a cluster at a revision and now.
type clusterChange struct {
	Cluster
	*past
	before, after *state
}

// changesOf renders the clusters as they are now, without the charts that can wait.
// It comes before any state of the past, whose copy needs to know what they read.
func (p *past) changesOf(ctx context.Context, clusters []Cluster) []*clusterChange {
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

func optionsFor(wanted map[gitops.Id]bool) gitops.Options {
	return gitops.Options{Trace: true, Wanted: func(id gitops.Id) bool { return wanted[id] }}
}

// renderBefore fails if the cluster as a whole cannot be compared.
func (c *clusterChange) renderBefore(ctx context.Context, wanted map[gitops.Id]bool) error {
	switch {
	case c.after.err != nil && !c.after.isEmpty():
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

// mayHideReads reports whether a unit that kply could not render has a source under
// a folder. It may then read any file there, and so may the units that it defines.
func (s *state) mayHideReads(u *gitops.Unit, top string) bool {
	if !u.OnlyLacks() || u.IsLeaf {
		return false
	}
	// If nothing is rendered, the other repository is most likely this one under a URL that git does not know.
	if !s.anyRendered {
		return true
	}
	for log := range u.Reads.All() {
		if log.Dir != "" && isWithin(top, log.Dir) {
			return true
		}
	}
	return false
}

// pairs returns the units that may differ, and names the others that were rendered.
func (c *clusterChange) pairs(ctx context.Context) (pairs []Pair, unchanged []string, err error) {
	if err := c.renderBefore(ctx, nil); err != nil {
		return nil, nil, err
	}
	ids := c.ids()
	all := make([]Pair, len(ids))
	parallel.Each(len(ids), func(i int) { all[i] = c.pair(ctx, ids[i]) })
	for _, u := range c.after.skippedAndReached(c.changes) {
		pairs = append(pairs, Pair{Name: c.Prefix + u.String(), Obstacle: diag.Resolve(c.after.Files, u.Err)})
	}
	postponed := map[gitops.Id]bool{}
	for i, id := range ids {
		before, after := c.before.byId[id], c.after.byId[id]
		switch p := all[i]; {
		case (p.After.Err != nil || p.Obstacle != nil) && !c.affects(id):
		case before.IsWhole() && after.IsWhole():
			pairs = append(pairs, p)
		case gitops.PostponedAlike(before, after) && p.Before.Documents.Equal(p.After.Documents):
			unchanged = append(unchanged, p.Name)
		default:
			postponed[id] = true
		}
	}
	if len(postponed) > 0 {
		c.after = c.state(ctx, optionsFor(postponed))
		if err := c.renderBefore(ctx, postponed); err != nil {
			return nil, nil, err
		}
	}
	for _, id := range ids {
		if postponed[id] {
			pairs = append(pairs, c.pair(ctx, id))
		}
	}
	return append(pairs, c.entryPair(ctx)...), unchanged, nil
}

// entryPair returns the objects of the entries that no unit renders, under the name of the cluster, if they differ.
func (c *clusterChange) entryPair(ctx context.Context) []Pair {
	if c.before == c.after || c.before.err != nil && !c.before.isEmpty() {
		return nil
	}
	p := Pair{Name: c.Name, Was: true, Is: true, Before: c.before.entrySide(ctx, c.after), After: c.after.entrySide(ctx, c.before)}
	if p.After.Err == nil && p.Before.Documents.Equal(p.After.Documents) {
		return nil
	}
	return []Pair{p}
}

func (s *state) entrySide(ctx context.Context, other *state) Side {
	objects := s.Unowned(new(diag.Reporter), other.Result)
	documents, err := objects.Print(ctx)
	side := Side{Read: s.Reads}
	if side.Warnings, side.Err = objects.Report.Conclude(s.Files, diag.Policy{}, err); side.Err == nil {
		side.Side = diff.Side{Objects: objects.Resources(), Documents: documents, Files: s.Files}
	}
	return s.rename(side)
}

func (c *clusterChange) pair(ctx context.Context, id gitops.Id) Pair {
	before, after := c.before.byId[id], c.after.byId[id]
	p := Pair{Name: c.Prefix + id.String(), Was: before != nil, Is: after != nil}
	p.After = c.after.side(ctx, id, before)
	if p.Before = p.After; c.before != c.after {
		p.Before = c.before.side(ctx, id, after)
	}
	if c.Validator != nil && after != nil && p.After.Err == nil && c.affects(id) {
		rep := after.Report.Fork()
		err := c.after.validator().Objects(manifest.Roots(after.Resources()), rep)
		notes, err := rep.Conclude(c.after.Files, diag.Policy{}, err)
		p.After.Warnings, p.After.Err = slices.Concat(p.After.Warnings, notes), err
	}
	// What is not known of one side must not pass for the other's addition or removal.
	p.Was, p.Is = p.Was || p.Before.Err != nil, p.Is || p.After.Err != nil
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

// side returns one state of a unit. other is the unit in the other state, if that has it.
func (s *state) side(ctx context.Context, id gitops.Id, other *gitops.Unit) Side {
	u := s.byId[id]
	if u == nil {
		return s.rename(Side{Err: s.whyUnknown(other)})
	}
	side := Side{Read: u.Reads}
	documents, warnings, err := u.Print(ctx, s.Files, diag.Policy{})
	if side.Warnings, side.Err = warnings, err; err == nil {
		side.Side = diff.Side{Objects: u.Resources(), Documents: documents, Removed: u.Objects.Removed(), Files: s.Files}
	}
	return s.rename(side)
}

// whyUnknown returns an error if a unit of the other state may be missing from s only because of a failure.
func (s *state) whyUnknown(missing *gitops.Unit) error {
	if s.err != nil && !s.isEmpty() {
		return s.err
	}
	for ; missing != nil; missing = missing.Parent {
		if above := s.byId[missing.Id]; above != nil && above.Err != nil {
			return diag.Resolve(s.Files, diag.Errorf(above.At(), "it comes from %s, which is not rendered", above.Id))
		} else if above != nil {
			break
		}
	}
	return nil
}

// remarks returns what is to be said of the cluster as a whole: its new warnings,
// and all that tells how far the comparison sees.
func (c *clusterChange) remarks() []diag.Diagnostic {
	conclude := func(s *state) []diag.Diagnostic {
		if s.Report == nil {
			return nil
		}
		said, _ := s.Report.Conclude(s.Files, diag.Policy{}, nil) // Only an error or a strict Policy fails.
		return s.rename(Side{Warnings: said}).Warnings
	}
	isLimit := func(d diag.Diagnostic) bool { return d.Code == diag.NotRendered }
	said := newWarnings(slices.DeleteFunc(conclude(c.before), isLimit), conclude(c.after))
	for _, u := range c.after.Units {
		if u.Err == nil || c.affects(u.Id) {
			continue
		}
		first := errorsOf(diag.Resolve(c.after.Files, u.Err))[0]
		note := coded(diag.NotRendered, first.Location,
			fmt.Sprintf("%s%s, which the change does not reach: %s", c.Prefix, u.Id, first.Message))
		note.Hint = first.Hint
		said = append(said, note)
	}
	return said
}

// addCluster returns the units that are still to be compared.
func (c *comparison) addCluster(ctx context.Context, change *clusterChange) []Pair {
	pairs, unchanged, err := change.pairs(ctx)
	if err != nil {
		c.fail(change.Name, "cannot be rendered", err)
		return nil
	}
	c.result.Unchanged = append(c.result.Unchanged, unchanged...)
	c.warn("", change.remarks()...)
	for _, u := range change.after.Units {
		c.warn(change.Prefix+u.String(), change.missedBy(u)...)
	}
	for _, p := range pairs {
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

// missedBy returns a note for each revision in which a unit reads files that have changed in the working tree.
func (c *clusterChange) missedBy(u *gitops.Unit) (notes []diag.Diagnostic) {
	for _, pin := range u.Pins {
		var changed []string
		for _, path := range c.changed {
			if name, err := filepath.Rel(pin.Top, path); err == nil && filepath.IsLocal(name) {
				changed = append(changed, filepath.Join(pin.Root, name))
			}
		}
		if reads.NewChanges(changed).Reach(u.Reads) {
			notes = append(notes, coded(diag.OtherRevision, c.after.Files.Locate(pin.At), "files that are read from it have changed in the working tree"))
		}
	}
	return notes
}
