package advice

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/kube/imageref"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resmap"
)

// staleReferences searches an object of any kind for what plainly names another
// of the build, as that was before it was renamed or moved.
func (x *Build) staleReferences(o *object, n *names) {
	if len(n.changed) == 0 {
		return
	}
	for f := range o.fields() {
		if f.key == "namespaceSelector" {
			x.staleNamespaceSelector(o, f, n)
		}
		// What a replacement has written is for staleCopy to judge.
		if node.IsScalar(f.value) && !secret.Is(f.value) && x.replacements[source.Of(f.value)] == nil {
			x.staleName(o, f, n)
			x.staleSetting(o, f, n)
			x.staleHash(o, f, n)
			x.staleHosts(o, f, n)
			x.staleAccount(o, f, n)
			x.staleNamespace(o, f, n)
		}
	}
}

func (x *Build) staleName(o *object, f field, n *names) {
	name := f.value.Value
	if n.changed[name] == nil || f.parent == "metadata" || strings.HasSuffix(f.parent, "abels") || f.parent == "selector" {
		return
	}
	if f.key == "serviceAccount" && node.Text(f.holder, "serviceAccountName") != "" {
		return // The server then ignores the field's old spelling.
	}
	own, stated := x.m.Namespace(o.Id()), f.statedNamespace()
	if imageref.HasPlaceholder(stated) {
		return
	}
	namespace := cmp.Or(stated, own)
	if namespace == resmap.NoNamespace {
		namespace = ""
	}
	for _, meant := range n.formerly(name, namespace) {
		id := meant.Id()
		// The build itself warns of a name that lacks its hash.
		if meant == o || !f.names(o, meant) || n.has(id.Kind, name, namespace) || meant.NeedsHash() && build.ReferentKind(f.holder, f.parent, f.key) != "" {
			continue
		}
		if namespace == "" || n.isSeenFrom(namespace, meant) {
			x.warnStale(f.value, meant, "%s names %s %q, which is now %q", o, id.Kind, name, id.Name).
				Hint("list the field under nameReference in a file of configurations, or write the new name")
			return
		}
		if stated != "" && (meant.wasIn(stated) || isStranded(meant, stated, n)) && !f.hasSiblingIn(x.m.Namespace(id)) {
			x.warnStale(cmp.Or(node.Get(f.holder, "namespace"), f.value), meant, "%s names %s %q in namespace %q, and that is now %s", o, id.Kind, name, stated, id).
				Hint("give the reference and the object the same namespace where they are written, or set it with a replacement")
			return
		}
	}
}

// isStranded reports whether a reference into a namespace that the output knows nothing
// of is meant for a moved object. Bindings and webhooks must state one, even in a base that has none.
func isStranded(meant *object, namespace string, n *names) bool {
	id := meant.Id()
	wasMoved := node.Text(meant.first, "metadata", "namespace") != id.Namespace
	return wasMoved && !n.namespaces[namespace] && nameOf(meant.first) != "default" &&
		(id.Kind == "ServiceAccount" || id.Kind == "Service" && node.Text(meant.first, "metadata", "namespace") == "")
}

func (x *Build) warnStale(at *yaml.Node, meant *object, format string, args ...any) *diag.Problem {
	return x.Warn(diag.StaleReference, source.Of(at), format, args...).Also(source.Of(meant.first), "it is defined here")
}

func (f field) statedNamespace() string {
	if f.key == "name" {
		return node.Text(f.holder, "namespace")
	}
	// As in secretName and secretNamespace.
	return cmp.Or(node.Text(f.holder, strings.TrimSuffix(f.key, "Name")+"Namespace"), node.Text(f.holder, "namespace"))
}

// hasSiblingIn reports whether the list of f also has its name in a namespace. Then two objects are meant.
func (f field) hasSiblingIn(namespace string) bool {
	items := node.Items(f.list)
	return slices.ContainsFunc(items[:min(len(items), 1000)], func(item *yaml.Node) bool {
		return node.Text(item, "name") == f.value.Value && node.Text(item, "namespace") == namespace
	})
}

// names reports whether f, a field of one object, holds names of the kind of another: by a kind beside it, or by its key.
func (f field) names(of, o *object) bool {
	id, key := o.Id(), f.key
	group := cmp.Or(node.Text(f.holder, "apiGroup"), node.Text(f.holder, "group"), objectid.Group(node.Text(f.holder, "apiVersion")))
	if key == "name" && group != "" && group != "core" && group != id.Group() {
		return false
	}
	if kind := build.ReferentKind(f.holder, f.parent, f.key); kind != "" {
		return kind == id.Kind
	}
	switch {
	case key == "host" && (f.parent == "destination" || of.Id().Kind == "DestinationRule"), strings.HasSuffix(key, "Service"):
		return o.isService()
	case key == "gateways":
		return id.Kind == "Gateway" && id.Group() == of.Id().Group()
	case key == "resourceNames":
		return slices.Contains(texts(node.Get(f.holder, "resources")), strings.ToLower(id.Kind)+"s")
	case key == "name" && f.parent == "dependsOn":
		return id.Kind == of.Id().Kind
	case key == "name" && f.parent == "authenticationRef":
		return id.Kind == "TriggerAuthentication"
	case key == "name":
		key = f.parent
	}
	// A bare key such as role or cluster can mean anything.
	stem := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(key, "s"), "Name"), "Ref")
	if f.key != "name" && stem == strings.TrimSuffix(key, "s") && stem != "serviceAccount" {
		return false
	}
	kind, known := map[string]string{"backend": "Service", "parent": "Gateway", "claim": "PersistentVolumeClaim", "scaleTarget": "Deployment"}[stem]
	return known && kind == id.Kind || strings.EqualFold(stem, id.Kind) || strings.HasSuffix(stem, id.Kind)
}

// staleAccount warns of a ServiceAccount's old identity, as the API server or a mesh spells it.
func (x *Build) staleAccount(o *object, f field, n *names) {
	var namespace, name string
	if rest, ok := strings.CutPrefix(f.value.Value, "system:serviceaccount:"); ok {
		namespace, name, _ = strings.Cut(rest, ":")
	} else if _, rest, ok := strings.Cut(f.value.Value, "/ns/"); ok {
		namespace, name, _ = strings.Cut(rest, "/sa/")
	}
	if meant := n.gone("ServiceAccount", name, namespace); meant != nil && meant.Id().Namespace != "" {
		x.warnStale(f.value, meant, "%s names ServiceAccount %q in namespace %q, and that is now %s", o, name, namespace, meant.Id()).Hint(rewriteHint)
	}
}

// rewriteHint is for what nameReference cannot mend.
const rewriteHint = "write the new name, or set it with a replacement in the outermost kustomization"
