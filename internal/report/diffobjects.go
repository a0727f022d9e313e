package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/objectid"
)

func (w *changeText) objects(indent string, section diffSection) {
	w.example(indent, section)
	title := titler(section.objects)
	for _, object := range w.sweepingChanges(indent, section.objects) {
		w.line(indent, signOf(object.Op), title(object.Ref)+remarkOn(object),
			sourcesOf(object.Source, object.OldSource, object.OtherSources))
		w.fields(indent+"    ", object.Fields)
		if object.Op == fielddiff.Added && !section.brief {
			w.block(indent+"    ", "+", object.Content)
		}
	}
}

func (w *changeText) example(indent string, section diffSection) {
	if section.example != "" {
		w.line(indent, "#", "As in "+section.example+". The others differ only by the names that they give the same objects.", "")
	}
}

// titler names objects, with their namespaces if those differ or a name alone could be another object's.
func titler(objects []diff.Object) func(objectid.Ref) string {
	namespaces := map[string]bool{"": true}
	for _, object := range objects {
		namespaces[object.Ref.Namespace] = true
	}
	isUnclear := len(namespaces) > 2 || slices.ContainsFunc(objects, diff.HasNamesake)
	return func(ref objectid.Ref) string {
		if isUnclear && ref.Namespace != "" {
			return kindAndName(ref) + " in " + ref.Namespace
		}
		return kindAndName(ref)
	}
}

// sweepingChanges writes once each change that one line makes to many objects, as
// a label does. It returns the objects with what is left to say of them.
func (w *changeText) sweepingChanges(indent string, objects []diff.Object) []diff.Object {
	const many = 10
	keyOf := func(field diff.Field) string { return string(apiobject.JSON(field)) }
	holders := map[string][]objectid.Ref{}
	said := map[string]bool{}
	for _, object := range objects {
		for _, field := range object.Fields {
			holders[keyOf(field)] = append(holders[keyOf(field)], object.Ref)
		}
	}
	var rest []diff.Object
	var heading []objectid.Ref
	for _, object := range objects {
		all := object.Fields
		object.Fields = nil
		for _, field := range all {
			switch key := keyOf(field); {
			case len(holders[key]) < many:
				object.Fields = append(object.Fields, field)
			case !said[key]:
				said[key] = true
				if !slices.Equal(heading, holders[key]) {
					heading = holders[key]
					w.line(indent, "~", fmt.Sprintf("%d objects: %s", len(heading), someOf(heading)), "")
				}
				w.fields(indent+"    ", []diff.Field{field})
			}
		}
		if len(all) == 0 || len(object.Fields) > 0 || remarkOn(object) != "" {
			rest = append(rest, object)
		}
	}
	return rest
}

// fields says a long path once if a run of changes lies directly below it.
func (w *changeText) fields(indent string, fields []diff.Field) {
	const shortestRun, shortestPath = 4, 20
	for len(fields) > 0 {
		parent := parentOf(fields[0].Path)
		run := 1
		for run < len(fields) && parentOf(fields[run].Path) == parent {
			run++
		}
		said, inner := "", indent
		if run >= shortestRun && len(parent) >= shortestPath {
			w.line(indent, "~", parent+":", "")
			said, inner = parent+".", indent+"    "
		}
		for _, field := range fields[:run] {
			field.Path = strings.TrimPrefix(field.Path, said)
			w.change(inner, withNulls(field.Change), sourcesOf(field.Source, field.OldSource, field.OtherSources))
		}
		fields = fields[run:]
	}
}

func parentOf(path string) string {
	last := strings.LastIndex(path, ".")
	if strings.HasSuffix(path, "]") {
		last = strings.LastIndex(path, ".[")
	}
	return path[:max(last, 0)]
}

func kindAndName(ref objectid.Ref) string { return ref.Kind + "/" + ref.Name }

// someOf names objects, and counts those that would make a line too long.
func someOf(refs []objectid.Ref) string {
	var names []string
	for _, ref := range refs {
		names = append(names, kindAndName(ref))
	}
	return FirstOf(names, 3)
}

// remarkOn says that a name has a new hash and which objects change with it, or which labels are left out.
func remarkOn(object diff.Object) string {
	var parts []string
	if object.OldName != "" {
		parts = append(parts, "new hash")
	}
	if object.Followers != nil {
		parts = append(parts, "followed by "+someOf(object.Followers))
	}
	if object.VaryingLabels != nil {
		parts = append(parts, "with labels that vary: "+strings.Join(object.VaryingLabels, ", "))
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// withNulls spells out a null that comes or goes, which would pass for no value to show.
func withNulls(change fielddiff.Change) fielddiff.Change {
	if change.Before == nil && change.After == nil {
		change.Before, change.After = json.RawMessage("null"), json.RawMessage("null")
	}
	return change
}

// sourcesOf names the line behind a change, and the old one too if that is in another file.
func sourcesOf(now, old source.Location, others int) string {
	switch {
	case others > 0:
		return strings.TrimPrefix(sourcesOf(now, old, 0)+", and "+Counted(others, "other place"), ", and ")
	case old.File == "" || old.File == now.File:
		return fileAndLine(now)
	case now.File == "":
		return "was " + fileAndLine(old)
	}
	return fileAndLine(now) + ", was " + fileAndLine(old)
}
