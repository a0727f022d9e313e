package transformers

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldpath"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// readField returns the field of an object that a replacement or a var copies. A
// ResMap has marked the values of its Secrets, but not of those inside other objects.
func readField(r *resource.Resource, path fieldpath.Path, finder *fieldpath.Finder) (*yaml.Node, error) {
	root := treeFor(r, path)
	for depth := 1; depth < len(path); depth++ {
		inner, _ := path[:depth].Find(root, finder)
		if i := finder.Index(inner, "kind"); i >= 0 && inner.Content[i].Value == secret.Kind {
			return path[depth:].Get(secret.MarkValues(inner))
		}
	}
	return path.Find(root, finder)
}
