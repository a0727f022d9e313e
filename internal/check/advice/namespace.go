package advice

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/check/field"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// namespaceLabel is the label that the server gives each Namespace, with its name.
const namespaceLabel = "kubernetes.io/metadata.name"

// staleNamespace warns of the old name of a Namespace of the build, in the fields that pick namespaces.
func (x *Build) staleNamespace(o *object, f field.Field, n *names) {
	name, isGroup := strings.CutPrefix(f.Value.Value, "system:serviceaccounts:")
	if n.changed[name] == nil || n.namespaces[name] {
		return
	}
	label, _ := settingOf(f)
	picksByName := label == "WATCH_NAMESPACE" || f.Key == "matchNames" || f.Key == "targetNamespaces"
	picksByLabel := f.Key == namespaceLabel && f.Parent == "matchLabels"
	if !isGroup && !picksByName && !picksByLabel {
		return
	}
	if meant := n.gone("Namespace", name, ""); meant != nil {
		x.warnNamespace(o, f.Value, name, meant, meant.Id().Name)
	}
}

// staleNamespaceSelector warns if the pods or Services that a selector picks have left the namespaces that are named beside it.
func (x *Build) staleNamespaceSelector(o *object, f field.Field, n *names) {
	stated := node.Items(node.Get(f.Value, "matchNames"))
	if name := node.Get(f.Value, "matchLabels", namespaceLabel); name != nil {
		stated = []*yaml.Node{name}
	}
	selector := cmp.Or(node.Get(f.Holder, "selector", "matchLabels"), node.Get(f.Holder, "podSelector", "matchLabels"))
	if len(stated) == 0 || secret.Within(f.Holder) {
		return
	}
	wanted := textsOf(selector)
	index := x.selectable().by(o)
	fits := func(l *labelSet) bool { return l.hadAll(wanted) }
	if slices.ContainsFunc(stated, func(name *yaml.Node) bool { return index.first(wanted, name.Value, fits) != nil }) {
		return
	}
	for _, name := range stated {
		// If the Namespace itself was renamed, staleNamespace warns of that.
		moved := index.first(wanted, "", func(l *labelSet) bool { return fits(l) && l.of.wasIn(name.Value) })
		if moved != nil && x.replacements[source.Of(name)] == nil && n.gone("Namespace", name.Value, "") == nil {
			x.warnNamespace(o, name, name.Value, moved.of, moved.namespace)
		}
	}
}

func (x *Build) warnNamespace(o *object, at *yaml.Node, name string, meant *object, now string) {
	x.warnStale(at, meant, "%s names the namespace %q, and what was there is now in %q", o, name, now).Hint(rewriteHint)
}
