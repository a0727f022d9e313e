package explain

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/resource"
)

// Catalog returns the built-in kinds, and those that the objects of a build define.
func Catalog(builtIn *apischema.Catalog, objects []*resource.Resource, corrected bool) *apischema.Catalog {
	roots := make([]*yaml.Node, len(objects))
	for i, r := range objects {
		roots[i] = r.Node()
	}
	return builtIn.WithBuilt(roots, corrected)
}

// Find returns the object that KIND/NAME means among those built and those
// removed. A final name wins over an earlier one. The namespace may be empty.
// unitOf is nil unless the objects are those of several units.
func Find(
	built, removed []*resource.Resource, catalog *apischema.Catalog, object, namespace string, unitOf func(*resource.Resource) string,
) (*resource.Resource, error) {
	target, err := catalog.Target(object)
	if err != nil {
		return nil, err
	}
	now := func(r *resource.Resource) bool { return target.Matches(r.Id().Ref()) }
	ever := func(r *resource.Resource) bool { return slices.ContainsFunc(refsOf(r), target.Matches) }
	for _, search := range []struct {
		among   []*resource.Resource
		matches func(*resource.Resource) bool
	}{{built, now}, {built, ever}, {removed, ever}} {
		var found []*resource.Resource
		for _, r := range search.among {
			own := r.Id().Namespace
			isInNamespace := namespace == "" || own == namespace || own == "" && namespace == "default"
			if isInNamespace && search.matches(r) {
				found = append(found, r)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return nil, ambiguous(object, found, unitOf)
		}
	}
	if i := slices.IndexFunc(built, ever); i >= 0 {
		return nil, diag.Errorf(source.Pos{}, "the build has no %s in namespace %q", object, namespace).
			Hint("it has " + built[i].Id().String())
	}
	var known []objectid.Ref
	for _, r := range built {
		known = append(known, refsOf(r)...)
	}
	return nil, diag.Errorf(source.Pos{}, "the build has no %s", object).Hint(target.Hint(known))
}

// refsOf returns every id that r has had, also those that no reference follows.
func refsOf(r *resource.Resource) []objectid.Ref {
	var refs []objectid.Ref
	for _, revision := range r.Revisions() {
		if id := r.WithNode(revision.Node).Id(); id.Name != "" {
			refs = append(refs, id.Ref())
		}
	}
	return slices.Compact(refs)
}

func ambiguous(object string, found []*resource.Resource, unitOf func(*resource.Resource) string) error {
	problem := diag.Errorf(source.Pos{}, "%s could mean %d objects", object, len(found)).
		Hint("give its final name, its namespace with -n, or KIND.GROUP")
	for _, r := range found[:min(len(found), 5)] {
		if unitOf == nil {
			problem.Also(source.Of(r.Node()), r.Id().String())
		} else {
			problem.Also(source.Of(r.Node()), r.Id().String()+" of "+unitOf(r)).
				Hint("give its unit with --unit, its namespace with -n, or KIND.GROUP")
		}
	}
	return problem
}
