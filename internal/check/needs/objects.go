package needs

import (
	"cmp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/check/field"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// unit is a Target with its objects. The entry and a folder count as units that no controller applies.
type unit struct {
	*workspace.Target
	// index is its place among the Targets, or -1 if it is shown without its objects.
	index   int
	objects []*Object
	// providing is the same, but for an entry: there it is all that the cluster has before any unit runs.
	providing []*Object
	// definition is its own object, among those of its parent or of the entry. It may be nil.
	definition *Object
	unused     lazyKinds
}

func (u *unit) isRendered() bool { return u.State == workspace.StateRendered }

// isBootstrapped reports whether someone applies the unit's definition by hand, and so has made what that needs.
func (u *unit) isBootstrapped() bool {
	return u.Unit != nil && u.Unit.Parent == nil && (u.Unit.Definer() == nil || u.Unit.Definer() == u.Unit)
}

// Object is an object as it is applied.
type Object struct {
	*gitops.Applied

	unit *unit
	// qualifiedKind is KIND.GROUP, or the kind alone for the core group.
	qualifiedKind string
	// defines is set if it is the definition of a unit.
	defines *unit

	history
	provisions []*Provision
	needs      []*Need

	readValues sync.Once
	valueSet   map[string]bool
}

// history is what the steps of a build have made of an object.
type history struct {
	revisions []resource.Revision
	// formerNames holds those that it has had before it was renamed or moved, unless its id is a secret.
	formerNames []string
}

func (o *Object) readHistory() {
	o.revisions = o.Object.OutlinedRevisions()
	o.formerNames = formerNamesOf(o)
}

// Target returns the unit, the entry or the folder that has o.
func (o *Object) Target() *workspace.Target { return o.unit.Target }

// String names o as it was written, so that overlays which rename it get one message.
func (o *Object) String() string {
	name := cmp.Or(node.Get(o.first(), "metadata", "name"), node.Get(o.first(), "metadata", "generateName"))
	if name == nil {
		return o.Kind
	}
	return resource.ResId{Kind: o.Kind, Name: secret.Shown(name)}.String()
}

func (o *Object) subject() diag.Subject { return diag.SubjectOf(o.Object.Id()) }

// root is all of the object, but for the schemas of a CRD.
func (o *Object) root() *yaml.Node { return o.Object.Outline() }

// first returns its tree as it was read or generated.
func (o *Object) first() *yaml.Node {
	if len(o.revisions) > 0 {
		return o.revisions[0].Node
	}
	return o.root()
}

func (o *Object) at() source.Pos { return gitops.PlaceOf(o.Object) }

// values returns all the scalars that o holds, apart from its metadata.
func (o *Object) values() map[string]bool {
	o.readValues.Do(func() {
		o.valueSet = map[string]bool{}
		for f := range field.Under("", node.Without(o.root(), "metadata")) {
			o.valueSet[f.Value.Value] = true
		}
	})
	return o.valueSet
}

func qualifiedKindOf(group, kind string) string {
	if group == "" {
		return kind
	}
	return kind + "." + group
}

func asWritten(objects []*resource.Resource) []gitops.Applied {
	all := make([]gitops.Applied, len(objects))
	for i, object := range objects {
		id := object.Id()
		all[i] = gitops.Applied{
			Object:  object,
			Address: gitops.Address{Group: id.Group(), Kind: id.Kind, Namespace: id.Namespace, Name: id.Name},
		}
	}
	return all
}

func (g *Graph) objectsOf(u *unit, applied []gitops.Applied) []*Object {
	objects := make([]*Object, len(applied))
	for i := range applied {
		each := &applied[i]
		if each.Scope == gitops.UnknownScope && isClusterScoped(each.Kind) || isPlaceholder(each.Namespace) {
			each = new(applied[i])
			each.Namespace = ""
		}
		objects[i] = &Object{Applied: each, unit: u, qualifiedKind: qualifiedKindOf(each.Group, each.Kind), defines: g.unitAt(each.Address)}
	}
	return objects
}

// unitAt returns the unit that an object defines, or nil.
func (g *Graph) unitAt(a gitops.Address) *unit {
	u := g.unitsById[gitops.Id{Kind: a.Kind, Namespace: a.Namespace, Name: a.Name}]
	if u == nil || u.Unit.Definition.Id().Group() != a.Group {
		return nil
	}
	return u
}

// isPlaceholder reports whether a text holds a variable, a template, a pattern or a mask, and so is not what the cluster sees.
func isPlaceholder(text string) bool { return strings.ContainsAny(text, "${<%#*[ ") }

// isUnknown reports whether no message may be made of a value.
func isUnknown(value *yaml.Node) bool { return secret.Is(value) || isPlaceholder(node.Text(value)) }

// follow visits each value at a path of keys, with the map that holds it. It enters every list on
// the way, and takes all that follows "annotations" for one key.
func follow(n *yaml.Node, path string, visit func(holder, value *yaml.Node)) {
	key, rest, _ := strings.Cut(path, ".")
	if key == "annotations" {
		n = node.Get(n, key)
		key = rest
		rest = ""
	}
	next := func(value *yaml.Node) {
		switch {
		case node.IsNull(value):
		case rest == "":
			visit(n, value)
		default:
			follow(value, rest, visit)
		}
	}
	value := node.Get(n, key)
	if !node.IsList(value) {
		next(value)
	}
	for _, item := range node.Items(value) {
		next(item)
	}
}

// valuesAt returns all that follow visits.
func valuesAt(n *yaml.Node, path string) (values []*yaml.Node) {
	follow(n, path, func(_, value *yaml.Node) { values = append(values, value) })
	return values
}

// firstAt returns the first value that is not empty at any of some paths, which are separated by |.
func firstAt(n *yaml.Node, paths string) *yaml.Node {
	for path := range strings.SplitSeq(paths, "|") {
		if values := valuesAt(n, path); values != nil && !node.IsEmpty(values[0]) {
			return values[0]
		}
	}
	return nil
}
