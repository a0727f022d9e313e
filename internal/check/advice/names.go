package advice

import (
	"strings"

	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// names finds the objects of the output by the names that they have, and have had.
type names struct {
	m *resmap.ResMap
	// now holds the kind, name and effective namespace of each object, and the same with no namespace.
	now map[placedName]bool
	// namespaces holds those that an object is in, or is.
	namespaces map[string]bool
	// changed holds the objects that were renamed or moved, under each name that they have had.
	changed map[string][]*object
	// changedIn holds them once more by each such name and their namespace of now.
	changedIn     map[[2]string][]*object
	changedOfKind map[string][]*object
}

type placedName struct{ kind, name, namespace string }

func (x *Build) indexNames() *names {
	n := &names{
		m:             x.m,
		now:           make(map[placedName]bool, 2*len(x.objects)),
		namespaces:    map[string]bool{},
		changed:       map[string][]*object{},
		changedIn:     map[[2]string][]*object{},
		changedOfKind: map[string][]*object{},
	}
	for _, o := range x.objects {
		id := o.Id()
		namespace := x.m.Namespace(id)
		n.now[placedName{id.Kind, id.Name, ""}] = true
		n.now[placedName{id.Kind, id.Name, namespace}] = true
		n.namespaces[namespace] = true
		if id.Kind == "Namespace" {
			n.namespaces[id.Name] = true
		}
		add := func(name string) {
			if list := n.changedOfKind[id.Kind]; len(list) == 0 || list[len(list)-1] != o {
				n.changedOfKind[id.Kind] = append(list, o)
			}
			if list := n.changed[name]; len(list) == 0 || list[len(list)-1] != o {
				n.changed[name] = append(list, o)
				n.changedIn[[2]string{name, namespace}] = append(n.changedIn[[2]string{name, namespace}], o)
			}
		}
		for old := range o.PreviousIds() {
			if old.Name != id.Name || old.Namespace != namespace {
				add(old.Name)
			}
		}
		// patchesJson6902 and replacements rename without a trace in the history.
		if first := nameOf(o.first); first != id.Name {
			add(first)
		}
	}
	return n
}

// has reports whether the output has an object in a namespace, or if that is empty in any.
func (n *names) has(kind, name, namespace string) bool {
	return n.now[placedName{kind, name, namespace}] || n.now[placedName{kind, name, resmap.NoNamespace}]
}

// maxNamesakes bounds the search among objects that have had one name. With more, none is plainly meant.
const maxNamesakes = 32

// formerly returns the objects that have had a name: those that are now in a namespace first.
func (n *names) formerly(name, namespace string) []*object {
	near := n.changedIn[[2]string{name, namespace}]
	all := n.changed[name]
	if len(near) > maxNamesakes {
		return nil
	}
	if len(all) > maxNamesakes || len(all) == len(near) {
		return near
	}
	return append(near[:len(near):len(near)], all...)
}

// gone returns the object that had a name in a namespace, if no object of the output has it now.
func (n *names) gone(kind, name, namespace string) *object {
	if n.changed[name] == nil || n.has(kind, name, namespace) {
		return nil
	}
	for _, o := range n.formerly(name, namespace) {
		if o.Id().Kind == kind && (n.isSeenFrom(namespace, o) || o.wasIn(namespace)) {
			return o
		}
	}
	return nil
}

// generated returns the generated object in a namespace that has had a name, or nil.
func (n *names) generated(kind, name, namespace string) *object {
	for _, o := range n.formerly(name, namespace) {
		if o.Id().Kind == kind && o.Behavior() != "" && n.m.Namespace(o.Id()) == namespace {
			return o
		}
	}
	return nil
}

// isSeenFrom reports whether a bare name in a namespace can mean o. A build takes every custom
// kind to be namespaced, so one such as ClusterIssuer is known by its name.
func (n *names) isSeenFrom(namespace string, o *object) bool {
	id := o.Id()
	now := n.m.Namespace(id)
	return now == namespace ||
		now == resmap.NoNamespace ||
		id.Namespace == "" && id.Kind != "Cluster" && strings.HasPrefix(id.Kind, "Cluster")
}

func (o *object) isService() bool { return o.Id().Kind == "Service" && o.Id().APIVersion == "v1" }

// wasIn reports whether o has been in an effective namespace.
func (o *object) wasIn(namespace string) bool {
	return o.HasHad(func(id resource.ResId) bool { return id.Namespace == namespace })
}

// words splits a text at all that cannot be part of a DNS label.
func words(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return !isLabelRune(c) })
}

func isLabelRune(c rune) bool {
	return c == '-' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
