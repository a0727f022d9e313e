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
	known := f.Under(path)
	if known == "" || node.IsEmpty(n) || node.IsScalar(n) {
		return n
	}
	content := make([]*yaml.Node, 0, len(n.Content))
	for _, item := range node.Items(n) {
		content = append(content, f.pruned(item, path, rep))
	}
	for key, value := range node.Entries(n) {
		switch {
		case !hasWord(known, key.Value):
			rep.Warn(diag.IgnoredSetting, source.Of(key), "%s has no field %s under %s", f.Of, secret.Shown(key), path).
				Hint(diag.DidYouMean(key.Value, strings.Fields(known)))
		case node.IsScalar(value):
			content = append(content, key, value)
		default:
			content = append(content, key, f.pruned(value, path+"."+key.Value, rep))
		}
	}
	if slices.Equal(content, n.Content) {
		return n
	}
	return node.WithContent(n, content)
}

func hasWord(words, wanted string) bool {
	for word := range strings.FieldsSeq(words) {
		if word == wanted {
			return true
		}
	}
	return false
}
