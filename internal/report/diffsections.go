package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/review/diff"
)

// diffReport is a diff in the order in which a reviewer reads it, for any format.
type diffReport struct {
	Diff
	losses, sparings, changes []diffSection
}

// diffSection is some builds, and what they have in common.
type diffSection struct {
	builds []diff.Set
	// size counts the builds in words.
	size string
	// oldName is what the builds were called, if otherwise.
	oldName string
	// lead and remark go around the names, and hold no text of the user's.
	lead, remark string
	objects      []diff.Object
	// brief leaves out the content of added objects.
	brief bool
	// example names the build whose values are shown, if the others have their own.
	example string
}

func newDiffReport(result Diff) diffReport {
	r := diffReport{Diff: result}
	fleet := fleetOf(result)
	isUnit := map[string]bool{}
	for _, build := range result.Builds {
		isUnit[build.Dir] = build.IsUnit
	}
	newSection := func(dirs []string, s diffSection) diffSection {
		s.builds = fleet.Sets(dirs)
		s.size = sizeOf(dirs, func(dir string) bool { return isUnit[dir] })
		return s
	}
	for _, group := range diff.Losses(result.Builds) {
		r.losses = append(r.losses, newSection(group.Dirs, diffSection{
			lead:    leadOf(group.Objects[0].Destroys),
			objects: group.Objects,
			example: exampleOf(group),
		}))
	}
	for _, group := range diff.Sparings(result.Builds) {
		section := diffSection{lead: leadOfSpared(group.Objects[0].Spared), objects: group.Objects, example: exampleOf(group)}
		r.sparings = append(r.sparings, newSection(group.Dirs, section))
	}
	// own holds the sections of single builds.
	own := map[string]int{}
	for _, group := range diff.Groups(result.Builds) {
		if objects := withoutDeleted(group.Objects); objects != nil {
			if len(group.Dirs) == 1 {
				own[group.Dirs[0]] = len(r.changes)
			}
			r.changes = append(r.changes, newSection(group.Dirs, diffSection{objects: objects, example: exampleOf(group)}))
		}
	}
	var rest []diff.Build
	for _, build := range result.Builds {
		section, ok := sectionOf(build)
		if i, hasOwn := own[build.Dir]; ok && hasOwn {
			r.changes[i].oldName, r.changes[i].remark = section.oldName, section.remark
		} else if ok {
			rest = append(rest, build)
		}
	}
	r.changes = append(r.changes, wholeBuilds(rest, newSection)...)
	return r
}

// wholeBuilds says what happens to builds as a whole, and once where it happens to many.
func wholeBuilds(builds []diff.Build, newSection func([]string, diffSection) diffSection) (sections []diffSection) {
	type fate struct {
		remark, oldPattern string
		hasObjects         bool
	}
	fateOf := func(build diff.Build) fate {
		section, _ := sectionOf(build)
		return fate{section.remark, oldPatternOf(build), len(section.objects) > 0}
	}
	for _, sharing := range groupInOrder(builds, fateOf) {
		f := fateOf(sharing[0])
		var dirs []string
		var singles []diffSection
		for _, build := range sharing {
			section, _ := sectionOf(build)
			dirs = append(dirs, build.Dir)
			singles = append(singles, section)
		}
		switch {
		case len(dirs) < diff.SmallestSet && f != (fate{remark: reorderedRemark}), f.hasObjects && f.oldPattern != "":
			sections = append(sections, singles...)
		case f.hasObjects:
			for _, group := range diff.Names(sharing) {
				sections = append(sections, newSection(group.Dirs, diffSection{remark: f.remark, objects: group.Objects, brief: true}))
			}
		default:
			sections = append(sections, newSection(dirs, diffSection{remark: f.remark, oldName: f.oldPattern}))
		}
	}
	return sections
}

// oldPatternOf returns the old name of a build that has moved, with a star for each last part that stays.
func oldPatternOf(build diff.Build) string {
	if build.OldDir == "" {
		return ""
	}
	was, is := strings.Split(filepath.ToSlash(build.OldDir), "/"), strings.Split(filepath.ToSlash(build.Dir), "/")
	for i, j := len(was)-1, len(is)-1; i >= 0 && j >= 0 && was[i] == is[j]; i, j = i-1, j-1 {
		was[i] = "*"
	}
	return strings.Join(was, "/")
}

