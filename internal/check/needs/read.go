package needs

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
)

// readNeeds fills o.needs.
func (o *Object) readNeeds(reader *Reader) {
	o.needNamespace()
	o.needCustomKind()
	for _, r := range reader.referencesOf(o) {
		o.readReference(o.root(), r)
	}
	if _, isWorkload := podTemplateOf(o); isWorkload {
		o.readPod(node.Get(o.podTemplate(), "spec"), reader.podReferences)
	}
	if r, selects := selectorOf(o); selects {
		o.readSelector(r)
	}
	o.guessNeeds(reader.graph)

	for _, need := range o.needs {
		o.adjust(need)
	}
	o.placeNeeds()
}

func (r *Reader) referencesOf(o *Object) []reference {
	return r.references.Get(o.qualifiedKind, func() ([]reference, bool) { return referencesOf(o), true })
}

func (o *Object) add(kind string, name *yaml.Node) *Need {
	need := &Need{Of: o, At: source.Of(name), written: name, isUnknown: isUnknown(name)}
	need.Address = gitops.Address{Cluster: o.Cluster, Kind: kind, Name: name.Value}
	if !isClusterScoped(kind) {
		need.Namespace = o.Namespace
	}
	o.needs = append(o.needs, need)
	return need
}

func (o *Object) needNamespace() {
	if o.Namespace != "" {
		written := firstAt(o.root(), "metadata.namespace")
		if written == nil && o.unit.Unit != nil {
			written = targetNamespaceOf(o.unit.Unit.Definition.Node())
		}
		if written == nil {
			written = node.String(o.at(), o.Namespace)
		}
		o.add(namespaceKind, written).timing = toBeAdmitted
	}
	// Without its objects, a unit still tells where they will go.
	if o.defines != nil && !o.defines.isRendered() {
		if written := targetNamespaceOf(o.root()); written != nil && written.Value != o.Namespace {
			o.add(namespaceKind, written).strength = loose
		}
	}
}

// targetNamespaceOf returns where the definition of a unit sends the objects that state no namespace.
func targetNamespaceOf(definition *yaml.Node) *yaml.Node {
	if node.Text(definition, "kind") == helmRelease {
		return firstAt(definition, "spec.targetNamespace|metadata.namespace")
	}
	return firstAt(definition, "spec.targetNamespace|spec.destination.namespace")
}

func (o *Object) needCustomKind() {
	kind := node.Get(o.root(), "kind")
	if kind == nil || apischema.IsBuiltInGroup(o.Group) || isOfController(o.Group, o.Kind) {
		return
	}
	need := o.add(customKind, kind)
	need.Name = o.qualifiedKind
	need.isUnknown = need.isUnknown || isUnknown(node.Get(o.root(), "apiVersion"))
	need.timing = toBeAdmitted
	// Validation says which kinds have no CRD here.
	need.strength = loose
}

func (o *Object) readReference(from *yaml.Node, r reference) {
	if r.unlessTrue != "" && gitops.IsTrue(firstAt(o.root(), r.unlessTrue)) {
		return
	}
	follow(from, r.path, func(holder, name *yaml.Node) {
		if r.unless == "" || node.Text(holder, r.unless) == "" {
			o.addReference(r, holder, name)
		}
	})
}

// addReference returns nil if the field names nothing that a cluster holds.
func (o *Object) addReference(r reference, holder, name *yaml.Node) *Need {
	kind := r.kind
	statedKind := node.Get(holder, "kind")
	if r.states&aKind != 0 {
		kind = cmp.Or(node.Text(statedKind), kind)
	}
	if !node.IsScalar(name) || name.Value == "" || kind == "" || kind == "User" || kind == "Group" {
		return nil
	}

	need := o.add(kind, name)
	need.holder = holder
	need.strength = r.strength
	need.timing = r.timing
	if kind == r.kind {
		need.Group = r.group
	}
	if r.states&aKind != 0 {
		need.Group = cmp.Or(statedGroup(holder), need.Group)
		need.isUnknown = need.isUnknown || isUnknown(statedKind) || isPlaceholder(need.Group)
	}
	if r.states&aNamespace != 0 {
		need.stateNamespace(node.Get(holder, "namespace"))
	}
	if r.states&itIsOptional != 0 && gitops.IsTrue(node.Get(holder, "optional")) {
		need.strength = optional
		need.timing = anyTime
	}
	need.askFor(r.part, holder, r.partPath)
	return need
}

func statedGroup(holder *yaml.Node) string {
	group := cmp.Or(node.Text(holder, "group"), node.Text(holder, "apiGroup"), objectid.Group(node.Text(holder, "apiVersion")))
	if group == "core" {
		return ""
	}
	return group
}

func (n *Need) stateNamespace(stated *yaml.Node) {
	if node.Text(stated) != "" && !isClusterScoped(n.Kind) {
		n.Namespace = stated.Value
		n.namespaceAt = source.Of(stated)
		n.isUnknown = n.isUnknown || isUnknown(stated)
	}
}

func (n *Need) askFor(kind PartKind, from *yaml.Node, paths string) {
	if paths == "" {
		return
	}
	for path := range strings.SplitSeq(paths, "|") {
		follow(from, path, func(_, name *yaml.Node) { n.addPart(kind, name) })
	}
}

func (n *Need) addPart(kind PartKind, name *yaml.Node) {
	if node.Text(name) != "" && !isUnknown(name) {
		n.Parts = append(n.Parts, Part{Kind: kind, Name: name.Value, At: source.Of(name)})
	}
}

