package review

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/resource"
)

// AffectedUnits returns, sorted, the units that a change to files may alter. It
// sees one state only, so it takes all that an affected unit renders as changed.
func (w Workspace) AffectedUnits(ctx context.Context, clusters []Cluster, files []string) ([]string, error) {
	changed := w.changedPaths(files)
	var names []string
	var errs []error
	for _, cluster := range clusters {
		s := cluster.now(ctx)
		affected := s.mayChange(changed, w.repositoryOf(cluster.Start))
		for id := range affected {
			names = append(names, cluster.Prefix+id.String())
		}
		for _, u := range s.Units {
			if affected[u.Id] {
				w.note(s.hiddenUnits(u, cluster.Prefix, ""))
			}
		}
		w.note(s.blindSpots(changed))
		errs = append(errs, s.err)
	}
	slices.Sort(names)
	return names, errors.Join(errs...)
}

// mayChange follows a change from the units that read it to those that they define or supply.
func (s *state) mayChange(changed []string, top string) map[gitops.Id]bool {
	changes := reads.NewChanges(changed)
	affected, objects := map[gitops.Id]bool{}, map[resource.ResId]bool{}
	entryChanged := s.err == nil && changes.Reach(s.Reads)
	isChanged := func(object *resource.Resource) bool { return objects[object.Id()] }
	for more := true; more; {
		more = false
		for _, u := range s.Units {
			direct := entryChanged || reaches(changed, changes, u) || s.mayHideReads(u, top)
			// The object that a unit looked for in vain may be one that the change took away.
			if affected[u.Id] || !direct && !isChanged(u.Definition) &&
				!slices.ContainsFunc(u.Consulted(), isChanged) && (len(affected) == 0 || !u.MissesData()) {
				continue
			}
			affected[u.Id], more = true, true
			for _, object := range u.Resources() {
				objects[object.Id()] = true
			}
		}
	}
	for _, u := range s.skippedAndReached(changes) {
		affected[u.Id] = true
	}
	return affected
}

// AffectedUnitsAgainst returns, sorted, the units that a change since a git revision bears on, the removed ones too.
func (w Workspace) AffectedUnitsAgainst(ctx context.Context, clusters []Cluster, revision string) ([]string, error) {
	r, err := w.openRevision(ctx, w.repositoryOf(clusters[0].Start), revision)
	if err != nil {
		return nil, err
	}
	old := &past{revision: r}
	defer old.close()
	var names []string
	var errs []error
	for _, change := range old.changesOf(ctx, clusters) {
		err := change.renderBefore(ctx, nil)
		if errs = append(errs, err); err != nil {
			continue
		}
		for _, id := range change.ids() {
			if change.affects(id) || change.differs(ctx, id) {
				names = append(names, change.Prefix+id.String())
				notes := change.after.hiddenUnits(change.after.byId[id], change.Prefix, "")
				if notes == nil {
					notes = change.before.hiddenUnits(change.before.byId[id], change.Prefix, " at "+revision)
				}
				w.note(notes)
			}
		}
		w.note(change.after.blindSpots(r.changed))
		if change.before.isBroken() {
			errs = append(errs, change.wasBroken(revision))
		}
		for _, u := range change.after.skippedAndReached(change.changes) {
			names = append(names, change.Prefix+u.String())
		}
	}
	slices.Sort(names)
	return names, errors.Join(errs...)
}

// wasBroken returns the error for a cluster that has no earlier state to tell the removed units by.
func (c *clusterChange) wasBroken(revision string) error {
	said := errorsOf(c.before.rename(Side{Err: c.before.err}).Err)
	for i := range said {
		said[i].Message = fmt.Sprintf("%s cannot be rendered at %s, so the units that it has lost are not listed: %s", c.Name, revision, said[i].Message)
	}
	return &diag.Error{Diagnostics: said}
}

// blindSpots returns the notes by which a diff too tells how far it sees, whichever units the change reaches.
func (s *state) blindSpots(changed []string) (notes []diag.Diagnostic) {
	if s.err != nil {
		return nil
	}
	notes = s.Report.Diagnostics(s.Files, nil)
	for _, u := range s.Units {
		notes = append(append(notes, u.Report.Diagnostics(s.Files, nil)...), s.missedBy(u, changed)...)
	}
	return slices.DeleteFunc(notes, func(d diag.Diagnostic) bool { return d.Code != diag.NotRendered && d.Code != diag.OtherRevision })
}

// hiddenUnits returns a note if a unit, which may be nil, is not rendered and could define others.
func (s *state) hiddenUnits(u *gitops.Unit, prefix, when string) []diag.Diagnostic {
	if u == nil || u.Err == nil || u.IsLeaf {
		return nil
	}
	return []diag.Diagnostic{s.notRendered(u, fmt.Sprintf("%s%s%s, so any units among them may be missing", prefix, u.Shown(), when))}
}

// differs covers what a unit learns of the cluster in other ways than by looking up an object.
func (c *clusterChange) differs(ctx context.Context, id gitops.Id) bool {
	if c.before == c.after {
		return false
	}
	p := c.pair(ctx, id)
	return !p.Before.Documents.Equal(p.After.Documents)
}