func exampleOf(group diff.Group) string {
	if diff.Varies(group) {
		return group.Dirs[0]
	}
	return ""
}

func sizeOf[T any](builds []T, isUnit func(T) bool) string {
	others := len(slices.DeleteFunc(slices.Clone(builds), isUnit))
	return buildsAndUnits(others, len(builds)-others)
}

func isUnitBuild(build diff.Build) bool { return build.IsUnit }

// fleetOf leaves out the builds that come or go, since a change neither reaches nor misses them.
func fleetOf(result Diff) *diff.Fleet {
	var compared, notCompared []string
	for _, build := range result.Builds {
		if build.Op == fielddiff.Changed {
			compared = append(compared, build.Dir)
		}
	}
	for _, gap := range result.NotCompared {
		notCompared = append(notCompared, gap.Dir)
	}
	return diff.NewFleet(append(compared, result.Unchanged...), notCompared)
}

func leadOf(cause loss.Cause) string {
	switch cause {
	case loss.Deleted:
		return "Deleted from "
	case loss.Replaced:
		return "Replaced (deleted, and created anew) in "
	case loss.Recreated:
		return "Recreated (deleted, and created again) in "
	case loss.LeftBehind:
		return "Left behind (and created anew elsewhere) in "
	case loss.ScaledDown:
		return "Scaled down in "
	}
	return "Immutable (must be deleted to change) in "
}

func leadOfSpared(how diff.Spared) string {
	if how == diff.Kept {
		return "Kept in the cluster, though gone from "
	}
	return "Not applied in "
}

// withoutDeleted drops the objects that are removed, and that an earlier section has named.
func withoutDeleted(objects []diff.Object) (rest []diff.Object) {
	for _, object := range objects {
		if object.Op != fielddiff.Removed || object.Destroys == "" && object.Spared == "" {
			rest = append(rest, object)
		}
	}
	return rest
}

const reorderedRemark = "objects come in another order"

// sectionOf says what happens to a build as a whole, if anything.
func sectionOf(build diff.Build) (section diffSection, ok bool) {
	section = diffSection{
		builds:  []diff.Set{{Pattern: build.Dir}},
		size:    sizeOf([]diff.Build{build}, isUnitBuild),
		oldName: build.OldDir,
		brief:   true,
	}
	switch {
	case build.Op == fielddiff.Added:
		section.remark = "new"
		section.objects = build.Objects
	case build.Op == fielddiff.Removed:
		section.remark = "deleted"
	case build.WasBroken:
		section.remark = "did not build before"
		section.objects = build.Objects
	case build.Reordered:
		section.remark = reorderedRemark
	case build.OtherVariables:
		section.remark = "may get other variables"
	case build.OldDir == "":
		return section, false
	case len(build.Objects) == 0:
		section.remark = "same objects"
	}
	return section, true
}

// names returns a phrase for each set of builds. All of the user's text goes through quote.
func (s diffSection) names(quote func(string) string) []string {
	list := func(names []string) string { return strings.Join(quoteAll(names, quote), ", ") }
	var phrases []string
	for _, set := range s.builds {
		phrase := quote(set.Pattern)
		if set.Count < set.Size {
			phrase += fmt.Sprintf(" (%d of %d", set.Count, set.Size)
			if set.Except != nil {
				phrase += ", except " + list(set.Except)
			}
			if set.NotCompared != nil {
				phrase += "; not compared: " + list(set.NotCompared)
			}
			phrase += ")"
		} else if set.Size > 0 {
			phrase += fmt.Sprintf(" (all %d)", set.Size)
		}
		phrases = append(phrases, phrase)
	}
	if s.oldName != "" {
		phrases[0] = quote(s.oldName) + " -> " + phrases[0]
	}
	return phrases
}

func (s diffSection) heading(names string) string {
	if s.remark != "" {
		names += " (" + s.remark + ")"
	}
	return s.lead + names
}
