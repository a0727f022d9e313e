package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/yaml/objectid"
)

// Group is the changes that some kustomizations, and no others, have in common.
// Where they give an object different names, it has the name that it is written with.
type Group struct {
	Dirs    []string
	Objects []Object
}

// atom is the least part of a diff that can be shared: a field, or an object with none.
type atom struct {
	// field is the index in Fields, or -1.
	field int
	// builds and objects tell where it is found.
	builds  []int
	objects []*Object
}

// Groups says each change in the builds once, the most widely shared first.
func Groups(builds []Build) []Group {
	atoms := atomsOf(builds)
	slices.SortStableFunc(atoms, func(a, b *atom) int {
		return cmp.Or(len(b.builds)-len(a.builds), slices.Compare(a.builds, b.builds))
	})
	var groups []Group
	for i, a := range atoms {
		opens := i == 0 || !slices.Equal(a.builds, atoms[i-1].builds)
		if opens {
			groups = append(groups, Group{})
		}
		group := &groups[len(groups)-1]
		for j := 0; opens && j < len(a.builds); j++ {
			group.Dirs = append(group.Dirs, builds[a.builds[j]].Dir)
		}
		if opens || a.objects[0] != atoms[i-1].objects[0] {
			group.Objects = append(group.Objects, common(a.objects))
		}
		if object := &group.Objects[len(group.Objects)-1]; a.field >= 0 {
			object.Fields = append(object.Fields, a.objects[0].Fields[a.field])
		}
	}
	return groups
}

// atomsOf returns the atoms in the order in which they are first found.
func atomsOf(builds []Build) []*atom {
	type key struct {
		what string
		// nth tells apart equal changes in one build.
		nth int
	}
	var atoms []*atom
	known := map[key]*atom{}
	for b, build := range builds {
		seen := map[string]int{}
		note := func(o *Object, field int, change any) {
			what := string(apiobject.JSON([]any{o.Op, o.Ref.Group(), o.Ref.Kind, o.written, change}))
			k := key{what, seen[what]}
			if seen[what]++; known[k] == nil {
				known[k] = &atom{field: field}
				atoms = append(atoms, known[k])
			}
			known[k].builds, known[k].objects = append(known[k].builds, b), append(known[k].objects, o)
		}
		for i := range build.Objects {
			o := &build.Objects[i]
			for f, field := range o.Fields {
				note(o, f, field)
			}
			if len(o.Fields) == 0 {
				note(o, -1, fingerprint(o))
			}
		}
	}
	return atoms
}

// fingerprint is what an object that comes or goes must share to be said once.
func fingerprint(o *Object) string {
	if o.Op != fielddiff.Added {
		return fmt.Sprint(o.Source, o.OldSource)
	}
	return fmt.Sprintf("%s %s", o.Source, apiobject.JSON(named(o.Content, objectid.Ref{})))
}

// common returns what the entries of one object in several builds agree on, without Fields.
func common(entries []*Object) Object {
	o := *entries[0]
	o.Fields = nil
	for _, other := range entries[1:] {
		if other.Ref.Name != entries[0].Ref.Name || other.OldName != entries[0].OldName {
			o.Ref.Name = o.written
			if o.OldName != "" {
				o.OldName = o.written
			}
		}
		if other.Ref.Namespace != entries[0].Ref.Namespace {
			o.Ref.Namespace = ""
		}
		if len(other.Followers) != len(o.Followers) {
			o.Followers = nil
		}
	}
	if o.Content != nil && o.Ref != entries[0].Ref {
		o.Content = named(o.Content, o.Ref)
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