func (o *Object) readPod(spec *yaml.Node, references []reference) {
	first := len(o.needs)
	for _, r := range references {
		o.readReference(spec, r)
	}
	byHolder := map[*yaml.Node]*Need{}
	for _, need := range o.needs[first:] {
		byHolder[need.holder] = need
	}
	readSubPaths(spec, byHolder)
	for _, each := range containersOf(spec) {
		o.readProbes(each)
	}

	// A StatefulSet's template for a claim takes the place of the volume with its name.
	templated := map[string]bool{}
	for _, name := range valuesAt(o.root(), "spec.volumeClaimTemplates.metadata.name") {
		templated[name.Value] = true
	}
	for _, volume := range valuesAt(spec, "volumes") {
		if need := byHolder[node.Get(volume, "persistentVolumeClaim")]; need != nil && templated[node.Text(volume, "name")] {
			need.strength = optional
			need.timing = anyTime
		}
	}
}

// readSubPaths finds the mounts of single keys. For a key that is not there, the kubelet mounts an empty folder.
func readSubPaths(spec *yaml.Node, byHolder map[*yaml.Node]*Need) {
	byVolume := map[string]*Need{}
	for _, volume := range valuesAt(spec, "volumes") {
		if data := cmp.Or(node.Get(volume, "configMap"), node.Get(volume, "secret")); node.IsEmpty(node.Get(data, "items")) {
			byVolume[node.Text(volume, "name")] = byHolder[data]
		}
	}
	for _, mount := range slices.Concat(valuesAt(spec, "containers.volumeMounts"), valuesAt(spec, "initContainers.volumeMounts")) {
		if need := byVolume[node.Text(mount, "name")]; need != nil && secret.IsKey(node.Text(mount, "subPath")) {
			need.addPart(Key, node.Get(mount, "subPath"))
		}
	}
}

// readProbes finds the ports that a container's probes and hooks give by name.
func (o *Object) readProbes(spec *yaml.Node) {
	names := slices.DeleteFunc(probedPorts(spec), func(port *yaml.Node) bool { return isNumber(port.Value) })
	name := firstAt(spec, "name")
	if len(names) == 0 || node.Text(name) == "" {
		return
	}
	own := o.provision(container, name.Value, name, itself)
	own.parts = sync.OnceValue(func() partSet { return portsOf(spec) })
	need := o.add(container, name)
	need.own = own
	for _, port := range names {
		need.addPart(Port, port)
	}
}

func (o *Object) readSelector(r reference) {
	spec := node.Get(o.root(), "spec")
	if node.Text(spec, "type") == "ExternalName" {
		return
	}
	follow(o.root(), r.path, func(holder, labels *yaml.Node) {
		if !node.IsMap(labels) || node.IsEmpty(labels) {
			return
		}
		need := o.add(r.kind, labels)
		need.holder = holder
		need.strength = r.strength
		need.isUnknown = hasUnknownLabel(labels)
		need.askFor(r.part, spec, r.partPath)

		switch names := valuesAt(spec, "namespaceSelector.matchNames"); {
		case len(names) == 1:
			need.stateNamespace(names[0])
		case names != nil || gitops.IsTrue(firstAt(spec, "namespaceSelector.any")):
			need.Namespace = ""
		}
		for _, port := range valuesAt(spec, "ports") {
			if node.IsNull(node.Get(port, "targetPort")) {
				need.addPart(Port, node.Get(port, "port"))
			}
		}
	})
}

func hasUnknownLabel(labels *yaml.Node) bool { return slices.ContainsFunc(labels.Content, isUnknown) }

// adjust settles what no row of the table can say.
func (o *Object) adjust(need *Need) {
	// The dependencies of a ResourceSet state their namespace, unless their kind has none.
	if o.Kind == resourceSet && need.timing == readyToRun && !need.namespaceAt.Known() {
		need.Namespace = ""
	}
	switch {
	case need.timing == toBeReady && o.defines != nil:
		need.Cluster = o.defines.Unit.Cluster()
		if !need.namespaceAt.Known() {
			need.Namespace = ""
		}
		need.isUnknown = need.isUnknown || !o.defines.isRendered() && node.Get(o.root(), "spec", "kubeConfig") != nil
	case o.Kind == resourceSet && need.Kind == "CustomResourceDefinition" && strings.HasSuffix(need.Name, ".fluxcd.io"):
		// The operator installs those of Flux.
		need.isUnknown = true
	case need.timing == readyToRun && o.Kind == resourceSet && !gitops.IsTrue(node.Get(need.holder, "ready")):
		need.timing = toRun
	case need.timing == readyToRun && node.Get(need.holder, "readyExpr") != nil:
		need.timing = toRun
	case need.Kind == clusterURL:
		need.Name = strings.TrimRight(need.Name, "/")
	}
	if o.isDormant() {
		need.strength = max(need.strength, loose)
		if need.timing != toBeAdmitted {
			need.timing = anyTime
		}
	}
	need.isUnknown = need.isUnknown || need.Namespace == o.Namespace && secret.Is(node.Get(o.root(), "metadata", "namespace"))
}

// isDormant reports whether o is not meant to work for now.
func (o *Object) isDormant() bool {
	spec := node.Get(o.root(), "spec")
	return o.Phase == gitops.Occasional || gitops.IsTrue(node.Get(spec, "suspend")) || node.Text(spec, "replicas") == "0"
}
