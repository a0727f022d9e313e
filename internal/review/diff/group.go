package diff

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/objectid"
)

// Group is the changes that some builds, and no others, have in common. Where
// they give an object different names, it has the name that it is written with.
type Group struct {
	Dirs    []string
	Objects []Object

	varies bool
}

// Varies reports whether a Group shows some changes as the first of its builds has
// them. In the others they refer to the same objects, by the names that those have there.
func Varies(g Group) bool { return g.varies }

// Groups says once each change to the builds that both sides have, the most widely shared first.
func Groups(builds []Build) []Group {
	builds = slices.DeleteFunc(slices.Clone(builds), func(b Build) bool { return b.Op != fielddiff.Changed || b.WasBroken })
	news := newLabels(builds)
	bumps, _ := bumpsIn(builds)
	return gather(builds, func(o *Object, note noteFunc) {
		for i, f := range o.Fields {
			// Where a label may be what makes an update impossible, the reviewer needs its line.
			if f.chartLabel != "" && bumps[bumpOf(f)] != nil && o.ImmutableFields == nil {
				continue
			}
			note(i, groupingKeyOf([]any{f.Op, f.Path, f.Before, f.After, f.Masked}, f.Masked, f.Source, f.OldSource))
		}
		switch {
		case o.Op == fielddiff.Added:
			note(wholeObject, groupingKeyOf(withoutOwn(o, news), false, o.Source, o.OldSource))
		case len(o.Fields) == 0 && !o.isUnchanged:
			note(wholeObject, groupingKey{})
		}
	})
}

// Names is Groups for builds whose objects are only to be listed by name.
func Names(builds []Build) []Group {
	return gather(builds, func(_ *Object, note noteFunc) { note(wholeObject, groupingKey{}) })
}

// A groupingKey is what changes must share to be reported as one.
type groupingKey struct {
	// value is JSON data.
	value any
	// sources must be shared too if bySource is set.
	sources  [2]source.Location
	bySource bool
}

// groupingKeyOf makes the sources part of the key if the value is hidden: two hidden values
// are known to be equal only if one line writes both.
func groupingKeyOf(value any, masked bool, now, old source.Location) groupingKey {
	return groupingKey{value, [2]source.Location{now, old}, masked || bytes.Contains(apiobject.JSON(value), []byte(fielddiff.Placeholder))}
}

// part is the least of a diff that can be shared, a field or a whole object, with all the places where it is found.
type part struct {
	// occurrences has at most one for each build, in their order.
	occurrences []occurrence
	// varies means that they are alike, but not equal.
	varies bool
}

type occurrence struct {
	build  int
	object *Object
	// field is an index, or wholeObject.
	field       int
	groupingKey groupingKey
}

const wholeObject = -1

// noteFunc takes a part of an object.
type noteFunc func(field int, l groupingKey)

func compareBuilds(a, b *part) int {
	return cmp.Or(len(b.occurrences)-len(a.occurrences),
		slices.CompareFunc(a.occurrences, b.occurrences, func(a, b occurrence) int { return a.build - b.build }))
}

// gather groups the parts that split finds in each object by the builds that have them.
func gather(builds []Build, split func(*Object, noteFunc)) []Group {
	parts := partsOf(builds, split)
	if len(builds) >= SmallestSet {
		parts = joinReferences(parts, len(builds))
	}
	slices.SortStableFunc(parts, compareBuilds)
	var groups []Group
	for i, p := range parts {
		opens := i == 0 || compareBuilds(p, parts[i-1]) != 0
		if opens {
			groups = append(groups, Group{})
		}
		group := &groups[len(groups)-1]
		first := p.occurrences[0]
		group.varies = group.varies || p.varies
		for j := 0; opens && j < len(p.occurrences); j++ {
			group.Dirs = append(group.Dirs, builds[p.occurrences[j].build].Dir)
		}
		if opens || first.object != parts[i-1].occurrences[0].object {
			group.Objects = append(group.Objects, p.object())
		}
		if first.field != wholeObject {
			object := &group.Objects[len(group.Objects)-1]
			field := first.object.Fields[first.field]
			field.OtherSources = countOthers(p.occurrences, func(o occurrence) [2]source.Location { return o.groupingKey.sources })
			object.Fields = append(object.Fields, field)
		}
	}
	return groups
}

