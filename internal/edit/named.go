package edit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/editargs"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// SetImages sets an entry of images for each [NAME=]IMAGE[:TAG][@DIGEST] argument.
func (f *File) SetImages(args []string) error {
	var images []editargs.Image
	for _, arg := range args {
		parsed, err := editargs.ParseImage(arg)
		if err != nil {
			return err
		}
		images = append(images, parsed)
	}
	images = lastOfEach(images, func(i editargs.Image) string { return i.Name })
	if older := itemsOf(f.root, "imageTags"); len(older) > 0 {
		f.root = folded(f.root, "imageTags", "images", older)
	}
	list := namedListOf(itemsOf(f.root, "images"))
	for _, wanted := range images {
		list.update(wanted.Name, func(entry *yaml.Node) *yaml.Node { return withImage(entry, wanted) })
	}
	// A star that is in the file is no more a value than one in an argument.
	for i, entry := range list.entries {
		for _, name := range [...]string{"newName", "newTag", "digest"} {
			if textOf(entry, name) == editargs.Keep {
				list.entries[i] = without(without(list.entries[i], name), "tagSuffix")
			}
		}
	}
	f.root = withItems(f.root, "images", list.inBuildOrder(imagesInteracting))
	return nil
}

// RemoveImages removes the entries of images that have the given names.
func (f *File) RemoveImages(names []string) error {
	at := keyOf(f.root, "images")
	left := itemsByKey(f.root, nameOf, "images", "imageTags")
	for _, name := range names {
		if left[name] == nil {
			f.note(at, "%q matches nothing under images", name)
		}
		delete(left, name)
	}
	f.root = withOnly(f.root, left, nameOf, "images", "imageTags")
	return nil
}

func withImage(entry *yaml.Node, i editargs.Image) *yaml.Node {
	for _, part := range [...][2]string{{"newName", i.NewName}, {"newTag", i.NewTag}, {"digest", i.Digest}, {"tagSuffix", ""}} {
		name, value := part[0], part[1]
		if value != editargs.Keep {
			entry = withText(entry, name, value)
		}
	}
	return entry
}

// SetReplicas sets an entry of replicas for each NAME=COUNT argument.
func (f *File) SetReplicas(args []string) error {
	list := namedListOf(itemsOf(f.root, "replicas"))
	for _, arg := range args {
		name, number, _ := strings.Cut(arg, "=")
		count, err := strconv.ParseInt(number, 10, 64)
		if err != nil {
			return fmt.Errorf("expected NAME=COUNT with a whole number, found %q", arg)
		}
		list.update(name, func(entry *yaml.Node) *yaml.Node {
			number = strconv.FormatInt(count, 10)
			if textOf(entry, "count") == number {
				return entry
			}
			return with(entry, "count", node.Scalar(source.Pos{}, node.TagInt, number))
		})
	}
	f.root = withItems(f.root, "replicas", list.inBuildOrder(replicasInteracting))
	return nil
}

// A namedList is a list that kustomize's edit leaves sorted by name, with the
// first entry of each name.
type namedList struct {
	entries   []*yaml.Node
	indexes   map[string]int
	wasSorted bool
}

func nameOf(entry *yaml.Node) string { return textOf(entry, "name") }

func byName(a, b *yaml.Node) int { return strings.Compare(nameOf(a), nameOf(b)) }

func namedListOf(entries []*yaml.Node) *namedList {
	l := &namedList{indexes: map[string]int{}}
	for _, entry := range entries {
		l.add(entry)
	}
	l.wasSorted = slices.IsSortedFunc(l.entries, byName)
	return l
}

// add appends an entry unless its name is taken, and returns the index of that name.
func (l *namedList) add(entry *yaml.Node) int {
	i, taken := l.indexes[nameOf(entry)]
	if !taken {
		i = len(l.entries)
		l.entries = append(l.entries, entry)
		l.indexes[nameOf(entry)] = i
	}
	return i
}

// update changes the entry of a name, which may be new.
func (l *namedList) update(name string, change func(entry *yaml.Node) *yaml.Node) {
	i := l.add(withText(newMap(), "name", name))
	l.entries[i] = change(l.entries[i])
}

// inBuildOrder returns the entries in an order that builds what the sorted list does.
// A list that was sorted stays so. Any other keeps the user's order, with new entries
// last, unless that differs for two entries that interact.
func (l *namedList) inBuildOrder(interacting func(entries []*yaml.Node) func(i int) []int) []*yaml.Node {
	if l.wasSorted || l.orderMatters(interacting(l.entries)) {
		return slices.SortedFunc(slices.Values(l.entries), byName)
	}
	return l.entries
}

func (l *namedList) orderMatters(others func(i int) []int) bool {
	for i := range l.entries {
		if slices.ContainsFunc(others(i), func(j int) bool { return byName(l.entries[min(i, j)], l.entries[max(i, j)]) > 0 }) {
			return true
		}
	}
	return false
}
