package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/review/diff"
	"github.com/kply/kply/internal/yaml/objectid"
)

// losses writes a line for each object that a diff destroys or spares. Those that share a reason follow it.
func (w *changeText) losses(indent string, section diffSection) {
	w.example(indent, section)
	title := titler(section.objects)
	byReason := groupInOrder(section.objects, func(object diff.Object) string { return object.Because })
	slices.SortStableFunc(byReason, func(a, b []diff.Object) int { return min(len(a[0].Because), 1) - min(len(b[0].Because), 1) })
	for _, sharing := range byReason {
		if first := sharing[0]; first.Because != "" {
			w.line(indent, "#", "Since "+first.Because+":", fileAndLine(first.BecauseSource))
		}
		for _, object := range sharing {
			w.fate(indent, object, title)
			w.dataAtStake(indent+"    ", object.Loss)
		}
	}
}

func (w *changeText) fate(indent string, object diff.Object, title func(objectid.Ref) string) {
	sign := "-"
	text := title(object.Ref)
	switch {
	case object.Spared != "":
		sign = "="
	case object.Destroys == loss.Immutable || object.Destroys == loss.ScaledDown:
		sign = "~"
	}
	if object.OldRef != (objectid.Ref{}) {
		text = renaming(object.OldRef, object.Ref, title)
	}
	if object.ImmutableFields != nil {
		text += ": " + strings.Join(object.ImmutableFields, ", ")
	}
	note := ""
	if object.Op == fielddiff.Removed {
		note = sourcesOf(object.Source, object.OldSource, object.OtherSources)
	}
	w.line(indent, sign, text, note)
}

// renaming shows the namespaces and API versions only if they change.
func renaming(was, is objectid.Ref, title func(objectid.Ref) string) string {
	before, after := title(was), is.Name
	if was.Namespace != is.Namespace {
		in := func(ref objectid.Ref) string { return " in " + cmp.Or(ref.Namespace, "the default namespace") }
		before, after = kindAndName(was)+in(was), after+in(is)
	}
	if was.Group() != is.Group() {
		before, after = before+" of "+was.APIVersion, after+" of "+is.APIVersion
	}
	return before + " -> " + after
}

func (w *changeText) dataAtStake(indent string, l loss.Loss) {
	if l.DataAtStake != "" {
		w.line(indent, "-", "DATA AT STAKE: "+l.DataAtStake, "")
	}
}
