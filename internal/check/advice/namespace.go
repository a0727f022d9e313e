package advice

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// namespaceLabel is the label that the server gives each Namespace, with its name.
const namespaceLabel = "kubernetes.io/metadata.name"

// staleNamespace warns of the old name of a Namespace of the build, in the fields that pick namespaces.
func (x *Build) staleNamespace(o *object, f field, n *names) {
	name, isGroup := strings.CutPrefix(f.value.Value, "system:serviceaccounts:")
	if n.changed[name] == nil || n.namespaces[name] {
		return
	}
	label, _ := f.setting()
	if !isGroup && label != "WATCH_NAMESPACE" && f.key != "matchNames" && f.key != "targetNamespaces" && (f.key != namespaceLabel || f.parent != "matchLabels") {
		return
	}
	if meant := n.gone("Namespace", name, ""); meant != nil {
		x.warnNamespace(o, f.value, name, meant, meant.Id().Name)
	}
}

// staleNamespaceSelector warns if the pods or Services that a selector picks have left the namespaces that are named beside it.
func (x *Build) staleNamespaceSelector(o *object, f field, n *names) {
	stated := node.Items(node.Get(f.value, "matchNames"))
	if name := node.Get(f.value, "matchLabels", namespaceLabel); name != nil {
		stated = []*yaml.Node{name}
	}
	selector := cmp.Or(node.Get(f.holder, "selector", "matchLabels"), node.Get(f.holder, "podSelector", "matchLabels"))
	if len(stated) == 0 || secret.Within(f.holder) {
		return
	}
	wanted, index := textsOf(selector), x.selectable().by(o)
	fits := func(l *labelSet) bool { return l.hadAll(wanted) }
	if slices.ContainsFunc(stated, func(name *yaml.Node) bool { return index.first(wanted, name.Value, fits) != nil }) {
		return
	}
	for _, name := range stated {
		// If the Namespace itself was renamed, staleNamespace tells.
		moved := index.first(wanted, "", func(l *labelSet) bool { return fits(l) && l.of.wasIn(name.Value) })
		if moved != nil && x.replacements[source.Of(name)] == nil && n.gone("Namespace", name.Value, "") == nil {
			x.warnNamespace(o, name, name.Value, moved.of, moved.namespace)
		}
	}
}

func (x *Build) warnNamespace(o *object, at *yaml.Node, name string, meant *object, now string) {
	x.warnStale(at, meant, "%s names the namespace %q, and what was there is now in %q", o, name, now).Hint(rewriteHint)
}
