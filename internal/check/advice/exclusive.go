package advice

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// exclusiveFields warns of a patch that sets a field and leaves one that excludes it.
// Neither the patch nor the object is wrong alone.
func (x *Build) exclusiveFields(o *object, e edit) {
	for _, c := range e.changes() {
		if c.new == nil || !node.IsMap(c.newHolder) {
			continue
		}
		key := keyAbove(c.path, 0)
		path := c.path[:len(c.path)-1]
		other := excludedBy(o.Id().Kind, path, c.newHolder, key)
		if other == "" || !isSet(node.Get(c.oldHolder, other)) || excludedBy(o.Id().Kind, path, c.oldHolder, key) != "" ||
			excludedBy(o.Id().Kind, path, x.finder.Follow(o.Node(), path), key) != other {
			continue
		}
		hint := "add " + other + ": null to the patch"
		if node.IsList(e.Patch) {
			hint = "remove " + other + " in the same patch"
		}
		x.Warn(diag.ExclusiveFields, source.Of(c.new), "%s and %s, at %s of %s", key, other, path, o).
			Also(source.Of(node.Get(c.oldHolder, other)), other+" is set here").Hint(hint)
	}
}

// excludedBy returns a key of the map at a path that cannot stand beside the given one, or "".
func excludedBy(kind string, path yamlpath.Path, m *yaml.Node, key string) string {
	keys := alternatives(kind, path, m)
	if !slices.Contains(keys, key) || !isSet(node.Get(m, key)) {
		return ""
	}
	for _, other := range keys {
		if other != key && isSet(node.Get(m, other)) {
			return other
		}
	}
	return ""
}

// alternatives returns the keys of which the map at a path may have only one.
// Those of pods go by the path alone, since custom kinds embed pods too.
func alternatives(kind string, path yamlpath.Path, m *yaml.Node) []string {
	typ := func() string { return node.Text(m, "type") }
	key, list := keyAbove(path, 0), keyAbove(path, 1)
	switch {
	case list == "env":
		return []string{"value", "valueFrom"}
	case list == "envFrom":
		return []string{"configMapRef", "secretRef"}
	case list == "volumeMounts":
		return []string{"subPath", "subPathExpr"}
	case list == "volumes" && (kind == "Pod" || keyAbove(path, 2) == "spec" && len(path) > 3):
		return slices.DeleteFunc(node.Keys(m), func(key string) bool { return key == "name" || key == "$patch" })
	case key == "valueFrom":
		return []string{"fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"}
	case key == "livenessProbe" || key == "readinessProbe" || key == "startupProbe" || list == "lifecycle":
		return []string{"exec", "httpGet", "tcpSocket", "grpc", "sleep"}
	case kind == "Deployment" && key == "strategy" && typ() == "Recreate",
		kind == "StatefulSet" && key == "updateStrategy" && typ() == "OnDelete":
		return []string{"type", "rollingUpdate"}
	case key == "seccompProfile" && cmp.Or(typ(), "Localhost") != "Localhost":
		return []string{"type", "localhostProfile"}
	case kind == "PodDisruptionBudget" && key == "spec":
		return []string{"minAvailable", "maxUnavailable"}
	case kind == "Ingress" && key == "port":
		return []string{"name", "number"}
	case kind == "Ingress" && (key == "backend" || key == "defaultBackend"):
		return []string{"service", "resource"}
	case (kind == "Issuer" || kind == "ClusterIssuer") && key == "spec":
		return []string{"acme", "ca", "selfSigned", "vault", "venafi"}
	case kind == "HorizontalPodAutoscaler" && key == "target":
		return []string{"averageUtilization", "averageValue"}
	}
	return nil
}

// isSet is false for an empty string, which the server takes for no value.
func isSet(n *yaml.Node) bool { return !node.IsNull(n) && (!node.IsScalar(n) || n.Value != "") }
