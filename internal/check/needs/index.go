package needs

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/yaml/node"
)

const (
	// anyOrdinal stands for the number of a StatefulSet's pod, at the end of a name.
	anyOrdinal = "N"
	// maxProviders bounds those of one Need, so that the Graph grows as the cluster does.
	maxProviders = 64
)

// index finds Provisions.
type index struct {
	byName map[key][]*Provision
	// byLabel has the text KEY=VALUE in place of the name.
	byLabel map[key][]*Provision
}

// key is an Address without its group. Each Provision is also filed under the namespace anyNamespace.
type key struct{ cluster, kind, namespace, name string }

const anyNamespace = "*"

func keyOf(a gitops.Address) key { return key{a.Cluster, a.Kind, a.Namespace, a.Name} }

func (k key) in(namespace string) key { return key{k.cluster, k.kind, namespace, k.name} }

func (k key) named(name string) key { return key{k.cluster, k.kind, k.namespace, name} }

// seenFrom returns the keys under which all is filed that a name in k's namespace can mean.
func (k key) seenFrom() []key {
	if k.namespace == "" {
		return []key{k.in(anyNamespace)}
	}
	return []key{k, k.in("")}
}

// newIndex has room for the Provisions of some objects, each of which is filed twice.
func newIndex(objects int) index {
	return index{byName: make(map[key][]*Provision, 2*objects), byLabel: map[key][]*Provision{}}
}

func (g *Graph) provide(p *Provision) {
	g.provisions = append(g.provisions, p)
	own := keyOf(p.Address)
	for _, k := range []key{own, own.in(anyNamespace)} {
		g.byName[k] = append(g.byName[k], p)
		for label, value := range node.Entries(p.labels) {
			labelled := k.named(label.Value + "=" + value.Value)
			g.byLabel[labelled] = append(g.byLabel[labelled], p)
		}
	}
}

// find returns the first of those under a name, as it is seen from its namespace.
func find(table map[key][]*Provision, name key) (found []*Provision) {
	for _, k := range name.seenFrom() {
		found = append(found, table[k][:min(len(table[k]), maxProviders)]...)
	}
	return found
}

func (g *Graph) providersOf(need *Need) []*Provision {
	if need.isSelector() {
		return g.selected(keyOf(need.Address), need.written)
	}
	name := keyOf(need.Address)
	found := find(g.byName, name)
	if stem := strings.TrimRight(need.Name, "0123456789"); need.Kind == claim && stem != need.Name {
		found = append(found, find(g.byName, name.named(stem+anyOrdinal))...)
	}
	return slices.DeleteFunc(found, func(p *Provision) bool {
		return need.Group != "" && p.origin == itself && p.By != nil && p.Group != need.Group
	})
}

// selected returns what has all the labels of a selector. It searches among those with the rarest.
func (g *Graph) selected(where key, selector *yaml.Node) (found []*Provision) {
	for _, k := range where.seenFrom() {
		var rarest []*Provision
		isFirst := true
		for label, value := range node.Entries(selector) {
			labelled := g.byLabel[k.named(label.Value+"="+value.Value)]
			if !isSetAtRunTime(label.Value) && (isFirst || len(labelled) < len(rarest)) {
				rarest = labelled
				isFirst = false
			}
		}
		for _, p := range rarest {
			if len(found) == maxProviders {
				break
			}
			if len(unmatchedLabels(selector, p.labels)) == 0 {
				found = append(found, p)
			}
		}
	}
	return found
}

// unmatchedLabels returns the keys of a selector that some labels lack, or have with another value.
func unmatchedLabels(selector, labels *yaml.Node) (keys []*yaml.Node) {
	for label, value := range node.Entries(selector) {
		if has := node.Get(labels, label.Value); (has == nil || has.Value != value.Value) && !isSetAtRunTime(label.Value) {
			keys = append(keys, label)
		}
	}
	return keys
}

// isSetAtRunTime reports whether a workload's controller gives a label to its pods.
func isSetAtRunTime(label string) bool {
	switch label {
	case "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "job-name", "batch.kubernetes.io/job-name",
		"pod-template-hash", "rollouts-pod-template-hash", "deploymentconfig":
		return true
	}
	return false
}

// namespaceOfProjects returns that of an object if it is known to be Argo CD's own, and otherwise none.
// A project is in that namespace, and an Application need not be.
func (g *Graph) namespaceOfProjects(o *Object) string {
	if g.byName[key{o.Cluster, configMap, o.Namespace, "argocd-cm"}] == nil {
		return ""
	}
	return o.Namespace
}
