package needs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// checkPermission reports a reference to something that is there, and that may not be used from where it stands.
func (c *checker) checkPermission(need *Need) {
	isForeign := need.Namespace != need.Of.Namespace && need.Namespace != "" && need.Of.Namespace != ""
	switch {
	case need.isGuess || c.isLost(need.Cluster, need.Of.Namespace):
	case need.Of.Group == gatewayGroup && need.Kind == gateway:
		c.checkListeners(need, isForeign)
	case need.Of.Group == gatewayGroup && isForeign && need.Parts == nil && need.Kind == service:
		// A route of a mesh has a Service for its parent, and needs no grant.
	case need.Of.Group == gatewayGroup && isForeign && (need.Kind == service || need.Kind == secretKind):
		c.checkGrant(need)
	case need.Of.defines != nil && isForeign:
		c.checkTenancy(need)
	}
}

func (c *checker) refuse(need *Need, at source.Pos, format string, args ...any) *diag.Problem {
	return c.warn(diag.RefusedReference, need, at, need.Name, format, args...)
}

// checkListeners wants one that takes the route, among those that it names.
func (c *checker) checkListeners(need *Need, isForeign bool) {
	var named []*yaml.Node
	for _, p := range need.Providers {
		if p.partSet() == nil {
			return
		}
		named = append(named, valuesAt(p.By.root(), "spec.listeners")...)
	}
	named = slices.DeleteFunc(named, func(listener *yaml.Node) bool {
		return slices.ContainsFunc(need.Parts, func(part Part) bool {
			return part.Name != node.Text(listener, "name") && part.Name != node.Text(listener, "port")
		})
	})
	if len(named) == 0 {
		return
	}

	open := slices.DeleteFunc(slices.Clone(named), func(listener *yaml.Node) bool {
		return isForeign && cmp.Or(node.Text(listener, "allowedRoutes", "namespaces", "from"), "Same") == "Same"
	})
	if len(open) == 0 {
		c.refuse(need, need.At, "%s takes routes only from its own namespace, and %s is in %q", need.shown(), need.Of, need.Of.Namespace).
			Hint("set allowedRoutes.namespaces.from on the listener").Also(source.Of(named[0]), "this is the listener")
		return
	}
	hosts := valuesAt(need.Of.root(), "spec.hostnames")
	takesHost := func(listener *yaml.Node) bool {
		return slices.ContainsFunc(hosts, func(host *yaml.Node) bool { return hostsOverlap(host, node.Get(listener, "hostname")) })
	}
	if hosts != nil && !slices.ContainsFunc(open, takesHost) {
		c.refuse(need, source.Of(hosts[0]), "no listener of %s has a hostname of %s", need.shown(), need.Of).
			Hint("correct the hostname, or name another listener").
			Also(source.Of(node.Get(open[0], "hostname")), "the listener has this one")
	}
}

// hostsOverlap is also true if it cannot be decided.
func hostsOverlap(route, listener *yaml.Node) bool {
	a, b := node.Text(route), node.Text(listener)
	covers := func(pattern, host string) bool {
		suffix, isWildcard := strings.CutPrefix(pattern, "*")
		return isPlaceholder(suffix) || pattern == host || isWildcard && strings.HasSuffix(host, suffix)
	}
	return b == "" || covers(a, b) || covers(b, a)
}

func (c *checker) checkGrant(need *Need) {
	grant := &Need{Of: need.Of, Address: gitops.Address{Cluster: need.Cluster, Kind: referenceGrant, Namespace: need.Namespace}}
	// A chart that is not rendered may bring the grant for its own Service.
	if c.isHiddenFrom(grant) || c.isHiddenFrom(need) && need.Providers[0].By == nil || c.comesFromOutside(grant.Address) {
		return
	}
	for _, p := range c.near(grant) {
		if p.By == nil || grants(node.Get(p.By.root(), "spec"), need) {
			return
		}
	}
	c.refuse(need, need.namespaceAt, "no ReferenceGrant lets %s use %s", need.Of, need.shown()).
		Hint(fmt.Sprintf("add one in %q, from the kind %s in %q", need.Namespace, need.Of.Kind, need.Of.Namespace))
}

func grants(spec *yaml.Node, need *Need) bool {
	fits := func(item *yaml.Node, key, wanted string) bool {
		written := node.Text(item, key)
		return written == wanted || written == "" || isPlaceholder(written)
	}
	isFrom := func(from *yaml.Node) bool {
		return fits(from, "kind", need.Of.Kind) && fits(from, "namespace", need.Of.Namespace)
	}
	isTo := func(to *yaml.Node) bool { return fits(to, "kind", need.Kind) && fits(to, "name", need.Name) }
	return slices.ContainsFunc(valuesAt(spec, "from"), isFrom) && slices.ContainsFunc(valuesAt(spec, "to"), isTo)
}

// checkTenancy is for a Flux that runs with --no-cross-namespace-refs, which a Kustomization's dependsOn escapes.
func (c *checker) checkTenancy(need *Need) {
	controller := "kustomize-controller"
	if need.Of.Kind == helmRelease {
		controller = "helm-controller"
	}
	if need.Of.Group == argoGroup || need.timing != toRun && need.timing != readyToRun || need.Kind == kustomization {
		return
	}
	for _, p := range find(c.byName, key{cluster: need.Cluster, kind: "Deployment", name: controller}) {
		if p.By == nil {
			continue
		}
		for _, flag := range valuesAt(p.By.podTemplate(), "spec.containers.args") {
			if strings.TrimSuffix(flag.Value, "=true") == "--no-cross-namespace-refs" {
				c.refuse(need, need.namespaceAt, "%s may not use %s, as it is in another namespace", need.Of, need.shown()).
					Hint(fmt.Sprintf("declare one in %q", need.Of.Namespace)).Also(source.Of(flag), "this flag forbids it")
				return
			}
		}
	}
}
