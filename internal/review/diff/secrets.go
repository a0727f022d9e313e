package diff

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
)

// data returns one object of a pair as it is printed. It hides Secrets, and what
// either object took from one.
func (c *comparison) data(o *object, p pair) apiobject.Map {
	data := c.dataOf(o)
	if c.ShowSecrets {
		return data
	}
	var roots []*yaml.Node
	for _, each := range []*object{p.before, p.after} {
		if each != nil {
			roots = append(roots, each.Node())
		}
	}
	return fielddiff.MaskOf(roots...).Conceal(data)
}

// names returns the id of an object, and its name before any prefix, suffix or
// hash. It hides those that were made from a Secret's value.
func (c *comparison) names(o *object) (ref objectid.Ref, written string) {
	original, _ := o.OriginalId()
	if c.ShowSecrets {
		return o.Id().Ref(), original.Name
	}
	for _, revision := range o.OutlinedRevisions() {
		if name := node.Get(revision.Node, "metadata", "name"); secret.Is(name) && name.Value == original.Name {
			original.Name = fielddiff.Placeholder
		}
	}
	return secret.ShownRef(o.Id().Ref(), o.Outline()), original.Name
}
