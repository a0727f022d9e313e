package diff

import (
	"cmp"
	"slices"

	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/yaml/objectid"
)

// Losses says once what the builds destroy: by cause, the gravest first. Of each, what holds data comes first.
// All objects of a Group have one cause, and none has Fields or Content.
func Losses(builds []Build) []Group {
	var all []Group
	for _, cause := range []loss.Cause{loss.Deleted, loss.Replaced, loss.Recreated, loss.LeftBehind, loss.Immutable, loss.ScaledDown} {
		all = append(all, withFate(builds, func(o *Object) bool { return o.Destroys == cause })...)
	}
	return all
}

// Sparings is Losses for the objects that are kept, and then for the edits that are not applied.
func Sparings(builds []Build) []Group {
	var all []Group
	for _, how := range []Spared{Kept, NotApplied} {
		all = append(all, withFate(builds, func(o *Object) bool { return o.Spared == how })...)
	}
	return all
}

func withFate(builds []Build, has func(*Object) bool) []Group {
	groups := gather(builds, func(o *Object, note noteFunc) {
		if has(o) {
			was, is := renaming(o)
			note(wholeObject, groupingKey{
				value: []any{o.Loss, o.Because, was.APIVersion, is.APIVersion, was.Name, is.Name, was.Namespace, is.Namespace},
			})
		}
	})
	for _, group := range groups {
		for i := range group.Objects {
			group.Objects[i].Content = nil
		}
		slices.SortStableFunc(group.Objects, dataFirst)
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return dataFirst(a.Objects[0], b.Objects[0]) })
	return groups
}

func dataFirst(a, b Object) int {
	return cmp.Compare(min(len(b.DataAtStake), 1), min(len(a.DataAtStake), 1))
}

// renaming is what the replacements of an object must share to be said once:
// the parts of its name that change.
func renaming(o *Object) (was, is objectid.Ref) {
	if o.Op != fielddiff.Changed || o.OldRef == (objectid.Ref{}) {
		return was, is
	}
	was.APIVersion, is.APIVersion = o.OldRef.APIVersion, o.Ref.APIVersion
	if o.oldWritten != o.written {
		was.Name = o.oldWritten
	} else if o.OldRef.Name != o.Ref.Name {
		was.Name, is.Name = o.OldRef.Name, o.Ref.Name
	}
	if o.OldRef.Namespace != o.Ref.Namespace {
		was.Namespace, is.Namespace = o.OldRef.Namespace, o.Ref.Namespace
	}
	return was, is
}
