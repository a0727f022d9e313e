// Which entries of images or replicas could bear on one another, so that their order matters.

package edit

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/pattern"
)

// replicasInteracting returns the entries whose names hold that of entry i. An object
// answers to its name both with and without a base's prefix and suffix.
func replicasInteracting(entries []*yaml.Node) func(i int) []int {
	var index pattern.Index
	for i, entry := range entries {
		index.Add(i, nameOf(entry))
	}
	return func(i int) []int {
		name := nameOf(entries[i])
		if name == "" {
			return indexesOf(entries)
		}
		return slices.DeleteFunc(slices.Clone(index.Containing(name)), func(j int) bool {
			return !strings.Contains(nameOf(entries[j]), name)
		})
	}
}

// imagesInteracting returns the entries that could match an image that entry i matches
// or makes. A name is a regular expression, and may hold a tag.
func imagesInteracting(entries []*yaml.Node) func(i int) []int {
	repositories := make([]repository, len(entries))
	for i, entry := range entries {
		repositories[i] = repository{repositoryOf(nameOf(entry)), i}
	}
	slices.SortFunc(repositories, func(a, b repository) int { return strings.Compare(a.name, b.name) })
	isSpecial := func(r rune) bool { return r != '.' && regexp.QuoteMeta(string(r)) != string(r) }
	return func(i int) (others []int) {
		if strings.ContainsFunc(nameOf(entries[i]), isSpecial) {
			return indexesOf(entries)
		}
		for _, name := range slices.Compact([]string{nameOf(entries[i]), cmp.Or(textOf(entries[i], "newName"), nameOf(entries[i]))}) {
			for _, r := range alike(nil, repositories, repositoryOf(name), 0) {
				if couldOverlap(name, nameOf(entries[r.entry])) {
					others = append(others, r.entry)
				}
			}
		}
		return others
	}
}

func indexesOf(entries []*yaml.Node) []int {
	indexes := make([]int, len(entries))
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// couldOverlap compares two image names up to their tags. A dot is any character.
func couldOverlap(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	for i := range len(a) {
		if a[i] == ':' && b[i] == ':' && !strings.Contains(a[i:], "/") || a[i] == '@' && b[i] == '@' {
			return true
		}
		if a[i] != b[i] && a[i] != '.' && b[i] != '.' {
			return strings.IndexByte(":@", a[i]) >= 0 && strings.IndexByte(":@", b[i]) >= 0
		}
	}
	return len(a) == len(b) || b[len(a)] == ':' || b[len(a)] == '@'
}

// repository is the name of an entry of images, without tag or digest.
type repository struct {
	name  string
	entry int
}

func repositoryOf(image string) string {
	last := strings.LastIndexByte(image, '/') + 1
	if colon := strings.IndexByte(image[last:], ':'); colon >= 0 {
		image = image[:last+colon]
	}
	image, _, _ = strings.Cut(image, "@")
	return image
}

// alike appends those of some sorted repositories for which couldOverlap may hold.
// All of them have the same first depth bytes, which fit the name. So it walks them as a trie.
func alike(found, sorted []repository, name string, depth int) []repository {
	couldStartTag := func(text string) bool { return depth == len(text) || strings.IndexByte(":@.", text[depth]) >= 0 }
	for len(sorted) > 0 {
		first := sorted[0].name
		next := first[depth:min(depth+1, len(first))]
		end := sort.Search(len(sorted), func(i int) bool { return sorted[i].name[depth:min(depth+1, len(sorted[i].name))] > next })
		switch {
		case next == "" || depth == len(name):
			if couldStartTag(first) && couldStartTag(name) {
				found = append(found, sorted[:end]...)
			}
		case next[0] == name[depth] || next == "." || name[depth] == '.':
			found = alike(found, sorted[:end], name, depth+1)
		}
		sorted = sorted[end:]
	}
	return found
}
