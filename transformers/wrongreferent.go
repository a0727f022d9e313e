package transformers

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// follows reports whether a reference is to get the new name of the object that
// kustomize finds for it. It asks first if that is plainly not the object meant.
// name is the node with the old name, and parent the map that it stands in.
func (r *referrer) follows(q query, found *referent, name, parent *yaml.Node) bool {
	rep := r.index.m.Report
	id := found.Id()
	// Whoever wrote a rule of their own knows best what the field beside it means.
	if id.Name != q.name && !r.spec.At.Known() && r.wantsOtherKind(parent, found) {
		return rep.Keep(diag.WrongReferent, source.Of(name),
			"%s does not mean a %s by %q, but gets the name of %s", r.Id(), id.Kind, q.name, id)
	}
	if (id.Name != q.name || q.isMap) && r.meansUnrenamed(q, found) {
		return rep.Keep(diag.WrongReferent, source.Of(name),
			"%s refers to %q, which is in the build, but gets %s from another base", r.Id(), q.name, id)
	}
	return true
}

// wantsOtherKind reports whether the fields beside a name rule out the kind of the
// object found. kustomize does not read them. No harm is done if an object of the
// right kind got the same new name, as when both got one prefix: if that one was
// renamed further, the rule for its own kind takes the reference on from there.
func (r *referrer) wantsOtherKind(parent *yaml.Node, found *referent) bool {
	allowed := func(id resource.ResId) bool {
		if strings.HasSuffix(r.spec.Path, "/resourceNames") {
			return ruleCovers(parent, id)
		}
		kind := node.Text(parent, "kind")
		return kind == "" || isPlaceholder(kind) || strings.EqualFold(kind, id.Kind)
	}
	return !found.HasHad(allowed) && !slices.ContainsFunc(r.index.namesakes.kindsNamed(found.Id().Name), allowed)
}

// ruleCovers reports whether a rule of a Role is about an object's kind, for all that it says.
func ruleCovers(rule *yaml.Node, id resource.ResId) bool {
	lists := func(key string, matches func(string) bool) bool {
		items := node.Items(node.Get(rule, key))
		return len(items) == 0 || slices.ContainsFunc(items, func(item *yaml.Node) bool {
			text, _, _ := strings.Cut(node.Text(item), "/") // A subresource goes by the name of its object.
			return text == "*" || isPlaceholder(text) || matches(text)
		})
	}
	return lists("apiGroups", func(group string) bool { return group == id.Group() }) &&
		lists("resources", func(plural string) bool { return slices.Contains(objectid.Plurals(id.Kind), plural) })
}

// isPlaceholder reports whether text has a variable for some later tool to fill in.
func isPlaceholder(text string) bool { return strings.Contains(text, "$") }

// meansUnrenamed reports whether the object found was renamed apart from the
// referrer, while the build has one that still goes by the name. kustomize
// overlooks that one, because it looks only among objects with a previous id.
func (r *referrer) meansUnrenamed(q query, found *referent) bool {
	own, theirs := depthsOf(r.Resource), depthsOf(found.Resource)
	_, hasHistory := r.OriginalId()
	sharesAffix := min(own.prefixes, theirs.prefixes)+min(own.suffixes, theirs.suffixes) > 0
	hasAffix := theirs != depths{}
	if sharesAffix || !hasAffix && hasHistory {
		return false
	}

	meant := found.Id()
	meant.Name = q.name
	switch {
	case q.hasNamespace:
		meant.Namespace = q.namespace
	case q.reach.isClusterWide():
		meant.Namespace = found.originalNamespace
	default:
		meant.Namespace = q.reach.own
	}
	unrenamed := r.index.namesakes.unrenamed(meant)
	if unrenamed == nil || hasAffix {
		return unrenamed != nil
	}
	// A patch or a namespace leaves no affix to go by. Then the case is plain only if
	// the other base has a copy of both objects, and so a referrer of its own.
	return source.Of(unrenamed.Node()) == source.Of(found.Node()) && r.index.namesakes.hasRenamedCopy(r.Resource)
}

// namesakes finds the other objects that a reference could be meant for. Most builds
// never ask, so each index is made on first use.
type namesakes struct {
	m *resmap.ResMap
	// neverRenamed goes by effective namespaces.
	neverRenamed map[resource.ResId]*resource.Resource
	// renamed holds where each object that has a previous id was written.
	renamed map[source.Pos]bool
	// kinds holds, for each name, one id of each kind that has or had it.
	kinds map[string][]resource.ResId
}

// unrenamed returns the object of the output that has always had an id, or nil.
func (x *namesakes) unrenamed(id resource.ResId) *resource.Resource {
	if x.neverRenamed == nil {
		x.neverRenamed = map[resource.ResId]*resource.Resource{}
		for _, r := range x.m.All() {
			if each, renamed := r.OriginalId(); !renamed && !manifest.IsLocalConfig(r) {
				each.Namespace = x.m.Namespace(each)
				x.neverRenamed[each] = r
			}
		}
	}
	id.Namespace = x.m.Namespace(id)
	return x.neverRenamed[id]
}

func (x *namesakes) hasRenamedCopy(original *resource.Resource) bool {
	if x.renamed == nil {
		x.renamed = map[source.Pos]bool{}
		for _, r := range x.m.All() {
			if _, renamed := r.OriginalId(); renamed {
				x.renamed[source.Of(r.Node())] = true
			}
		}
	}
	at := source.Of(original.Node())
	return at.Known() && x.renamed[at]
}

func (x *namesakes) kindsNamed(name string) []resource.ResId {
	if x.kinds == nil {
		x.kinds = map[string][]resource.ResId{}
		add := func(id resource.ResId) {
			id.Namespace = ""
			if !slices.Contains(x.kinds[id.Name], id) {
				x.kinds[id.Name] = append(x.kinds[id.Name], id)
			}
		}
		for _, r := range x.m.All() {
			add(r.Id())
			for id := range r.PreviousIds() {
				add(id)
			}
		}
	}
	return x.kinds[name]
}
