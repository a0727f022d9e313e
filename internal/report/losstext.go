package report

import (
	"cmp"
	"strings"

	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/yaml/objectid"
)

// losses writes a line for each object that a diff destroys.
func (w *changeText) losses(indent string, section diffSection) {
	w.example(indent, section)
	title := titler(section.objects)
	for _, object := range section.objects {
		switch object.Destroys {
		case loss.Deleted:
			w.line(indent, "-", title(object.Ref), sourcesOf(object.Source, object.OldSource, object.OtherSources))
		case loss.Replaced:
			w.line(indent, "-", renaming(object.OldRef, object.Ref, title), "")
		case loss.Immutable:
			w.line(indent, "~", title(object.Ref)+": "+strings.Join(object.ImmutableFields, ", "), "")
		case loss.ScaledDown:
			w.line(indent, "~", title(object.Ref), "")
		}
		w.dataAtStake(indent+"    ", object.Loss)
	}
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
