package needs

import (
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// PartKind is what a Part is.
type PartKind string

// A ConfigMap or a Secret has keys, a Service or a pod ports, and a Gateway listeners.
const (
	Key      PartKind = "key"
	Port     PartKind = "port"
	Listener PartKind = "listener"
)

// Part is a name or a number within an object, as a Need asks for it.
type Part struct {
	Kind PartKind
	Name string
	At   source.Pos
}

// partSet holds where each name or number is declared. It is nil if there may be any.
type partSet map[string]*yaml.Node

// newPartSet returns nil for no names, since others fill in what is declared empty.
func newPartSet(names []*yaml.Node) partSet {
	if len(names) == 0 || slices.ContainsFunc(names, isUnknown) {
		return nil
	}
	set := make(partSet, len(names))
	for _, name := range names {
		set[name.Value] = name
	}
	return set
}

func (p *Provision) partSet() partSet {
	if p.parts == nil {
		return nil
	}
	return p.parts()
}

func partsOf(o *Object) func() partSet {
	atPaths := func(paths ...string) func() partSet {
		return sync.OnceValue(func() partSet {
			var names []*yaml.Node
			for _, path := range paths {
				names = append(names, valuesAt(o.root(), path)...)
			}
			return newPartSet(names)
		})
	}
	switch {
	case o.Group == "" && (o.Kind == configMap || o.Kind == secretKind):
		return sync.OnceValue(func() partSet { return dataKeys(o) })
	case o.Group == "" && o.Kind == service && node.Text(o.root(), "spec", "type") != "ExternalName":
		return atPaths("spec.ports.name", "spec.ports.port")
	case o.Group == gatewayGroup && o.Kind == gateway:
		return atPaths("spec.listeners.name", "spec.listeners.port")
	}
	return nil
}

func keysOf(maps ...*yaml.Node) (keys []*yaml.Node) {
	for _, m := range maps {
		for key := range node.Entries(m) {
			keys = append(keys, key)
		}
	}
	return keys
}

func dataKeys(o *Object) partSet {
	isFilledIn := func(annotation *yaml.Node) bool {
		return strings.Contains(annotation.Value, "secret-generator") || strings.HasSuffix(annotation.Value, "/replicate-from") ||
			strings.HasSuffix(annotation.Value, "/reflects") || strings.Contains(annotation.Value, "inject-")
	}
	root := o.root()
	isUnfilled := o.unit.Unit != nil && o.unit.Unit.Unfilled[o.Object.Id()]
	if isUnfilled || o.NotUpdated.Holds() || o.NotApplied.Holds() {
		return nil
	}
	if slices.ContainsFunc(keysOf(node.Get(root, "metadata", "annotations")), isFilledIn) {
		return nil
	}
	return newPartSet(keysOf(node.Get(root, "data"), node.Get(root, "stringData"), node.Get(root, "binaryData")))
}

func externalSecretKeys(o *Object) partSet {
	spec := node.Get(o.root(), "spec")
	template := node.Get(spec, "target", "template")
	policy := node.Text(spec, "target", "creationPolicy")
	if policy == "Merge" || policy == "None" || node.Get(template, "templateFrom") != nil {
		return nil
	}
	templated := keysOf(node.Get(template, "data"))
	switch {
	case templated != nil && node.Text(template, "mergePolicy") != "Merge":
		return newPartSet(templated)
	case node.Get(spec, "dataFrom") != nil:
		return nil
	}
	return newPartSet(append(templated, valuesAt(spec, "data.secretKey")...))
}

func sealedSecretKeys(o *Object) partSet {
	spec := node.Get(o.root(), "spec")
	return newPartSet(keysOf(node.Get(spec, "encryptedData"), node.Get(spec, "template", "data")))
}

// containersOf returns those in the spec of a pod. One that starts first may go on running.
func containersOf(spec *yaml.Node) []*yaml.Node {
	return slices.Concat(valuesAt(spec, "containers"), valuesAt(spec, "initContainers"))
}

// probedPorts returns the ports that the probes and the hooks of a container use.
func probedPorts(container *yaml.Node) (ports []*yaml.Node) {
	for _, action := range []string{"livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop"} {
		if port := firstAt(firstAt(container, action), "httpGet.port|tcpSocket.port|grpc.port"); port != nil {
			ports = append(ports, port)
		}
	}
	return ports
}

// portsOf is empty, and not nil, for containers that declare none: they have no port by any name.
func portsOf(containers ...*yaml.Node) partSet {
	var names []*yaml.Node
	for _, each := range containers {
		names = append(names, valuesAt(each, "ports.name")...)
		names = append(names, valuesAt(each, "ports.containerPort")...)
	}
	if names == nil {
		return partSet{}
	}
	return newPartSet(names)
}

// declared returns where the Providers of n declare a Part. It is not known if one of them may have any.
func (n *Need) declared(part Part) (places []*yaml.Node, isKnown bool) {
	isKnown = len(n.Providers) > 0 && len(n.Providers) < maxProviders
	for _, p := range n.Providers {
		set := p.partSet()
		isKnown = isKnown && set != nil
		if place := set[part.Name]; place != nil {
			places = append(places, place)
		}
	}
	return places, isKnown
}

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }
