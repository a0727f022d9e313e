package merge

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// valuesOf returns the values of an item's keys, with "" for one that it lacks.
func valuesOf(n *yaml.Node, keys []string) []string {
	if keys[0] == "" {
		return []string{n.Value}
	}
	values := make([]string, len(keys))
	for i, key := range keys {
		values[i] = node.Text(n, key)
	}
	return values
}

func joined(values []string) string { return strings.Join(values, "\x00") }

// identitiesOf returns the keys that any item has, and the values of those keys
// for each distinct item in turn.
func identitiesOf(items []*item, keys []string) (inUse []string, identities [][]string) {
	seen := make(map[string]bool, len(items))
	for _, it := range items {
		if values := valuesOf(it.source, keys); !seen[joined(values)] {
			seen[joined(values)] = true
			identities = append(identities, values)
		}
	}
	if len(keys) == 1 {
		return keys, identities
	}
	fillGaps(identities, keys)

	var columns []int
	for i, key := range keys {
		if slices.ContainsFunc(identities, func(values []string) bool { return values[i] != "" }) {
			columns, inUse = append(columns, i), append(inUse, key)
		}
	}
	if len(inUse) == 0 || len(inUse) == len(keys) {
		return keys, identities
	}
	for i, values := range identities {
		identities[i] = make([]string, len(columns))
		for c, column := range columns {
			identities[i][c] = values[column]
		}
	}
	return inUse, identities
}

// fillGaps lets an identity that lacks a value take it from one that agrees with
// it otherwise: port 53 becomes 53/UDP if that is in either list. Where several
// agree, the last one wins. The items themselves stay as they are, so the one
// with the gap is no longer found.
func fillGaps(identities [][]string, keys []string) {
	places := index{}
	for place, values := range identities {
		for i, value := range values {
			places.add(keys[i], value, place)
		}
	}
	for place := range identities {
		values := identities[place]
		for _, other := range mayAgree(places, keys, values, len(identities)) {
			if filled := union(values, identities[other]); filled != nil {
				identities[place], identities[other] = filled, filled
			}
		}
	}
}

// mayAgree returns, in order, at least the places of the identities that agree with values.
func mayAgree(places index, keys, values []string, count int) []int {
	var same, gaps []int
	narrowed := false
	for i, value := range values {
		s, g := places[[2]string{keys[i], value}], places[[2]string{keys[i], ""}]
		if value != "" && (!narrowed || len(s)+len(g) < len(same)+len(gaps)) {
			same, gaps, narrowed = s, g, true
		}
	}
	if !narrowed {
		return upTo(count)
	}
	return slices.Sorted(slices.Values(slices.Concat(same, gaps)))
}

// union returns the values of both identities, or nil unless they have one in
// common, if only a gap, and differ in none that both have.
func union(a, b []string) []string {
	common := false
	for i := range a {
		if a[i] != b[i] && a[i] != "" && b[i] != "" {
			return nil
		}
		common = common || a[i] == b[i]
	}
	if !common {
		return nil
	}
	filled := make([]string, len(a))
	for i := range a {
		filled[i] = max(a[i], b[i])
	}
	return filled
}

func upTo(count int) []int {
	places := make([]int, count)
	for place := range places {
		places[place] = place
	}
	return places
}
