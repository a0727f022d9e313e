package patch

import (
	"errors"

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
	byName := map[string][]int{}
	for i, object := range objects {
		refs[i] = apiobject.RefOf(object.Data)
		byName[refs[i].Name] = append(byName[refs[i].Name], i)
	}
	wanted := make([]bool, len(objects))
	var errs []error
	for _, text := range targets {
		target, err := catalog.Target(text)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		found := false
		for _, i := range byName[target.Name()] {
			if target.Matches(refs[i]) {
				wanted[i], found = true, true
			}
		}
		if !found {
			errs = append(errs, diag.Errorf(source.Pos{}, "no object is %s", text).Suggest(func() string { return target.Hint(refs) }))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	var selected []apiobject.Object
	for i, object := range objects {
		if wanted[i] {
			selected = append(selected, object)
		}
	}
	return selected, nil
}
