package needs

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/yaml/node"
)

// gap is something that may provide what kply cannot see: a unit that is not rendered, or an object that an operator acts on.
type gap struct {
	// object is the custom resource, or the unit's definition. It may be nil.
	object *Object
	// unit is nil for a custom resource.
	unit *unit
	// namespace is where it provides. It is empty for anywhere.
	namespace string
	// kinds holds, for a ResourceSet, all the text in which it may name a kind.
	kinds string
}

// gaps holds them by their namespace. Where an unrendered unit sends its objects is not known, so they count for every cluster.
type gaps struct {
	all         []gap
	byNamespace map[string][]gap
	// unnamed holds the kinds of which a namespace has one whose name is not known.
	unnamed map[key]bool
	// hasApplication means that an Application which reads a folder is not rendered.
	hasApplication bool
}

func (g *Graph) findGaps(providing []*Object) {
	g.gaps = gaps{byNamespace: map[string][]gap{}, unnamed: map[key]bool{}}
	add := func(each gap) {
		if isPlaceholder(each.namespace) {
			each.namespace = ""
		}
		g.gaps.all = append(g.gaps.all, each)
		g.gaps.byNamespace[each.namespace] = append(g.gaps.byNamespace[each.namespace], each)
	}
	for _, u := range g.units {
		if u.Unit != nil && !u.isRendered() {
			g.gaps.hasApplication = g.gaps.hasApplication || firstAt(u.Unit.Definition.Node(), "spec.source.path|spec.sources.path") != nil
			definition := u.Unit.Definition.Node()
			add(gap{
				object:    u.definition,
				unit:      u,
				namespace: node.Text(targetNamespaceOf(definition)),
				kinds:     kindsInTemplates(definition),
			})
		}
	}
	for _, o := range providing {
		switch {
		case o.defines != nil || apischema.IsBuiltInGroup(o.Group) || isPassive(o.Kind):
		case o.Kind == resourceSet:
			add(gap{object: o, kinds: kindsInTemplates(o.root())})
		case g.isFolder && (o.Kind == helmRelease || o.Kind == application || o.Kind == kustomization):
			add(gap{object: o, namespace: node.Text(targetNamespaceOf(o.root()))})
		case !isOfController(o.Group, o.Kind) && (o.Namespace != "" || g.isFolder):
			add(gap{object: o, namespace: o.Namespace})
		}
	}
	for _, p := range g.provisions {
		if isPlaceholder(p.Name) || p.labels != nil && hasUnknownLabel(p.labels) {
			g.gaps.addUnnamed(keyOf(p.Address))
		}
	}
	for _, o := range providing {
		for _, kind := range kindsCreatedUnder(o) {
			g.gaps.addUnnamed(key{cluster: o.Cluster, kind: kind, namespace: o.Namespace})
		}
	}
}

func kindsInTemplates(set *yaml.Node) string {
	var texts []string
	for _, path := range []string{
		"spec.resources.kind",
		"spec.resourcesTemplate",
		"spec.steps.resources.kind",
		"spec.steps.resourcesTemplate",
	} {
		for _, value := range valuesAt(set, path) {
			texts = append(texts, value.Value)
		}
	}
	return strings.Join(texts, " ")
}

func (all gaps) addUnnamed(where key) {
	all.unnamed[where.named("")] = true
	all.unnamed[where.named("").in(anyNamespace)] = true
}

