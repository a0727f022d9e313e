package advice

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/check/field"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// settingOf returns the name and the value of a variable, a flag or an annotation. Any other field has no such name.
func settingOf(f field.Field) (label, text string) {
	text = f.Value.Value
	switch {
	case f.Key == "value" && f.Parent == "env":
		label = node.Text(f.Holder, "name")
	case f.Key == "args" || f.Key == "command":
		label, text, _ = strings.Cut(text, "=")
	case f.Parent == "annotations":
		label = f.Key
	}
	if strings.ContainsAny(label, " \t\n") {
		return "", ""
	}
	return label, text
}

// staleSetting warns of an old NAME or NAMESPACE/NAME in a setting whose own name tells the kind.
func (x *Build) staleSetting(o *object, f field.Field, n *names) {
	label, text := settingOf(f)
	if label == "" {
		return
	}
	own := x.m.Namespace(o.Id())
	for name := range strings.SplitSeq(text, ",") {
		namespace, rest, isQualified := strings.Cut(name, "/")
		if isQualified {
			name = rest
		}
		if n.changed[name] == nil {
			continue
		}
		if !isQualified || strings.HasPrefix(namespace, "$(") {
			namespace = own
		}
		kind := kindIn(label, isQualified)
		if meant := n.generated(kind, name, namespace); meant != nil && !n.has(kind, name, namespace) {
			x.Warn(diag.StaleGeneratedName, source.Of(f.Value),
				"%s of %s names %s %q, which is now %q", label, o, kind, name, meant.Id().Name).
				Also(source.Of(meant.first), "it is generated here")
		} else if meant := n.gone(kind, name, namespace); meant != nil && meant != o && (!isQualified || meant.Id().Namespace != "") {
			x.warnStale(f.Value, meant, "%s of %s names %s %q, which is now %s", label, o, kind, name, meant.Id()).Hint(rewriteHint)
		}
	}
}

// kindIn returns the kind that the name of a setting speaks of, or "".
func kindIn(label string, isQualified bool) string {
	label = plain(label)
	stem := strings.TrimSuffix(label, "name")
	endsWith := func(end string) bool { return strings.HasSuffix(stem, end) }
	switch {
	case slices.ContainsFunc([]string{"namespace", "key", "path", "dir", "prefix", "type", "backend", "provider", "store"}, endsWith):
		return ""
	case strings.Contains(label, "configmap"):
		return "ConfigMap"
	case strings.Contains(label, "secret"):
		return "Secret"
	case strings.HasSuffix(stem, "serviceaccount"):
		return "ServiceAccount"
	case strings.HasSuffix(stem, "service") && isQualified: // A bare one is mostly a name for logs and traces.
		return "Service"
	}
	return map[string]string{
		"certmanagerioissuer":        "Issuer",
		"certmanagerioclusterissuer": "ClusterIssuer",
		"certmanagerioinjectcafrom":  "Certificate",
	}[label]
}

// plain returns the name of a setting in lower case, and without separators.
func plain(label string) string {
	return strings.ToLower(strings.Join(words(strings.ReplaceAll(label, "-", " ")), ""))
}
