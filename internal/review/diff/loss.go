package diff

import (
	"cmp"
	"slices"

	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/yaml/objectid"
)

// assess records what the change to an object that is on both sides destroys.
func (c *comparison) assess(entry *Object, p pair) {
	if entry.OldName != "" && namespaceOf(p.before.Id()) == namespaceOf(p.after.Id()) {
		return // A new hash is how generated objects are meant to change.
	}
	// Hidden values would not compare as the server compares them. A Loss holds none.
	before, after := c.printed(p.before.Node()).Data, c.printed(p.after.Node()).Data
	if entry.Loss = loss.OfChanging(c.kinds.KindOf(after), before, after); entry.Destroys == loss.Replaced {
		entry.OldRef, entry.oldWritten = c.names(p.before)
	}
}

// Losses says once what the builds destroy: deletions, then replacements, then
// changes to immutable fields, then scaling down. Of each, what holds data comes first.
// All objects of a Group have one cause, and none has Fields or Content.
func Losses(builds []Build) []Group {
	var all []Group
	for _, cause := range []loss.Cause{loss.Deleted, loss.Replaced, loss.Immutable, loss.ScaledDown} {
		groups := gather(builds, func(o *Object, note noteFunc) {
			if o.Destroys == cause {
				was, is := renaming(o)
				note(wholeObject, likeness{value: []any{o.Loss, was.APIVersion, is.APIVersion, was.Name, is.Name, was.Namespace, is.Namespace}})
			}
		})
		for _, group := range groups {
			for i := range group.Objects {
				group.Objects[i].Content = nil
			}
			slices.SortStableFunc(group.Objects, dataFirst)
		}
		slices.SortStableFunc(groups, func(a, b Group) int { return dataFirst(a.Objects[0], b.Objects[0]) })
		all = append(all, groups...)
	}
	return all
}

func dataFirst(a, b Object) int {
	return cmp.Compare(min(len(b.DataAtStake), 1), min(len(a.DataAtStake), 1))
}

// renaming is what the replacements of an object must share to be said once:
// the parts of its name that change.
func renaming(o *Object) (was, is objectid.Ref) {
	if o.Op != fielddiff.Changed || o.Destroys != loss.Replaced {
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
