package diff

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/objectid"
)

// Group is the changes that some builds, and no others, have in common. Where
// they give an object different names, it has the name that it is written with.
type Group struct {
	Dirs    []string
	Objects []Object
}

// Groups says each change in the builds once, the most widely shared first.
func Groups(builds []Build) []Group {
	return gather(builds, func(o *Object, note noteFunc) {
		for i, field := range o.Fields {
			note(i, withSourcesIfHidden(field.Change, field.Masked, field.Source, field.OldSource))
		}
		switch {
		case o.Op == fielddiff.Added:
			note(wholeObject, withSourcesIfHidden(withoutLabels(named(o.Content, objectid.Ref{}), nil), false, o.Source, o.OldSource))
		case len(o.Fields) == 0:
			note(wholeObject, nil)
		}
	})
}

// withSourcesIfHidden returns what changes must share to be said once. That hidden
// values are the same shows only in that one line writes them.
func withSourcesIfHidden(change any, masked bool, sources ...source.Location) any {
	text := apiobject.JSON(change)
	if masked || bytes.Contains(text, []byte(fielddiff.Placeholder)) {
		return []any{string(text), sources}
	}
	return string(text)
}

// part is the least of a diff that can be shared, a field or a whole object, with all the places where it is found.
type part struct {
	builds  []int
	objects []*Object
	// fields is empty for a whole object.
	fields []Field
}

// noteFunc takes a part of an object: the index of a field or wholeObject, and
// the data that equal parts have in common.
type noteFunc func(field int, likeness any)

const wholeObject = -1

// gather groups the parts that split finds in each object by the builds that have them.
func gather(builds []Build, split func(*Object, noteFunc)) []Group {
	parts := partsOf(builds, split)
	slices.SortStableFunc(parts, func(a, b *part) int {
		return cmp.Or(len(b.builds)-len(a.builds), slices.Compare(a.builds, b.builds))
	})
	var groups []Group
	for i, p := range parts {
		opens := i == 0 || !slices.Equal(p.builds, parts[i-1].builds)
		if opens {
			groups = append(groups, Group{})
		}
		group := &groups[len(groups)-1]
		for j := 0; opens && j < len(p.builds); j++ {
			group.Dirs = append(group.Dirs, builds[p.builds[j]].Dir)
		}
		if opens || p.objects[0] != parts[i-1].objects[0] {
			group.Objects = append(group.Objects, common(p.objects))
		}
		if object := &group.Objects[len(group.Objects)-1]; p.fields != nil {
			field := p.fields[0]
			field.OtherSources = countOthers(p.fields, func(f Field) [2]source.Location { return [2]source.Location{f.Source, f.OldSource} })
			object.Fields = append(object.Fields, field)
		}
	}
	return groups
}

// partsOf returns the parts in the order in which they are first found.
func partsOf(builds []Build, split func(*Object, noteFunc)) []*part {
	type key struct {
		what string
		// nth tells apart equal changes in one build.
		nth int
	}
	var parts []*part
	known := map[key]*part{}
	for b, build := range builds {
		seen := map[string]int{}
		for i := range build.Objects {
			o := &build.Objects[i]
			split(o, func(field int, likeness any) {
				what := string(apiobject.JSON([]any{o.Op, o.Ref.Group(), o.Ref.Kind, o.written, likeness}))
				k := key{what, seen[what]}
				if seen[what]++; known[k] == nil {
					known[k] = new(part)
					parts = append(parts, known[k])
				}
				p := known[k]
				if p.builds, p.objects = append(p.builds, b), append(p.objects, o); field != wholeObject {
					p.fields = append(p.fields, o.Fields[field])
				}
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
	if slices.ContainsFunc(entries, func(other *Object) bool { return !reflect.DeepEqual(other.Loss, first.Loss) }) {
		o.Loss, o.OldRef = loss.Loss{}, objectid.Ref{}
	}
	o.OtherSources = countOthers(entries, func(o *Object) [2]source.Location { return [2]source.Location{o.Source, o.OldSource} })
	if o.Content != nil && o.Ref != first.Ref {
		o.Content = named(o.Content, o.Ref)
	}
	if o.Op == fielddiff.Added {
		if varying := varyingLabels(entries); len(varying) > 0 {
			o.Content, o.VaryingLabels = withoutLabels(o.Content, varying), slices.Sorted(maps.Keys(varying))
		}
	}
	return o
}

// named returns an object under another name and namespace.
func named(content apiobject.Map, ref objectid.Ref) apiobject.Map {
	content = maps.Clone(content)
	metadata := apiobject.Map{}
	maps.Copy(metadata, apiobject.MapAt(content, "metadata"))
	metadata["name"], metadata["namespace"], content["metadata"] = ref.Name, ref.Namespace, metadata
	if ref.Namespace == "" {
		delete(metadata, "namespace")
	}
	return content
}
