package explain

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

// Find returns the object that KIND/NAME means among those built and those
// removed. A final name wins over an earlier one. The namespace may be empty.
func Find(built, removed []*resource.Resource, object, namespace string) (*resource.Resource, error) {
	kind, name, ok := strings.Cut(object, "/")
	if !ok || kind == "" || name == "" {
		return nil, diag.Errorf(source.Pos{}, "expected KIND/NAME, found %q", object)
	}
	is := func(id resource.ResId) bool {
		return id.Name == name && (strings.EqualFold(id.Kind, kind) || strings.EqualFold(id.Kind+"."+id.Group(), kind))
	}
	now := func(r *resource.Resource) bool { return is(r.Id()) }
	ever := func(r *resource.Resource) bool { return slices.ContainsFunc(idsOf(r), is) }
	for _, search := range []struct {
		among   []*resource.Resource
		matches func(*resource.Resource) bool
	}{{built, now}, {built, ever}, {removed, ever}} {
		var found []*resource.Resource
		for _, r := range search.among {
			if search.matches(r) && (namespace == "" || r.Id().Namespace == namespace || r.Id().Namespace == "" && namespace == "default") {
				found = append(found, r)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return nil, ambiguous(object, found)
		}
	}
	return nil, unknown(object, namespace, built)
}

// idsOf returns every id that r has had, also those that no reference follows.
func idsOf(r *resource.Resource) []resource.ResId {
	var ids []resource.ResId
	for _, revision := range r.Revisions() {
		if id := r.WithNode(revision.Node).Id(); id.Name != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

func ambiguous(object string, found []*resource.Resource) error {
	problem := diag.Errorf(source.Pos{}, "%s could mean %d objects", object, len(found)).Hint("give its final name, its namespace with -n, or KIND.GROUP")
	for _, r := range found[:min(len(found), 5)] {
		problem.Also(source.Of(r.Node()), r.Id().String())
	}
	return problem
}

func unknown(object, namespace string, built []*resource.Resource) error {
	var known []string
	for _, r := range built {
		for _, id := range idsOf(r) {
			if strings.EqualFold(id.Kind+"/"+id.Name, object) {
				return diag.Errorf(source.Pos{}, "the build has no %s in namespace %q", object, namespace).Hint("it has " + r.Id().String())
			}
			known = append(known, id.Kind+"/"+id.Name)
		}
	}
	return diag.Errorf(source.Pos{}, "the build has no %s", object).Hint(diag.DidYouMean(object, slices.Compact(known)))
}
