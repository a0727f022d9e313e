package report

import (
	"maps"
	"slices"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// groupInOrder groups items by a key, in the order in which the keys first come.
func groupInOrder[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	indexes := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, known := indexes[key]; !known {
			indexes[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexes[key]] = append(groups[indexes[key]], item)
	}
	return groups
}

// saidOnce returns the first of some diagnostics that have one message. It counts the places of the others, and has their builds.
func saidOnce(same []diag.Diagnostic) diag.Diagnostic {
	if len(same) == 1 {
		return same[0]
	}
	places := map[source.Location]bool{}
	builds := map[string]bool{}
	for _, d := range same {
		places[d.Location] = true
		for _, build := range d.Builds {
			builds[build] = true
		}
	}
	first := same[0]
	first.Builds = slices.Sorted(maps.Keys(builds))
	if first.File != "" && len(places) > 1 {
		first.Message += " (here, and at " + Counted(len(places)-1, "other place") + ")"
	}
	return first
}
