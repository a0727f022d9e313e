package needs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// maxNamesakes bounds the search among objects that have had one name. With more, none is plainly meant.
const maxNamesakes = 32

// formerNames holds the objects that a unit's kustomizations have renamed or moved.
type formerNames struct {
	// byName has each under every name that it has had, with its kind, and both its namespace of now and anyNamespace.
	byName map[key][]*Object
	// shortlists has the names that objects no longer have, under anyNamespace.
	shortlists shortlists
	// namespaces holds those that an object of the unit is in, or is.
	namespaces map[string]bool
}

func (c *checker) formerNamesIn(u *unit) formerNames {
	names, isKnown := c.renamed[u]
	if isKnown {
		return names
	}
	names = formerNames{byName: map[key][]*Object{}, namespaces: map[string]bool{}}
	renamed := map[key]bool{}
	for _, o := range u.objects {
		names.namespaces[o.Namespace] = true
		if o.Kind == namespaceKind {
			names.namespaces[o.Name] = true
		}
		for _, name := range o.formerNames {
			for _, namespace := range []string{o.Namespace, anyNamespace} {
				k := key{kind: o.Kind, namespace: namespace, name: name}
				names.byName[k] = append(names.byName[k], o)
			}
			if name != o.Name {
				renamed[key{kind: o.Kind, namespace: anyNamespace, name: name}] = true
			}
		}
	}
	names.shortlists = newShortlists(slices.Collect(maps.Keys(renamed)))
	c.renamed[u] = names
	return names
}

func formerNamesOf(o *Object) (names []string) {
	for old := range o.Object.PreviousIds() {
		if old.Name != o.Name || old.Namespace != o.Namespace {
			names = append(names, old.Name)
		}
	}
	// patchesJson6902 and replacements rename without a trace in the history.
	if first := node.Text(o.first(), "metadata", "name"); first != o.Name {
		names = append(names, first)
	}
	if names == nil || secret.ShownRef(o.Object.Id().Ref(), o.root()) != o.Object.Id().Ref() {
		return nil
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// formerly returns the objects that have had a name: those that are now in its namespace first.
func (n formerNames) formerly(need *Need, name string) []*Object {
	k := key{kind: need.Kind, namespace: need.Namespace, name: name}
	near, all := n.byName[k], n.byName[k.in(anyNamespace)]
	switch {
	case len(near) > maxNamesakes:
		return nil
	case len(all) > maxNamesakes:
		return near
	}
	return slices.Concat(near, all)
}

// judgeRenamed reports a reference that still has the name or the namespace which its object was written with.
func (c *checker) judgeRenamed(need *Need) bool {
	names := c.formerNamesIn(need.Of.unit)
	for _, meant := range names.formerly(need, need.Name) {
		if meant == need.Of || need.Group != "" && need.Group != meant.Group {
			continue
		}
		defined := source.Of(meant.first())
		if need.Namespace == "" || meant.Namespace == "" || meant.Namespace == need.Namespace {
			c.warn(diag.StaleReference, need, need.At, need.Name,
				"%s names %s %q, which is now %q", need.Of, need.Kind, need.Name, meant.Name).
				Also(defined, "it is defined here").
				Hint("list the field under nameReference in a file of configurations, or write the new name")
			return true
		}
		if need.namespaceAt.Known() && names.hasLeft(meant, need.Namespace) && !hasSibling(need, meant) {
			c.warn(diag.StaleReference, need, need.namespaceAt, need.Name,
				"%s names %s, and that is now %s", need.Of, need.shown(), describe(meant.Address)).
				Also(defined, "it is defined here").
				Hint("give the reference and the object the same namespace where they are written, or set it with a replacement")
			return true
		}
	}
	return c.judgeHash(need, names)
}

// hasLeft reports whether a reference into a namespace is meant for a moved object. It is also if the
// unit knows nothing of that namespace: bindings and webhooks must state one, even in a base that has none.
func (n formerNames) hasLeft(meant *Object, namespace string) bool {
	if meant.Object.HasHad(func(id resource.ResId) bool { return id.Namespace == namespace }) {
		return true
	}
	written := node.Get(meant.first(), "metadata")
	wasMoved := node.Text(written, "namespace") != meant.Object.Id().Namespace
	isBindingOrWebhookTarget := meant.Kind == serviceAccount || meant.Kind == service && node.Text(written, "namespace") == ""
	return wasMoved && isBindingOrWebhookTarget && !n.namespaces[namespace] && node.Text(written, "name") != "default"
}

// hasSibling reports whether need's object also has the name in another's namespace. Then two objects are meant.
func hasSibling(need *Need, other *Object) bool {
	const most = 1000
	return slices.ContainsFunc(need.Of.needs[:min(len(need.Of.needs), most)], func(sibling *Need) bool {
		return sibling.Kind == need.Kind && sibling.Name == need.Name && sibling.Namespace == other.Namespace
	})
}

// judgeHash reports a hash that was written by hand, which the build does not see.
func (c *checker) judgeHash(need *Need, names formerNames) bool {
	const length, digits = 10, "2456789bcdfghkmt"
	dash := len(need.Name) - length - 1
	if dash < 1 || need.Name[dash] != '-' || strings.Trim(need.Name[dash+1:], digits) != "" {
		return false
	}
	for _, meant := range names.formerly(need, need.Name[:dash]) {
		if meant.Object.Behavior() != "" && meant.Namespace == cmp.Or(need.Namespace, meant.Namespace) {
			c.warn(diag.StaleGeneratedName, need, need.At, need.Name,
				"%s names %s %q, which is now %q", need.Of, need.Kind, need.Name, meant.Name).
				Also(source.Of(meant.first()), "it is generated here").
				Hint("write the name without its hash, and the build adds the right one")
			return true
		}
	}
	return false
}
