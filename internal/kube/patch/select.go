package patch

import (
	"errors"
	"slices"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/objectid"
)

// Select returns the objects that any KIND/NAME among the targets names, in their
// own order, or all of them if there are no targets.
func Select(objects []apiobject.Object, targets []string, catalog *apischema.Catalog) ([]apiobject.Object, error) {
	if len(targets) == 0 {
		return objects, nil
	}
	refs := make([]objectid.Ref, len(objects))
	for i, object := range objects {
		refs[i] = apiobject.RefOf(object.Data)
	}
	var wanted []apischema.Target
	var errs []error
	for _, text := range targets {
		target, err := catalog.Target(text)
		if err == nil && !slices.ContainsFunc(refs, target.Matches) {
			err = diag.Errorf(source.Pos{}, "no object is %s", text).Hint(target.Hint(refs))
		}
		wanted, errs = append(wanted, target), append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	var selected []apiobject.Object
	for i, object := range objects {
		if slices.ContainsFunc(wanted, func(target apischema.Target) bool { return target.Matches(refs[i]) }) {
			selected = append(selected, object)
		}
	}
	return selected, nil
}
