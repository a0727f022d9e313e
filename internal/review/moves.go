package review

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/review/diff"
)

// renameSimilarity is the share of their objects that a deleted kustomization and a
// new one must have in common to count as one that has moved.
const renameSimilarity = 0.5

// pairsOf returns what to compare: a folder that has moved, with the one that it was.
func (c *comparison) pairsOf(folders []*folder) []pair {
	var pairs []pair
	origins := c.pairMoves(folders)
	for _, f := range folders {
		if origin := origins[f]; origin != nil {
			f.oldName = origin.name
			f.moved = true
			f.before = origin.before
		}
		if !f.spare {
			pairs = append(pairs, f.pair)
		}
	}
	return pairs
}

// pairMoves finds the deleted folder that each new one was, if any, and marks that as spare.
func (c *comparison) pairMoves(folders []*folder) map[*folder]*folder {
	type move struct {
		from, to   *folder
		similarity float64
	}
	inventories := map[*folder]diff.Inventory{}
	var added, deleted []*folder
	for _, f := range folders {
		if !f.was {
			inventories[f] = diff.InventoryOf(c.sideOf(f.after))
			added = append(added, f)
		} else if !f.is {
			inventories[f] = diff.InventoryOf(c.sideOf(f.before))
			deleted = append(deleted, f)
		}
	}
	var olds []diff.Inventory
	broken := map[string][]int{}
	for i, from := range deleted {
		olds = append(olds, inventories[from])
		if isUnrendered(from.before) {
			broken[filepath.Base(from.path)] = append(broken[filepath.Base(from.path)], i)
		}
	}
	alike := diff.SimilarAmong(olds, renameSimilarity)
	var moves []move
	for _, to := range added {
		candidates := append(alike(inventories[to]), broken[filepath.Base(to.path)]...)
		slices.Sort(candidates)
		for _, i := range slices.Compact(candidates) {
			from := deleted[i]
			// Of two that do not build, only the names are known.
			alikeBroken := isUnrendered(from.before) && isUnrendered(to.after) && filepath.Base(from.path) == filepath.Base(to.path)
			if similarity := inventories[from].Similarity(inventories[to]); similarity > renameSimilarity || alikeBroken {
				moves = append(moves, move{from, to, similarity})
			}
		}
	}
	slices.SortStableFunc(moves, func(a, b move) int {
		// A base and its overlay may have the same names, so their paths decide.
		return cmp.Or(cmp.Compare(b.similarity, a.similarity), commonEnd(b.from.path, b.to.path)-commonEnd(a.from.path, a.to.path))
	})
	origins := map[*folder]*folder{}
	taken := map[*folder]bool{}
	for _, m := range moves {
		if origins[m.to] == nil && !taken[m.from] {
			origins[m.to] = m.from
			taken[m.from] = true
			m.from.spare = true
		}
	}
	return origins
}

// commonEnd counts the bytes that two texts end with alike.
func commonEnd(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
