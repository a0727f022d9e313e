package helm

import (
	"context"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// A VolatileField depends on chance or on the clock, so that Helm prints another each time.
type VolatileField struct {
	// Object is the Root of one of the Objects, and Path leads from there to the field.
	Object *yaml.Node
	Path   yamlpath.Path
	// Node is the value, or the key if that is what changes. Its place finds the field again after edits.
	Node *yaml.Node
	// MayBeKept means that its template calls lookup. A controller that can look may find the last value, and keep it.
	MayBeKept bool
}

// Volatile returns the fields that depend on chance or on the clock, in the order of the Objects.
// The order of keys and values, where a template does not sort them, counts as chance.
// It costs nothing for a release that has used neither, and otherwise one more run, or two if the release is not Repeatable.
func (r *Rendering) Volatile(ctx context.Context) ([]VolatileField, error) {
	if !r.chance.wasUsed {
		return nil, nil
	}
	others := []*chance{steadyChance(true)}
	if !r.release.Repeatable { // One of the two differs from whatever was drawn.
		others = append(others, steadyChance(false))
	}
	differs := nodeSet{}
	for _, other := range others {
		probed, err := r.probe(ctx, change{chance: other})
		if err != nil {
			return nil, err
		}
		for _, o := range r.outputs {
			found, _ := r.compare(o, probed)
			for n := range found {
				differs[n] = true
			}
		}
	}
	var fields []VolatileField
	for _, d := range r.inOrder() {
		for _, root := range d.roots {
			eachField(root, nil, func(keys []string, n *yaml.Node) {
				if differs[n] {
					fields = append(fields, VolatileField{root, yamlpath.Of(keys...), n, d.output.looksUp})
				}
			})
		}
	}
	return fields, nil
}

// eachField visits n and every key and value below it. A key has the path of its value. The path is valid only during the call.
func eachField(n *yaml.Node, keys []string, visit func(keys []string, n *yaml.Node)) {
	visit(keys, n)
	for i, item := range node.Items(n) {
		eachField(item, append(keys, strconv.Itoa(i)), visit)
	}
	for key, value := range node.Entries(n) {
		below := append(keys, secret.Shown(key)) //nolint:gocritic // Each entry may write over the last one's path.
		visit(below, key)
		eachField(value, below, visit)
	}
}
