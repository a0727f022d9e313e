package workspace

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/snapshot"
)

// pairClusters says which cluster of the revision each one is. A cluster counts as added or deleted
// only if its files are: that it is listed, or found, at one time alone changes nothing in it.
func (c *Change) pairClusters() {
	earlier := slices.Clone(c.Before.Scope.Clusters)
	pairs := make([]ClusterPair, len(c.After.Scope.Clusters))
	for _, isSame := range []func(old, now Cluster) bool{
		func(old, now Cluster) bool { return old.Name == now.Name },
		c.overlap,
		c.hasMoved,
	} {
		for i, now := range c.After.Scope.Clusters {
			j := slices.IndexFunc(earlier, func(old Cluster) bool { return isSame(old, now) })
			if pairs[i].Name == "" && j >= 0 {
				pairs[i] = c.pairOf(earlier[j], now)
				earlier = slices.Delete(earlier, j, j+1)
			}
		}
	}
	for i, now := range c.After.Scope.Clusters {
		if pairs[i].Name == "" {
			pairs[i] = c.pairOf(now, now)
		}
	}
	for _, old := range earlier {
		pairs = append(pairs, c.pairOf(old, old))
	}
	c.Clusters = pairs
}

// overlap reports whether an entry of one cluster is, or lies in, one of the other.
func (c *Change) overlap(old, now Cluster) bool {
	files := c.After.Files
	for _, a := range old.Entries {
		for _, b := range now.Entries {
			if snapshot.Holds(files.Abs(a), files.Abs(b)) || snapshot.Holds(files.Abs(b), files.Abs(a)) {
				return true
			}
		}
	}
	return false
}

// hasMoved takes a cluster that was found and is gone for one that has appeared with the same first units, if its name is kept too.
func (c *Change) hasMoved(old, now Cluster) bool {
	if c.Before.Scope.Origin != Found || c.existing(c.After, old.Entries) != nil || c.existing(c.Before, now.Entries) != nil {
		return false
	}
	return filepath.Base(old.Name) == filepath.Base(now.Name)
}

func (c *Change) pairOf(old, now Cluster) ClusterPair {
	old.Name = now.Name
	// A cluster that only one side lists was not different at the other: it was just not described.
	switch {
	case now.isListed && !old.isListed:
		old = now
	case old.isListed && !now.isListed:
		now = old
	case !now.isListed:
		entries := outermost(c.After.Files, slices.Concat(now.Entries, old.Entries))
		old.Entries = entries
		now.Entries = entries
	}

	oldEntries, newEntries := c.existing(c.Before, old.Entries), c.existing(c.After, now.Entries)
	for _, entry := range now.Entries {
		// One that is at neither time is a mistake, for the rendering to report.
		isCutOff := c.IsCutOff("", &reads.Log{Paths: []string{c.After.Files.Abs(entry)}})
		if !slices.Contains(newEntries, entry) && (!slices.Contains(oldEntries, entry) || isCutOff) {
			newEntries = append(newEntries, entry)
		}
	}
	pair := ClusterPair{Name: now.Name}
	if oldEntries != nil {
		old.Entries = oldEntries
		pair.Before = &old
	}
	if newEntries != nil {
		now.Entries = newEntries
		pair.After = &now
	}
	return pair
}

// outermost drops the entries that are repeated, or lie in another.
func outermost(files *snapshot.Snapshot, entries []string) (kept []string) {
	for i, entry := range entries {
		isCovered := slices.ContainsFunc(entries, func(other string) bool {
			return files.Abs(other) != files.Abs(entry) && snapshot.Holds(files.Abs(other), files.Abs(entry))
		})
		if !isCovered && slices.Index(entries, entry) == i {
			kept = append(kept, entry)
		}
	}
	return kept
}

func (c *Change) existing(at *Evaluation, entries []string) (found []string) {
	for _, entry := range entries {
		if !snapshot.IsMissing(at.Files.Resolve(entry).Err) {
			found = append(found, entry)
		}
	}
	return found
}

// Render renders both sides of a cluster. That of a time which lacks it is nil.
func (c *Change) Render(ctx context.Context, pair ClusterPair) (before, after *Rendered) {
	if pair.After != nil {
		after = c.After.Render(ctx, *pair.After)
	}
	if pair.Before != nil {
		before = c.Before.Render(ctx, *pair.Before)
	}
	return before, after
}

// Release lets go of both sides of a cluster.
func (c *Change) Release(pair ClusterPair) {
	c.After.clusters.Delete(pair.Name)
	c.Before.clusters.Delete(pair.Name)
}

// ChangesSettings reports whether the sides differ in what is supplied to all of the cluster's units.
func (p ClusterPair) ChangesSettings() bool {
	if p.Before == nil || p.After == nil {
		return false
	}
	return !p.Before.hasSettingsOf(p.After.Supplies)
}
