package edit

import (
	"cmp"
	"fmt"
	"regexp"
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
		images = append(slices.DeleteFunc(images, func(earlier editargs.Image) bool { return earlier.Name == parsed.Name }), parsed)
	}
	if older := itemsOf(f.root, "imageTags"); len(older) > 0 {
		f.root = folded(f.root, "imageTags", "images", older)
	}
	list := namedListOf(itemsOf(f.root, "images"))
	for _, wanted := range images {
		list.update(wanted.Name, func(entry *yaml.Node) *yaml.Node { return withImage(entry, wanted) })
	}
	// A star that is in the file is no more a value than one in an argument.
	for i, entry := range list {
		for _, name := range [...]string{"newName", "newTag", "digest"} {
			if textOf(entry, name) == editargs.Keep {
				list[i] = without(without(list[i], name), "tagSuffix")
			}
		}
	}
	f.root = withItems(f.root, "images", list.inBuildOrder(imagesInteract))
	return nil
}

// RemoveImages removes the entries of images that have the given names.
func (f *File) RemoveImages(names []string) error {
	for _, name := range names {
		before := f.root
		for _, field := range []string{"images", "imageTags"} {
			f.root = withoutItems(f.root, field, func(entry *yaml.Node) bool { return nameOf(entry) == name })
		}
		if f.root == before {
			f.note(keyOf(f.root, "images"), "%q matches nothing under images", name)
		}
	}
	return nil
}

func withImage(entry *yaml.Node, i editargs.Image) *yaml.Node {
	for _, part := range [...][2]string{{"newName", i.NewName}, {"newTag", i.NewTag}, {"digest", i.Digest}, {"tagSuffix", ""}} {
		if name, value := part[0], part[1]; value != editargs.Keep {
			entry = withText(entry, name, value)
		}
	}
	return entry
}

// imagesInteract reports whether b could match an image that a matches or makes.
// A name is a regular expression, and may hold a tag.
func imagesInteract(a, b *yaml.Node) bool {
	isSpecial := func(r rune) bool { return r != '.' && regexp.QuoteMeta(string(r)) != string(r) }
	if strings.ContainsFunc(nameOf(b), isSpecial) {
		return true
	}
	return couldOverlap(nameOf(a), nameOf(b)) || couldOverlap(cmp.Or(textOf(a, "newName"), nameOf(a)), nameOf(b))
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
			if number = strconv.FormatInt(count, 10); textOf(entry, "count") == number {
				return entry
			}
			return with(entry, "count", node.Scalar(source.Pos{}, node.TagInt, number))
		})
	}
	// An object answers to its name both with and without a base's prefix and suffix.
	interact := func(a, b *yaml.Node) bool { return strings.Contains(nameOf(a), nameOf(b)) }
	f.root = withItems(f.root, "replicas", list.inBuildOrder(interact))
	return nil
}

// A namedList is a list that kustomize's edit leaves sorted by name, with the
// first entry of each name.
type namedList []*yaml.Node

func nameOf(entry *yaml.Node) string { return textOf(entry, "name") }

func byName(a, b *yaml.Node) int { return strings.Compare(nameOf(a), nameOf(b)) }

func namedListOf(entries []*yaml.Node) namedList {
	var list namedList
	for _, entry := range entries {
		if list.index(nameOf(entry)) < 0 {
			list = append(list, entry)
		}
	}
	return list
}

func (l *namedList) index(name string) int {
	return slices.IndexFunc(*l, func(entry *yaml.Node) bool { return nameOf(entry) == name })
}

// update changes the entry of a name. A new one keeps a sorted list sorted, and otherwise goes last.
func (l *namedList) update(name string, change func(entry *yaml.Node) *yaml.Node) {
	i := l.index(name)
	if i < 0 {
		entry := withText(newMap(), "name", name)
		if i = len(*l); slices.IsSortedFunc(*l, byName) {
			i, _ = slices.BinarySearchFunc(*l, entry, byName)
		}
		*l = slices.Insert(*l, i, entry)
	}
	(*l)[i] = change((*l)[i])
}

// inBuildOrder returns the entries in an order that builds what the sorted list
// does. That is the user's order, unless it differs for two entries that interact.
func (l *namedList) inBuildOrder(interact func(a, b *yaml.Node) bool) []*yaml.Node {
	for i, a := range *l {
		for _, b := range (*l)[i+1:] {
			if byName(a, b) > 0 && (interact(a, b) || interact(b, a)) {
				return slices.SortedFunc(slices.Values(*l), byName)
			}
		}
	}
	return *l
}
