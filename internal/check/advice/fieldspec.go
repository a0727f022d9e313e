package advice

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// fieldSpecs warns of the field specs that no object can fit, whatever the build holds.
func fieldSpecs(w *build.Written, rep *diag.Reporter) {
	for _, n := range w.FieldSpecs {
		kinds := settings.Kinds{Group: node.Text(n, "group"), Version: node.Text(n, "version"), Kind: node.Text(n, "kind")}
		fieldSpec(settings.FieldSpec{At: source.Of(n), Kinds: kinds, Path: node.Text(n, "path")}, n, rep)
	}
	for _, labels := range w.Labels {
		for _, spec := range labels.Fields {
			fieldSpec(spec, nil, rep)
		}
	}
}

// fieldSpec takes the places of the keys from written, if that is there.
func fieldSpec(spec settings.FieldSpec, written *yaml.Node, rep *diag.Reporter) {
	warn := func(key, value, hint string) {
		rep.Warn(diag.UnmatchableFieldSpec, source.Of(node.Get(written, key)).Or(spec.At), "no object has the %s %s", key, value).Hint(hint)
	}
	apart := func(apiVersion string) string {
		group, version, _ := strings.Cut(apiVersion, "/")
		return "write group: " + group + " and version: " + version
	}
	first, _, _ := strings.Cut(spec.Path, "/")
	switch {
	case strings.Contains(spec.Version, "/"):
		warn("version", spec.Version, apart(spec.Version))
	case strings.Contains(spec.Group, "/"):
		warn("group", spec.Group, apart(spec.Group))
	case strings.Contains(spec.Version, ".") || spec.Version == "apps" || spec.Version == "batch":
		warn("version", spec.Version, "a group goes under group")
	case spec.Group == "v1" || spec.Group == "core":
		warn("group", spec.Group, "the core kinds have no group: leave the key out")
	case strings.ContainsAny(spec.Kind, "/.|*") || spec.Kind != "" && unicode.IsLower(rune(spec.Kind[0])):
		warn("kind", spec.Kind, "write one kind, exactly as the objects have it")
	case strings.HasPrefix(strings.TrimPrefix(first, "."), "spec.") || strings.HasPrefix(first, "metadata."):
		warn("path", spec.Path, "the keys of this path are parted by slashes, not dots")
	}
}
