package gitops

import (
	"errors"
	"slices"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/resource"
)

// standsIn reports whether a given object is found in a namespace. One that states none is found in any.
func standsIn(namespace string, given *resource.Resource) bool {
	return given.Id().Namespace == "" || given.Id().Namespace == namespace
}

// CheckGiven refuses objects of equal rank that give one object in two ways, of which Render would take the first.
func CheckGiven(objects []*resource.Resource) error {
	earlier := map[identity][]*resource.Resource{}
	var errs []error
	for _, object := range objects {
		key := identityIn("", object)
		i := slices.IndexFunc(earlier[key], func(other *resource.Resource) bool { return contradict(other, object) })
		if i >= 0 {
			errs = append(errs, diag.Errorf(PlaceOf(object), "%s is given twice, and the two differ", object.Id()).
				Also(PlaceOf(earlier[key][i]), "it is first given here").Hint("keep one: given objects are not merged"))
		} else if object.Named() {
			earlier[key] = append(earlier[key], object)
		}
	}
	return errors.Join(errs...)
}

func contradict(a, b *resource.Resource) bool {
	return (standsIn(a.Id().Namespace, b) || standsIn(b.Id().Namespace, a)) && !alike(a.Node(), b.Node())
}
