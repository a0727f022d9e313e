package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// Select returns the objects that any of the targets names, in their own order,
// or all of them if there are no targets. A target is KIND/NAME, where KIND is a
// kind, plural or short name in any letter case, perhaps followed by .GROUP.
func Select(objects []apiobject.Object, targets []string, catalog *apischema.Catalog) ([]apiobject.Object, error) {
	if len(targets) == 0 {
		return objects, nil
	}
	chosen := make([]bool, len(objects))
	var errs []error
	for _, target := range targets {
		kind, name, ok := strings.Cut(target, "/")
		if !ok || kind == "" || name == "" {
			errs = append(errs, fmt.Errorf("expected KIND/NAME, found %q", target))
			continue
		}
		var others, sameKind []string
		for i, object := range objects {
			ref := apiobject.RefOf(object.Data)
			if isKind(strings.ToLower(kind), catalog.KindOf(object.Data)) {
				if ref.Name == name {
					chosen[i] = true
					continue
				}
				sameKind = append(sameKind, ref.Name)
			}
			others = append(others, strings.ToLower(ref.Kind)+"/"+ref.Name)
		}
		if len(others) == len(objects) {
			errs = append(errs, diag.Errorf(source.Pos{}, "no object is %s", target).Hint(namesHint(sameKind)).Hint(diag.DidYouMean(target, others)))
		}
	}
	var selected []apiobject.Object
	for i, object := range objects {
		if chosen[i] {
			selected = append(selected, object)
		}
	}
	return selected, errors.Join(errs...)
}

// namesHint is for a name that is no misspelling, such as one that an overlay has given a prefix.
func namesHint(names []string) string {
	const most = 5
	if len(names) == 0 {
		return ""
	}
	if len(names) > most {
		names = append(names[:most], "...")
	}
	return "the objects of that kind are: " + strings.Join(names, ", ")
}

func isKind(written string, kind *apischema.Kind) bool {
	name, group, hasGroup := strings.Cut(written, ".")
	if hasGroup && group != (apiobject.Ref{APIVersion: kind.APIVersion}).Group() {
		return false
	}
	singular := strings.ToLower(kind.Kind)
	return name == singular || name == singular+"s" || slices.Contains(kind.Aliases, name)
}
