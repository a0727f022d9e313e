package review

import (
	"context"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/workspace"
)

// reach is whether a change bears on a unit.
type reach int

const (
	unreached reach = iota
	// reachedIfUnclaimed is for a unit that may read files which nothing else is known to.
	reachedIfUnclaimed
	reached
)

// reachOf reports whether the change bears on anything that a unit is made from, or might be.
func (c clusterChange) reachOf(ctx context.Context, id gitops.Id) reach {
	before, after := unitOf(c.before, id), unitOf(c.after, id)
	switch {
	case before == nil || after == nil || c.ChangesSettings() && !before.Documents.Equal(after.Documents):
		return reached
	case before.State != after.State || !gitops.SameInputs(before.Unit.Rendering, after.Unit.Rendering):
		return reached
	case c.change.Changes.Reach(before.Inputs):
		return reached
	}
	return reachByFiles(ctx, c.change, c.after, after)
}

// reachByFiles goes by what a unit reads, or might.
func reachByFiles(ctx context.Context, change *workspace.Change, cluster *workspace.Rendered, unit *workspace.Target) reach {
	if change.Changes.Reach(unit.Inputs) {
		return reached
	}
	if unit.State == workspace.StateRendered || len(change.Changed()) == 0 {
		return unreached
	}
	switch guess := cluster.Guess(ctx, unit); {
	case change.Changes.Reach(guess.Log):
		return reached
	case guess.IsOpen:
		return reachedIfUnclaimed
	}
	return unreached
}

// hasUnclaimedFiles reports whether a file has changed that is no document, and that no cluster and no folder has read.
func hasUnclaimedFiles(change *workspace.Change, readByFolders map[string]bool) bool {
	return slices.ContainsFunc(change.Changed(), func(path string) bool {
		name, _ := snapshot.Within(change.Top(), path)
		isRead := readByFolders[path] || change.After.IsReadByCluster(path) || change.Before != nil && change.Before.IsReadByCluster(path)
		return !isRead && !workspace.IsDocument(name)
	})
}

func unseenAndReached(change *workspace.Change, cluster *workspace.Rendered) []*workspace.Target {
	if cluster == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(cluster.Unseen), func(u *workspace.Target) bool {
		// Only its folders count, and not a lock that still lacks what it needs.
		return !slices.ContainsFunc(u.Inputs.Includes, change.Changes.Reach)
	})
}

// missedBy returns a note for each revision in which a unit reads files that have changed in the working tree.
func missedBy(change *workspace.Change, unit *workspace.Target) (notes []diag.Diagnostic) {
	for _, pin := range unit.Unit.Pins {
		if change.Changes.Reach(pin.Reads) {
			at := change.After.Texts().Locate(pin.At)
			notes = append(notes, diag.Coded(diag.OtherRevision, at, "files that are read from it have changed in the working tree"))
		}
	}
	return change.After.Sort(notes).New
}
