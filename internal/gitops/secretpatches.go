package gitops

import (
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// markSecretPatches marks the patches by which units write the values of Secrets. It comes
// after the last round: all that a unit reads from a marked patch would be hidden, names too.
func (r *renderer) markSecretPatches() {
	for i, object := range r.entries {
		r.entries[i] = r.withSecretPatchesMarked(object)
	}
	for _, u := range r.Units {
		if u.Objects == nil {
			continue
		}
		for slot, object := range u.Objects.All() {
			u.Objects.Set(slot, resource.Step{}, r.withSecretPatchesMarked(object))
		}
	}
}

func (r *renderer) withSecretPatchesMarked(object *resource.Resource) *resource.Resource {
	claims := func(c Controller) bool {
		_, ok := c.Claim(object)
		return ok
	}
	if !slices.ContainsFunc(r.Controllers, claims) {
		return object
	}
	return object.WithNode(markPatchesIn(object.Node()))
}

func markPatchesIn(n *yaml.Node) *yaml.Node {
	marked, _ := node.Rewrite(n, func(key, value *yaml.Node) (*yaml.Node, error) {
		if node.Text(key) == "patch" && writesSecret(value.Value, node.Get(n, "target")) {
			return secret.Mark(value), nil
		}
		return markPatchesIn(value), nil
	})
	return marked
}

// writesSecret goes by the words of a patch, since it may be a template, or hold the patch of another unit.
func writesSecret(patch string, target *yaml.Node) bool {
	words := wordPattern().FindAllString(patch, -1)
	return slices.Contains(words, "stringData") ||
		slices.Contains(words, "data") && (node.Text(target, "kind") == secret.Kind || slices.Contains(words, secret.Kind))
}

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+`) })
