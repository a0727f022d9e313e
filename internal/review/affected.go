package review

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/resource"
)

// Reach is what a change may alter.
type Reach struct {
	// Folders and Units are sorted.
	Folders, Units []string
	// Notes tell of the changes whose reach cannot be followed.
	Notes []diag.Diagnostic
}

// search is the work on one Reach.
type search struct {
	Reach
	change *workspace.Change
	// ifUnclaimed holds the units that count if a file has changed that nothing is known to read.
	ifUnclaimed []*workspace.Target
	failures    []diag.Diagnostic
}

// Affected returns what a Change reaches. If some folders cannot be searched, or some
// clusters cannot be rendered, it returns what it found in the others, and an error.
func Affected(ctx context.Context, change *workspace.Change) (Reach, error) {
	s := search{change: change}
	if change.IsSupposed() {
		for _, cluster := range change.After.Scope.Clusters {
			s.followFiles(ctx, change.After.Render(ctx, cluster))
			change.After.Release(cluster)
		}
	}
	for _, cluster := range change.Clusters {
		s.compareSides(ctx, cluster)
		change.Release(cluster)
	}
	readByFolders, err := s.searchFolders(ctx)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return Reach{}, err
	}

	if hasUnclaimedFiles(change, readByFolders) {
		for _, unit := range s.ifUnclaimed {
			s.addUnit(unit, "")
		}
	}
	for _, stray := range change.Strays(ctx) {
		if !readByFolders[stray.Path] {
			s.Notes = append(s.Notes, strayNote(stray))
		}
	}
	slices.Sort(s.Folders)
	slices.Sort(s.Units)
	s.Units = slices.Compact(s.Units)
	s.Notes = diag.Distinct(change.After.Sort(slices.Concat(change.Notes, s.Notes)).New)
	return s.Reach, diag.Failure(diag.Distinct(s.failures), nil)
}

func (s *search) searchFolders(ctx context.Context) (read map[string]bool, err error) {
	found, err := s.change.Folders(ctx)
	if err != nil {
		return nil, err
	}
	read = map[string]bool{}
	for i, inputs := range s.change.After.LoadAll(ctx, found.Reached) {
		s.Folders = append(s.Folders, s.change.After.Files.Name(found.Reached[i]))
		for _, path := range inputs.Log.Touched() {
			read[path] = true
		}
	}
	for _, each := range found.Unreadable {
		s.failures = append(s.failures, diag.Of(each)...)
	}
	return read, nil
}

// addUnit lists a unit. when says at which time, for the note that one which is not rendered may hide others.
func (s *search) addUnit(unit *workspace.Target, when string) {
	s.Units = append(s.Units, unit.PlainName())
	if isUnrendered(unit) && !unit.Unit.IsLeaf {
		subject := fmt.Sprintf("%s%s, so any units among them may be missing", unit.Name, when)
		s.Notes = append(s.Notes, notRendered(subject, errorsOf(unit.Err())[0]))
	}
}

// addBlindSpots adds the notes by which a diff too tells how far it sees, whichever units the change reaches.
func (s *search) addBlindSpots(cluster *workspace.Rendered) {
	if cluster == nil {
		return
	}
	notes := cluster.Whole().Diagnostics()
	for _, unit := range cluster.Units {
		notes = slices.Concat(notes, unit.Diagnostics(), missedBy(s.change, unit))
	}
	s.Notes = append(s.Notes, slices.DeleteFunc(notes, func(d diag.Diagnostic) bool {
		return d.Code != diag.NotRendered && d.Code != diag.OtherRevision
	})...)
	for _, unit := range unseenAndReached(s.change, cluster) {
		s.Units = append(s.Units, unit.PlainName())
	}
}

// compareSides lists the units that are made from anything that differs, the removed ones too.
func (s *search) compareSides(ctx context.Context, pair workspace.ClusterPair) {
	cluster, err := renderCluster(ctx, s.change, pair)
	if err != nil {
		s.failures = append(s.failures, diag.Of(err)...)
		return
	}
	for _, id := range cluster.ids() {
		before, after := unitOf(cluster.before, id), unitOf(cluster.after, id)
		reach := cluster.reachOf(ctx, id)
		// A unit learns more of the cluster than the objects that it looks up, such as the scope of a kind.
		if reach != reached && !before.Documents.Equal(after.Documents) {
			reach = reached
		}
		switch {
		case reach == reachedIfUnclaimed:
			s.ifUnclaimed = append(s.ifUnclaimed, after)
		case reach == unreached:
		case after == nil || isUnrendered(before) && !isUnrendered(after):
			s.addUnit(before, " at "+s.change.Against)
		default:
			s.addUnit(after, "")
		}
	}
	s.addBlindSpots(cluster.after)

	if cluster.before != nil && cluster.before.IsBroken() {
		for _, d := range errorsOf(cluster.before.Whole().Err()) {
			d.Message = fmt.Sprintf("%s cannot be rendered at %s, so the units that it has lost are not listed: %s",
				pair.Name, s.change.Against, d.Message)
			s.failures = append(s.failures, d)
		}
	}
}

// followFiles has one state only, so it takes all that an affected unit renders as changed,
// and follows that into the units which it defines or supplies.
func (s *search) followFiles(ctx context.Context, cluster *workspace.Rendered) {
	if err := cluster.Whole().Err(); err != nil {
		s.failures = append(s.failures, diag.Of(err)...)
		return
	}
	entryChanged := s.change.Changes.Reach(cluster.Inputs)
	direct := map[gitops.Id]reach{}
	for _, unit := range cluster.Units {
		direct[unit.Unit.Id] = reachByFiles(ctx, s.change, cluster, unit)
	}

	affected := map[gitops.Id]bool{}
	changedObjects := map[resource.ResId]bool{}
	isChanged := func(object *resource.Resource) bool { return changedObjects[object.Id()] }
	var changedCRDs []*resource.Resource
	anyDeleted := slices.ContainsFunc(s.change.Changed(), func(path string) bool { return s.change.After.Files.Resolve(path).Err != nil })
	isAffected := func(u *gitops.Unit) bool {
		readsChange := entryChanged || direct[u.Id] == reached
		isRedefined := isChanged(u.Definition)
		consultsChange := slices.ContainsFunc(u.Consulted(), isChanged) || slices.ContainsFunc(changedCRDs, u.AsksAbout)
		// The object that it looked for in vain may be one that the change took away.
		mayHaveLostData := len(affected) > 0 && (u.MissesData() || anyDeleted && u.AsksAboutCRDs())
		return readsChange || isRedefined || consultsChange || mayHaveLostData
	}
	for grew := true; grew; {
		grew = false
		for _, unit := range cluster.Units {
			if affected[unit.Unit.Id] || !isAffected(unit.Unit) {
				continue
			}
			affected[unit.Unit.Id] = true
			grew = true
			for _, object := range unit.Resources() {
				changedObjects[object.Id()] = true
				if crd.Is(object.Id().Ref()) {
					changedCRDs = append(changedCRDs, object)
				}
			}
		}
	}

	for _, unit := range cluster.Units {
		if affected[unit.Unit.Id] {
			s.addUnit(unit, "")
		} else if direct[unit.Unit.Id] == reachedIfUnclaimed {
			s.ifUnclaimed = append(s.ifUnclaimed, unit)
		}
	}
	s.addBlindSpots(cluster)
}
