package advice

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resmap"
)

// field is a scalar of an object, with what stands around it.
type field struct {
	value *yaml.Node
	// holder is the map or list that it is in, and list the list that holder is an item of, if any.
	holder, list *yaml.Node
	// key is its own or that of its list, and parent the same for holder.
	key, parent string
}

// staleReferences searches an object of any kind for what plainly names another
// of the build, as that was before it was renamed or moved.
func (x *examination) staleReferences(o *object, n *names) {
	if kind := o.Id().Kind; len(n.changed) == 0 || kind == "CustomResourceDefinition" || kind == secret.Kind {
		return
	}
	var visit func(f field)
	visit = func(f field) {
		for _, item := range node.Items(f.value) {
			visit(field{value: item, holder: f.value, key: f.key, parent: f.parent})
		}
		var list *yaml.Node
		if node.IsList(f.holder) {
			list = f.holder
		}
		for key, value := range node.Entries(f.value) {
			visit(field{value, f.value, list, key.Value, f.key})
		}
		// What a replacement has written is for staleCopy to judge.
		if node.IsScalar(f.value) && !secret.Is(f.value) && x.replacements[source.Of(f.value)] == nil {
			x.staleName(o, f, n)
			x.staleHosts(o, f, n)
			x.staleGeneratedName(o, f, n)
		}
	}
	visit(field{value: o.Node()})
}

func (x *examination) staleName(o *object, f field, n *names) {
	name := f.value.Value
	if n.changed[name] == nil || f.parent == "metadata" || strings.HasSuffix(f.parent, "abels") || f.parent == "selector" {
		return
	}
	if f.key == "serviceAccount" && node.Text(f.holder, "serviceAccountName") != "" {
		return // The server then ignores the field's old spelling.
	}
	own, stated := x.m.Namespace(o.Id()), f.statedNamespace()
	if placeholder().MatchString(stated) {
		return
	}
	namespace := cmp.Or(stated, own)
	if namespace == resmap.NoNamespace {
		namespace = ""
	}
	for _, meant := range n.formerly(name, namespace) {
		id := meant.Id()
		// The build itself warns of a name that lacks its hash.
		if meant == o || !f.names(meant) || n.has(id.Kind, name, namespace) || meant.NeedsHash() && build.ReferentKind(f.holder, f.parent, f.key) != "" {
			continue
		}
		now := x.m.Namespace(id)
		if namespace == "" || now == namespace || now == resmap.NoNamespace {
			x.warnStale(f.value, meant, "%s names %s %q, which is now %q", o, id.Kind, name, id.Name).
				Hint("list the field under nameReference in a file of configurations, or write the new name")
			return
		}
		if stated != "" && (meant.wasIn(stated) || isStranded(meant, stated, n)) && !f.hasSiblingIn(now) {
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

func (x *examination) warnStale(at *yaml.Node, meant *object, format string, args ...any) *diag.Problem {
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

// names reports whether f holds names of the kind of an object: by a kind beside it, or by its key.
func (f field) names(o *object) bool {
	id, key := o.Id(), f.key
	group := cmp.Or(node.Text(f.holder, "apiGroup"), node.Text(f.holder, "group"), objectid.Group(node.Text(f.holder, "apiVersion")))
	if key == "name" && group != "" && group != "core" && group != id.Group() {
		return false
	}
	if kind := build.ReferentKind(f.holder, f.parent, f.key); kind != "" {
		return kind == id.Kind
	}
	switch {
	case key == "host" && f.parent == "destination", strings.HasSuffix(key, "Service"):
		return id.Kind == "Service" && id.APIVersion == "v1"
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

// staleHosts looks in a text for NAME.NAMESPACE.svc.
func (x *examination) staleHosts(o *object, f field, n *names) {
	if !strings.Contains(f.value.Value, ".svc") {
		return
	}
	// A text that has a name in several namespaces tries each, and gets "" here.
	var hosts []string
	namespaceOf := map[string]string{}
	for host := range strings.FieldsFuncSeq(f.value.Value, func(c rune) bool { return c != '.' && !isLabelRune(c) }) {
		labels := strings.Split(host, ".")
		i := slices.Index(labels, "svc")
		if i < 2 {
			continue
		}
		name, namespace := labels[i-2], labels[i-1]
		if known, ok := namespaceOf[name]; !ok {
			hosts, namespaceOf[name] = append(hosts, name), namespace
		} else if known != namespace {
			namespaceOf[name] = ""
		}
	}
	for _, name := range hosts {
		namespace := namespaceOf[name]
		if n.has("Service", name, namespace) || namespace == "" {
			continue
		}
		for _, meant := range n.formerly(name, namespace) {
			// An object that states no namespace is in default only until it is applied.
			if id := meant.Id(); id.Kind == "Service" && id.APIVersion == "v1" && id.Namespace != "" && meant.wasIn(namespace) {
				x.warnStale(f.value, meant, "%s names the host %s.%s.svc, which is now %s.%s.svc", o, name, namespace, id.Name, id.Namespace).
					Hint("write the new host, or set it with a replacement in the outermost kustomization")
				return
			}
		}
	}
}
