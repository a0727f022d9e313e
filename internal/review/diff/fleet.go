package diff

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// SmallestSet is how many builds must share a change before a pattern is shorter than their names.
const SmallestSet = 5

// Fleet is all the builds that a diff has looked at. It groups them by their
// names, whose parts are divided by slashes, and knows nothing of folders.
type Fleet struct {
	// compared holds each name, and whether it is known what changes there.
	compared map[string]bool
	// families holds, for each way to place stars in a name, the names that fit each pattern.
	families map[stars]map[string][]string
}

// Set is a single build, or most of those whose names fit a pattern.
type Set struct {
	// Pattern is a name in which * stands for any one part.
	Pattern string
	// Count is how many are in the Set, of the Size that fit. Both are 0 for a single build.
	Count, Size int
	// Except and NotCompared are the others, by the parts in which they differ.
	Except, NotCompared []string
}

// NewFleet takes the names of the builds that were compared, and of those that could not be.
func NewFleet(compared, notCompared []string) *Fleet {
	f := &Fleet{compared: map[string]bool{}, families: map[stars]map[string][]string{}}
	for _, name := range compared {
		f.compared[name] = true
	}
	for _, name := range notCompared {
		f.compared[name] = false
	}
	return f
}

// Sets summarises some names as patterns, such as clusters/*/apps, with their exceptions.
func (f *Fleet) Sets(names []string) []Set {
	var sets []Set
	for depth, alike := range groupBy(names, func(name string) int {
		if !f.compared[name] {
			return 0
		}
		return len(partsOfName(name))
	}) {
		if depth == 0 {
			sets = append(sets, singles(alike)...)
		} else {
			sets = append(sets, f.cover(alike)...)
		}
	}
	slices.SortFunc(sets, func(a, b Set) int { return cmp.Compare(a.Pattern, b.Pattern) })
	return sets
}

// cover takes names with the same number of parts.
func (f *Fleet) cover(names []string) []Set {
	if len(names) < SmallestSet {
		return singles(names)
	}
	differing := starsFor(names)
	first := strings.IndexByte(string(differing), '*')
	if first < 0 {
		return singles(names)
	}
	branches := groupBy(names, func(name string) string { return partsOfName(name)[first] })
	// A stray, such as the base beside clusters/*, is no reason for a wider pattern.
	hasMainBranch := slices.ContainsFunc(slices.Collect(maps.Values(branches)),
		func(branch []string) bool { return 2*len(branch) > len(names) })
	if !hasMainBranch {
		if family := f.family(differing, names[0]); 2*len(names) > len(family) {
			return []Set{f.setOf(names, family, differing)}
		}
	}
	var sets []Set
	for _, branch := range branches {
		sets = append(sets, f.cover(branch)...)
	}
	return sets
}

// family returns, sorted, the names that differ from one only under the stars.
func (f *Fleet) family(s stars, name string) []string {
	if f.families[s] == nil {
		f.families[s] = groupBy(slices.Sorted(maps.Keys(f.compared)), s.patternOf)
	}
	return f.families[s][s.patternOf(name)]
}

func (f *Fleet) setOf(names, family []string, s stars) Set {
	set := Set{Pattern: s.patternOf(names[0]), Count: len(names), Size: len(family)}
	members := groupBy(names, func(name string) string { return name })
	for _, name := range family {
		switch {
		case members[name] != nil:
		case f.compared[name]:
			set.Except = append(set.Except, s.under(name))
		default:
			set.NotCompared = append(set.NotCompared, s.under(name))
		}
	}
	return set
}

func singles(names []string) []Set {
	sets := make([]Set, len(names))
	for i, name := range names {
		sets[i].Pattern = name
	}
	return sets
}

func partsOfName(name string) []string { return strings.Split(filepath.ToSlash(name), "/") }

// stars has a byte for each part of a name: '*' where names differ.
type stars string

func starsFor(names []string) stars {
	first := partsOfName(names[0])
	marks := []byte(strings.Repeat("=", len(first)))
	for _, name := range names {
		for i, part := range partsOfName(name) {
			if part != first[i] {
				marks[i] = '*'
			}
		}
	}
	return stars(marks)
}

// patternOf returns "" for a name of another length.
func (s stars) patternOf(name string) string {
	parts := partsOfName(name)
	if len(parts) != len(s) {
		return ""
	}
	for i := range parts {
		if s[i] == '*' {
			parts[i] = "*"
		}
	}
	return strings.Join(parts, "/")
}

// under returns a name from its first star to its last.
func (s stars) under(name string) string {
	return strings.Join(partsOfName(name)[strings.IndexByte(string(s), '*'):strings.LastIndexByte(string(s), '*')+1], "/")
}

func groupBy[K comparable](names []string, key func(string) K) map[K][]string {
	groups := map[K][]string{}
	for _, name := range names {
		k := key(name)
		groups[k] = append(groups[k], name)
	}
	return groups
}
