package merge

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// An identity holds the value of each merge key of an item, as in 53, UDP. A key
// that the item lacks leaves a gap, which is "".
type identity []string

func identityOf(n *yaml.Node, keys mergeKeys) identity {
	if keys.ofScalars() {
		return identity{n.Value}
	}
	id := make(identity, len(keys))
	for i, key := range keys {
		id[i] = node.Text(n, key)
	}
	return id
}

// mapKey returns id in a form that a Go map takes as a key.
func (id identity) mapKey() string { return strings.Join(id, "\x00") }

// isEmpty reports whether id has nothing but gaps.
func (id identity) isEmpty() bool {
	return !slices.ContainsFunc(id, func(value string) bool { return value != "" })
}

// finds reports whether kustomize, looking for id, takes the item n. A gap matches
// anything, but an empty identity wants keys that are present and empty.
func (id identity) finds(n *yaml.Node, keys mergeKeys) bool {
	isEmpty := id.isEmpty()
	for i, want := range id {
		if want == "" && !isEmpty {
			continue
		}
		if value := keyOf(n, keys[i]); value == nil || value.Value != want {
			return false
		}
	}
	return true
}

// overwrites reports whether kustomize, writing or removing id, hits the item n.
// Unlike in finds, n must have every key, and a gap then matches any value of a field.
func (id identity) overwrites(n *yaml.Node, keys mergeKeys) bool {
	for i, want := range id {
		anyValue := want == "" && keys[i] != wholeItem
		if value := keyOf(n, keys[i]); value == nil || !anyValue && value.Value != want {
			return false
		}
	}
	return true
}

func hasDuplicates(identities []identity) bool {
	seen := make(map[string]struct{})
	for _, id := range identities {
		seen[id.mapKey()] = struct{}{}
	}
	return len(seen) < len(identities)
}

// identitiesOf returns the keys that any item has, and the values of those keys
// for each distinct item in turn.
func identitiesOf(items []*item, keys mergeKeys) (used mergeKeys, identities []identity) {
	seen := make(map[string]bool, len(items))
	for _, it := range items {
		if id := identityOf(it.written, keys); !seen[id.mapKey()] {
			seen[id.mapKey()] = true
			identities = append(identities, id)
		}
	}
	if len(keys) == 1 {
		return keys, identities
	}
	fillGaps(identities, keys)

	var columns []int
	for i, key := range keys {
		if slices.ContainsFunc(identities, func(id identity) bool { return id[i] != "" }) {
			columns = append(columns, i)
			used = append(used, key)
		}
	}
	if len(used) == 0 || len(used) == len(keys) {
		return keys, identities
	}
	for i, id := range identities {
		identities[i] = make(identity, len(columns))
		for c, column := range columns {
			identities[i][c] = id[column]
		}
	}
	return used, identities
}

// fillGaps lets an identity that lacks a value take it from one that agrees with
// it otherwise: port 53 becomes 53/UDP if that is in either list. Where several
// agree, the last one wins. The items themselves stay as they are, so the one
// with the gap is no longer found.
func fillGaps(identities []identity, keys mergeKeys) {
	places := keyIndex{}
	for place, id := range identities {
		for i, value := range id {
			places.add(keyValue{keys[i], value}, place)
		}
	}
	for place := range identities {
		id := identities[place]
		for _, other := range mayAgree(places, keys, id, len(identities)) {
			if filled := union(id, identities[other]); filled != nil {
				identities[place], identities[other] = filled, filled
			}
		}
	}
}

// mayAgree returns, in order, at least the places of the identities that agree with id.
func mayAgree(places keyIndex, keys mergeKeys, id identity, count int) []int {
	var same, gaps []int
	narrowed := false
	for i, value := range id {
		s, g := places[keyValue{keys[i], value}], places[keyValue{keys[i], ""}]
		if value != "" && (!narrowed || len(s)+len(g) < len(same)+len(gaps)) {
			same = s
			gaps = g
			narrowed = true
		}
	}
	if !narrowed {
		return upTo(count)
	}
	return slices.Sorted(slices.Values(slices.Concat(same, gaps)))
}

// union returns the values of both identities, or nil unless they have one in
// common, if only a gap, and differ in none that both have.
func union(a, b identity) identity {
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
	filled := make(identity, len(a))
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