// object returns the entry that stands for all of a part, without Fields.
func (p *part) object() Object {
	entries := make([]*Object, len(p.occurrences))
	for i, o := range p.occurrences {
		entries[i] = o.object
	}
	o := common(entries)
	if first := entries[0]; p.varies && p.occurrences[0].field == wholeObject && first.OldRef != (objectid.Ref{}) {
		// The names as they are written may not show what changes.
		o.Ref, o.OldRef = first.Ref, first.OldRef
	}
	return o
}

// partKey is what the occurrences of a part have in common.
type partKey struct {
	what string
	// nth tells apart equal changes in one build.
	nth int
}

// partKeys counts the equal changes in each build.
type partKeys map[seenIn]int

type seenIn struct {
	build int
	what  string
}

func (seen partKeys) next(o occurrence) partKey {
	if !o.groupingKey.bySource {
		o.groupingKey.sources = [2]source.Location{}
	}
	what := string(apiobject.JSON([]any{
		o.object.Op, o.object.Ref.Group(), o.object.Ref.Kind, o.object.written, o.object.place, o.groupingKey.value, o.groupingKey.sources,
	}))
	seen[seenIn{o.build, what}]++
	return partKey{what, seen[seenIn{o.build, what}]}
}

// partsOf returns the parts in the order in which they are first found.
func partsOf(builds []Build, split func(*Object, noteFunc)) []*part {
	var parts []*part
	known := map[partKey]*part{}
	for b, build := range builds {
		keys := partKeys{}
		for i := range build.Objects {
			split(&build.Objects[i], func(field int, l groupingKey) {
				o := occurrence{b, &build.Objects[i], field, l}
				key := keys.next(o)
				if known[key] == nil {
					known[key] = new(part)
					parts = append(parts, known[key])
				}
				known[key].occurrences = append(known[key].occurrences, o)
			})
		}
	}
	return parts
}

// countOthers counts the different keys among items, besides that of the first.
func countOthers[T any, K comparable](items []T, key func(T) K) int {
	keys := map[K]bool{}
	for _, item := range items {
		keys[key(item)] = true
	}
	return len(keys) - 1
}

// common returns what the entries of one object in several builds agree on, without Fields.
func common(entries []*Object) Object {
	first := entries[0]
	o := *first
	o.Fields = nil
	for _, other := range entries[1:] {
		if other.Ref.Name != first.Ref.Name || other.OldName != first.OldName || other.OldRef.Name != first.OldRef.Name {
			o.Ref.Name, o.OldRef.Name = o.written, o.oldWritten
			if o.OldName != "" {
				o.OldName = o.written
			}
		}
		if other.Ref.Namespace != first.Ref.Namespace {
			o.Ref.Namespace, o.OldRef.Namespace = "", ""
		}
		if len(other.Followers) != len(o.Followers) {
			o.Followers = nil
		}
	}
	hasOtherFate := func(other *Object) bool {
		return other.Spared != first.Spared || !reflect.DeepEqual(other.Loss, first.Loss)
	}
	if slices.ContainsFunc(entries, hasOtherFate) {
		o.setFate(Fate{})
		o.OldRef = objectid.Ref{}
	}
	o.OtherSources = countOthers(entries, func(o *Object) [2]source.Location { return [2]source.Location{o.Source, o.OldSource} })
	if o.Content != nil && o.Ref != first.Ref {
		o.Content = named(o.Content, o.Ref)
	}
	if o.Op == fielddiff.Added {
		if varying := varyingLabels(entries); len(varying) > 0 {
			o.Content = withoutLabels(o.Content, varying)
			o.VaryingLabels = slices.Sorted(maps.Keys(varying))
		}
	}
	return o
}

// named returns an object under another name and namespace.
func named(content apiobject.Map, ref objectid.Ref) apiobject.Map {
	content = maps.Clone(content)
	metadata := apiobject.Map{}
	maps.Copy(metadata, apiobject.MapAt(content, "metadata"))
	metadata["name"] = ref.Name
	metadata["namespace"] = ref.Namespace
	content["metadata"] = metadata
	if ref.Namespace == "" {
		delete(metadata, "namespace")
	}
	return content
}
