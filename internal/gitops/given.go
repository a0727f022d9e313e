package gitops

import (
	"context"
	"errors"
	"slices"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

// standsIn reports whether a given object is found in a namespace. One that states none is found in any.
func standsIn(namespace string, given *resource.Resource) bool {
	return given.Id().Namespace == "" || given.Id().Namespace == namespace
}

// CheckGiven refuses files of equal rank that give one object in two ways, of which Render would take the first.
func CheckGiven(ctx context.Context, files []File) error {
	r := renderer{Result: Result{Files: new(source.Set), Report: new(diag.Reporter).Spending(budget.From(ctx))}}
	earlier := map[identity][]*resource.Resource{}
	var errs []error
	for _, file := range files {
		objects, _ := r.objectsIn(file) // Render says what is wrong with it.
		for _, object := range objects {
			key := identityIn("", object)
			if i := slices.IndexFunc(earlier[key], func(other *resource.Resource) bool { return contradict(other, object) }); i >= 0 {
				errs = append(errs, diag.Errorf(placeOf(object), "%s is given twice, and the two differ", object.Id()).
					Also(placeOf(earlier[key][i]), "it is first given here").Hint("keep one: given objects are not merged"))
			} else if object.Named() {
				earlier[key] = append(earlier[key], object)
			}
		}
	}
	return diag.Resolve(r.Files, errors.Join(errs...))
}

func contradict(a, b *resource.Resource) bool {
	return (standsIn(a.Id().Namespace, b) || standsIn(b.Id().Namespace, a)) && !alike(a.Node(), b.Node())
}
