package build

import (
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// checkSelectorless asks about each Service that has endpoints in the build, and
// a selector only because labels were set on it. The cluster would replace those
// endpoints with the pods that have the labels. Other Services may well count on
// getting a selector, and an overlay may add the endpoints, so this waits for the end.
func (l *loaded) checkSelectorless(m *resmap.ResMap) error {
	backed := servicesWithEndpoints(m)
	if len(backed) == 0 {
		return nil
	}
	labelKeys := sync.OnceValue(l.labelKeys)
	for slot, r := range m.All() {
		id := r.Id()
		isBacked := func(had resource.ResId) bool { return backed[serviceName{m.Namespace(id), had.Name}] }
		if id.APIVersion != "v1" || id.Kind != "Service" || !r.HasHad(isBacked) {
			continue
		}
		spec := node.Get(r.Node(), "spec")
		selector := node.Get(spec, "selector")
		if !hasOnlyKeysAt(selector, labelKeys()) {
			continue
		}
		labels := strings.Join(node.Keys(selector), ", ")
		if !m.Report.Keep(diag.AddedSelector, source.Of(r.Node()), "%s now selects pods by %s", id, labels) {
			root := node.With(r.Node(), "spec", node.Without(spec, "selector"))
			m.Set(slot, resource.Step{Action: "correction", At: source.Of(selector)}, r.WithNode(root))
		}
	}
	return nil
}

type serviceName struct{ namespace, name string }

func servicesWithEndpoints(m *resmap.ResMap) map[serviceName]bool {
	services := map[serviceName]bool{}
	for _, r := range m.All() {
		switch id := r.Id(); {
		case id.Kind == "Endpoints" && id.APIVersion == "v1":
			services[serviceName{m.Namespace(id), id.Name}] = true
		case id.Kind == "EndpointSlice" && id.Group() == "discovery.k8s.io":
			services[serviceName{m.Namespace(id), node.Text(r.Node(), "metadata", "labels", "kubernetes.io/service-name")}] = true
		}
	}
	return services
}

// hasOnlyKeysAt reports whether a map has keys, all of them from the given places.
func hasOnlyKeysAt(n *yaml.Node, places map[source.Pos]bool) bool {
	for key := range node.Entries(n) {
		if at := source.Of(key); !at.Known() || !places[at] {
			return false
		}
	}
	return node.IsMap(n) && len(n.Content) > 0
}

// labelKeys returns the place of the key of each label that is set by l or below
// it. A key that such a label adds to an object has that place.
func (l *loaded) labelKeys() map[source.Pos]bool {
	keys := map[source.Pos]bool{}
	add := func(pairs settings.Pairs) {
		for _, pair := range pairs {
			keys[pair.Key.At] = true
		}
	}
	for _, each := range l.withIncluded() {
		add(each.k.CommonLabels)
		add(each.pluginLabels)
		for _, labels := range each.k.Labels {
			add(labels.Pairs)
		}
	}
	return keys
}
