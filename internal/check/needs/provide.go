package needs

import (
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace/project"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// readProvisions fills o.provisions with o, and all that the cluster gets because of it.
func (o *Object) readProvisions(makers makers) {
	if o.NotApplied.Holds() && o.IsHook {
		return
	}
	self := &Provision{By: o, Address: o.Address, At: source.Of(node.Get(o.first(), "metadata", "name")), parts: partsOf(o)}
	self.isHidden = secret.Is(node.Get(o.root(), "metadata", "name")) || secret.Is(node.Get(o.root(), "metadata", "namespace"))
	if (o.Kind == secretKind || o.Kind == configMap) && isCopied(o) || o.isInGuessedNamespace() {
		self.Namespace = ""
	}
	if o.Kind == service {
		self.labels = node.Get(o.root(), "metadata", "labels")
	}
	o.provide(self)

	for _, m := range makers.of(o.Kind, o.qualifiedKind) {
		o.provideMade(m)
	}
	o.providePods()
	o.provideClaims()
	o.provideCluster()
	if crd.Is(o.Object.Id().Ref()) {
		definition := crd.Definition{Node: o.root()}
		kind := node.Get(o.root(), "spec", "names", "kind")
		o.provide(o.provision(customKind, definition.Kind()+"."+definition.Group(), kind, itself))
	}
	if o.defines != nil {
		if name := o.defines.Unit.Policy().CreatesNamespace; name != "" {
			namespace := o.provision(namespaceKind, name, targetNamespaceOf(o.root()), madeByUnit)
			namespace.Cluster = o.defines.Unit.Cluster()
			o.provide(namespace)
		}
	}
}

func (o *Object) provide(p *Provision) { o.provisions = append(o.provisions, p) }

// isInGuessedNamespace reports whether o goes wherever the chart of an entry is installed, which nothing tells.
func (o *Object) isInGuessedNamespace() bool {
	chart := o.unit.Unit
	return chart != nil && chart.Kind == gitops.ChartKind && o.Namespace == chart.Namespace && o.defines == nil
}

// provision returns one in o's namespace, whose name comes from a field.
func (o *Object) provision(kind, name string, from *yaml.Node, origin origin) *Provision {
	p := &Provision{By: o, At: source.Of(from).Or(o.at()), origin: origin, isHidden: secret.Is(from)}
	p.Address = gitops.Address{Cluster: o.Cluster, Kind: kind, Name: name}
	if !isClusterScoped(kind) {
		p.Namespace = o.Namespace
	}
	return p
}

func (o *Object) provideMade(m maker) {
	if m.onlyWith != "" && firstAt(o.root(), m.onlyWith) == nil {
		return
	}
	var names []*yaml.Node
	for path := range strings.SplitSeq(m.name, "|") {
		if len(names) == 0 {
			names = slices.DeleteFunc(valuesAt(o.root(), path), func(name *yaml.Node) bool { return name.Value == "" })
		}
	}
	if m.name == "" {
		names = []*yaml.Node{node.String(o.at(), "")}
	}
	for _, name := range names {
		p := o.provision(m.makes, m.prefix+name.Value+m.suffix, name, made)
		if m.isEverywhere || isCopied(o) || o.isInGuessedNamespace() {
			p.Namespace = ""
		}
		p.usualKeys = strings.Fields(m.usualKeys)
		if m.keys != nil {
			p.parts = sync.OnceValue(func() partSet { return m.keys(o) })
		}
		o.provide(p)
	}
}

// metadataOf returns the metadata of an object, and that of the Secret which it may make.
func metadataOf(o *Object) []*yaml.Node {
	spec := node.Get(o.root(), "spec")
	return []*yaml.Node{
		node.Get(o.root(), "metadata"), node.Get(spec, "secretTemplate"),
		node.Get(spec, "template", "metadata"), node.Get(spec, "target", "template", "metadata"),
	}
}

func isCopied(o *Object) bool {
	return slices.ContainsFunc(metadataOf(o), func(metadata *yaml.Node) bool {
		return slices.ContainsFunc(copyMarks(), func(mark string) bool { return node.Get(metadata, "annotations", mark) != nil })
	})
}

func (o *Object) providePods() {
	template := o.podTemplate()
	labels := node.Get(template, "metadata", "labels")
	if labels == nil || node.Get(template, "spec", "containers") == nil {
		return
	}
	p := o.provision(pods, o.Name, labels, itself)
	p.labels = labels
	p.parts = sync.OnceValue(func() partSet { return portsOf(containersOf(node.Get(template, "spec"))...) })
	o.provide(p)
}

// podTemplate also serves the custom kinds that hold one where a Deployment does.
func (o *Object) podTemplate() *yaml.Node {
	if path, isWorkload := podTemplateOf(o); isWorkload {
		return node.Get(o.root(), path...)
	}
	return node.Get(o.root(), "spec", "template")
}

// provideClaims adds those that a StatefulSet makes. The name of each ends in the number of its pod.
func (o *Object) provideClaims() {
	if o.Kind != "StatefulSet" {
		return
	}
	for _, template := range valuesAt(o.root(), "spec.volumeClaimTemplates.metadata.name") {
		o.provide(o.provision(claim, template.Value+"-"+o.Name+"-"+anyOrdinal, template, itself))
	}
}

// provideCluster reads the Secret that tells Argo CD of a destination.
func (o *Object) provideCluster() {
	isMarked := func(metadata *yaml.Node) bool {
		return node.Text(metadata, "labels", "argocd.argoproj.io/secret-type") == "cluster"
	}
	if !strings.HasSuffix(o.Kind, secretKind) || !slices.ContainsFunc(metadataOf(o), isMarked) {
		return
	}
	// What another kind makes is not known, and a placeholder stands for any name.
	data := map[string]*yaml.Node{"name": node.String(o.at(), "*"), "server": node.String(o.at(), "*")}
	pairs, _ := gitops.DataOf(o.Object) // Validation tells of a value that is not base64.
	for _, pair := range pairs {
		data[pair.Key.Value] = node.String(pair.Value.At, pair.Value.Value)
	}
	o.provide(o.provision(clusterName, data["name"].Value, data["name"], made))
	o.provide(o.provision(clusterURL, strings.TrimRight(data["server"].Value, "/"), data["server"], made))
}

func (g *Graph) provideFromOutside(listed []project.External) {
	clusters := []string{""}
	all := slices.Concat(inEveryCluster(), listed)
	for _, u := range g.units {
		if u.Unit != nil {
			clusters = append(clusters, u.Unit.Cluster())
		}
		// The operator runs in the namespace of its instance.
		if u.isBootstrapped() || u.Unit != nil && u.Unit.Kind == fluxInstance {
			all = append(all, project.External{Kind: namespaceKind, Name: u.Unit.Namespace})
		}
	}
	slices.Sort(clusters)
	clusters = slices.Compact(clusters)

	seen := map[project.External]bool{}
	for _, external := range all {
		if external.Kind == "CustomResourceDefinition" {
			external.Kind = customKind
		}
		switch {
		case seen[external]:
		case external.IsPattern():
			g.outside = append(g.outside, external)
		default:
			for _, cluster := range clusters {
				g.provide(&Provision{
					Address: gitops.Address{Cluster: cluster, Kind: external.Kind, Namespace: external.Namespace, Name: external.Name},
				})
			}
		}
		seen[external] = true
	}
}

// comesFromOutside reports whether a pattern covers a name.
func (g *Graph) comesFromOutside(name gitops.Address) bool {
	return slices.ContainsFunc(g.outside, func(e project.External) bool { return e.Covers(name.Kind, name.Namespace, name.Name) })
}
