package validate

import (
	"fmt"
	"slices"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// A doubt is an API version, a field or a choice that no built-in release has. The cluster's own may, so it is only a warning.
type doubt struct {
	at            source.Pos
	message, hint string
	// field is its path without indexes, which sets it apart from the other doubts of its object.
	field string
}

func (d doubt) report(ref objectid.Ref, rep *diag.Reporter) {
	rep.Warn(diag.UnknownAPI, d.at, "%s: %s", describe(ref), d.message).About(diag.SubjectOf(ref)).Keyed("doubt", d.field).Hint(d.hint)
}

func versionDoubt(object apiobject.Object, message string) doubt {
	return doubt{at: object.At(yamlpath.Of("apiVersion")), message: message, field: "apiVersion"}
}

// mayBeNewer reports whether a word that the schema lacks could be of a release that kply does not know, and not a typo.
func (f *field) mayBeNewer(word string, known []string) bool {
	if !f.isInexact || f.inBranch || isPending(word) || f.isWithin("metadata") {
		return false
	}
	return !slices.ContainsFunc(known, func(each string) bool { return isCloseTo(word, each) })
}

// isWithin reports whether f is under a field at the top of its object.
func (f *field) isWithin(key string) bool {
	for f.parent != nil && f.parent.parent != nil {
		f = f.parent
	}
	return f.key == key
}

// doubt records a doubt about f. It also excuses what the map around f lacks, since a newer field or choice may do without it.
func (f *field) doubt(at source.Pos, hint, format string, args ...any) {
	if f.isClosed() {
		return
	}
	message := f.release + " has " + fmt.Sprintf(format, args...)
	f.doubts = append(f.doubts, doubt{at: at, message: message, hint: hint, field: f.path().WithoutIndexes().String()})
	f.rememberKey()
	f.close()
	for _, required := range f.parent.pick(f.parent.schema.Required...) {
		if required.value == nil {
			required.close()
		}
	}
}

// isCloseTo reports whether a word can hardly be anything but a typo for another.
func isCloseTo(word, right string) bool {
	return isTypo(word, right) && diag.Nearest(word, []string{right}) != ""
}
