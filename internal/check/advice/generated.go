package advice

import (
	"strings"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// staleGeneratedName warns of two ways to name a generated object that the build
// does not see: with a hash written by hand, and in a flag, a variable or an annotation.
func (x *examination) staleGeneratedName(o *object, f field, n *names) {
	text, label, namespace := f.value.Value, "", x.m.Namespace(o.Id())
	if stem, ok := cutHash(text); ok && f.parent != "metadata" {
		kind := build.ReferentKind(f.holder, f.parent, f.key)
		if stated := f.statedNamespace(); stated != "" {
			namespace = stated
		}
		if meant := n.generated(kind, stem, namespace); meant != nil && !n.has(kind, text, namespace) {
			x.Warn(diag.StaleGeneratedName, source.Of(f.value), "%s names %s %q, which is now %q", o, kind, text, meant.Id().Name).
				Also(source.Of(meant.first), "it is generated here").Hint("write the name without its hash, and the build adds the right one")
		}
		return
	}
	switch {
	case f.key == "value" && f.parent == "env":
		label = node.Text(f.holder, "name")
	case f.key == "args" || f.key == "command":
		label, text, _ = strings.Cut(text, "=")
	case f.parent == "annotations":
		label = f.key
	}
	if label == "" {
		return
	}
	kind := kindIn(label)
	if kind == "" || strings.ContainsAny(label, " \t\n") {
		return
	}
	for name := range strings.SplitSeq(text, ",") {
		if in, rest, ok := strings.Cut(name, "/"); ok && (in == namespace || strings.HasPrefix(in, "$(")) {
			name = rest
		}
		if meant := n.generated(kind, name, namespace); meant != nil && !n.has(kind, name, namespace) {
			x.Warn(diag.StaleGeneratedName, source.Of(f.value), "%s of %s names %s %q, which is now %q", label, o, kind, name, meant.Id().Name).
				Also(source.Of(meant.first), "it is generated here")
		}
	}
}

// generated returns the generated object in a namespace that has had a name, or nil.
func (n *names) generated(kind, name, namespace string) *object {
	for _, o := range n.formerly(name, namespace) {
		if o.Id().Kind == kind && o.Behavior() != "" && n.m.Namespace(o.Id()) == namespace {
			return o
		}
	}
	return nil
}

// cutHash returns a name without what looks like a hash suffix.
func cutHash(name string) (stem string, ok bool) {
	const length, digits = 10, "2456789bcdfghkmt"
	dash := len(name) - length - 1
	if dash < 1 || name[dash] != '-' || strings.Trim(name[dash+1:], digits) != "" {
		return "", false
	}
	return name[:dash], true
}

// kindIn returns the kind that the name of a flag, a variable or an annotation speaks of, or "".
func kindIn(label string) string {
	switch label = strings.ToLower(strings.Join(words(strings.ReplaceAll(label, "-", " ")), "")); {
	case strings.Contains(label, "configmap"):
		return "ConfigMap"
	case strings.Contains(label, "secret"):
		return "Secret"
	}
	return ""
}