// kindsCreatedUnder returns the kinds that a Role lets some pod create, as the Job of a chart creates a password.
func kindsCreatedUnder(role *Object) (kinds []string) {
	if role.Kind != "Role" {
		return nil
	}
	has := func(rule *yaml.Node, key, wanted string) bool {
		return slices.ContainsFunc(valuesAt(rule, key), func(item *yaml.Node) bool { return item.Value == wanted || item.Value == "*" })
	}
	for _, rule := range valuesAt(role.root(), "rules") {
		for _, kind := range []string{secretKind, configMap, service, serviceAccount, claim, pods} {
			if has(rule, "verbs", "create") && has(rule, "resources", strings.ToLower(kind)+"s") {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}

// around returns the gaps that might provide a name.
func (all gaps) around(name gitops.Address) [2][]gap {
	switch {
	case name.Kind == namespaceKind:
		return [2][]gap{all.byNamespace[name.Name], all.byNamespace[""]}
	case name.Namespace == "":
		return [2][]gap{all.all}
	}
	return [2][]gap{all.byNamespace[name.Namespace], all.byNamespace[""]}
}

// isOperated reports whether it is a custom resource of which kply knows nothing.
func (each gap) isOperated() bool {
	return each.unit == nil && each.object.Kind != "ResourceSet" && !isOfController(each.object.Group, each.object.Kind)
}

// mayProvide is for one of the gaps around a Need.
func (each gap) mayProvide(need *Need, traits traits) bool {
	switch {
	case each.object == need.Of && (need.timing == toRun || need.timing == readyToRun || need.timing == toBeAdmitted):
		// Nothing makes what it needs to start.
		return false
	case each.kinds != "":
		return !traits.isSeldomInCharts || strings.Contains(each.kinds, need.Kind) || strings.Contains(each.kinds, kustomization)
	case each.unit == nil:
		return !traits.isSeldomInCharts && need.Kind != namespaceKind && need.Kind != "AppProject"
	case need.Kind == namespaceKind && each.unit.Unit.Namespace == need.Name:
		return false
	}
	return each.unit.Unit.Kind != helmRelease || !traits.isSeldomInCharts
}

// isNamesake reports whether an operator would give a Need's name to what it makes for a custom resource.
// Operators take such names from the resource: from its own name, its kind, its group or one of its fields.
func isNamesake(resource *Object, need *Need) bool {
	if need.isSelector() || need.Namespace == "" || isPlaceholder(resource.Name) {
		return true
	}
	stems := append(strings.Split(resource.Group, "."), resource.Name, strings.ToLower(resource.Kind))
	isStem := func(stem string) bool {
		return strings.Contains(need.Name, stem) && (len(stem) > len("k8s") || stem == resource.Name)
	}
	return slices.ContainsFunc(stems, isStem) || resource.values()[need.Name]
}

// anyAround reports whether one of the gaps that may provide a Need passes a test.
func (all gaps) anyAround(need *Need, test func(gap) bool) bool {
	const crowd = 256
	traits := traitsOf(need.Kind)
	for _, some := range all.around(need.Address) {
		// To ask each of many for each name would take time that grows with the square of the cluster.
		isCrowded := len(some) > crowd
		for _, each := range some {
			if test(each) && each.mayProvide(need, traits) && (!each.isOperated() || isCrowded || isNamesake(each.object, need)) {
				return true
			}
		}
	}
	return false
}

// isHiddenFrom reports whether the cluster may well meet a Need in a way that kply cannot see.
func (g *Graph) isHiddenFrom(need *Need) bool {
	if g.isPartial || isSystemNamespace(need.Namespace) && !traitsOf(need.Kind).isSeldomInCharts {
		return true
	}
	return g.hasUnnamed(need) || g.isInUnknownNamespace(need) || g.gaps.anyAround(need, func(gap) bool { return true })
}

// isInUnknownNamespace reports whether nothing in sight makes the namespace of a Need, while an Application
// is not rendered. That may make it and fill it, whatever its destination says.
func (g *Graph) isInUnknownNamespace(need *Need) bool {
	name := need.Namespace
	if need.Kind == namespaceKind {
		name = need.Name
	}
	return g.gaps.hasApplication && name != "" && !g.Provides(gitops.Address{Cluster: need.Cluster, Kind: namespaceKind, Name: name})
}

// isInUnrenderedFolder reports whether the authors' own manifests for the namespace of a Need are not all in sight.
func (g *Graph) isInUnrenderedFolder(need *Need) bool {
	return need.Namespace != "" && g.gaps.anyAround(need, func(each gap) bool {
		return each.unit != nil && each.unit.Unit.Kind != helmRelease && each.namespace != ""
	})
}

// hasUnnamed reports whether something of the right kind has a variable in its name or its labels, or may be created by a pod.
func (g *Graph) hasUnnamed(need *Need) bool {
	for _, k := range keyOf(need.Address).named("").seenFrom() {
		if g.gaps.unnamed[k] {
			return true
		}
	}
	return false
}
