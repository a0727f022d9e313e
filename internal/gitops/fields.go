package gitops

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// Fields is what the CRD of a kind of unit declares.
type Fields struct {
	// Of is the kind, with its article.
	Of string
	// Under lists the fields of the map, or of the items, at a path such as spec.source. It gives "" for one that is not checked.
	Under func(path string) string
}

// Pruned returns a spec without the fields that are not declared, and warns of each.
func (f Fields) Pruned(spec *yaml.Node, rep *diag.Reporter) *yaml.Node {
	return f.pruned(spec, "spec", rep)
}

func (f Fields) pruned(n *yaml.Node, path string, rep *diag.Reporter) *yaml.Node {
	known := strings.Fields(f.Under(path))
	if len(known) == 0 || node.IsEmpty(n) || node.IsScalar(n) {
		return n
	}
	var content []*yaml.Node
	for _, item := range node.Items(n) {
		content = append(content, f.pruned(item, path, rep))
	}
	for key, value := range node.Entries(n) {
		if slices.Contains(known, key.Value) {
			content = append(content, key, f.pruned(value, path+"."+key.Value, rep))
		} else {
			rep.Warn(diag.IgnoredSetting, source.Of(key), "%s has no field %s under %s", f.Of, secret.Shown(key), path).
				Hint(diag.DidYouMean(key.Value, known))
		}
	}
	return node.WithContent(n, content)
}
