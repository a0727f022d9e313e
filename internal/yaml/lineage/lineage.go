// Package lineage finds the items of a list again after an edit has moved or changed them.
package lineage

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/pairing"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Items pairs the items of two states of a list. Anything but a list has no items.
func Items(before, after *yaml.Node) pairing.Pairs[*yaml.Node] {
	p := pairing.Of(node.Items(before), node.Items(after))
	pairing.Unmoved(p)
	pairing.ByKey(p, func(item *yaml.Node) *yaml.Node { return item })
	pairing.ByKey(p, func(item *yaml.Node) string { return node.Text(item, "name") })
	pairing.ByKey(p, Fingerprint)
	pairing.ByKey(p, func(item *yaml.Node) source.Pos {
		// A scalar has the position of whatever wrote it last, which may have written others.
		if !node.IsMap(item) {
			return source.Pos{}
		}
		return source.Of(item)
	})
	p.ByPlace(func(i, j int) bool { return i == j && len(p.OldOf) == len(p.NewOf) })
	return p
}

// StepTo leads to an item by its name if it has one, and so holds for other states of its list too.
func StepTo(index int, item *yaml.Node) yamlpath.Step {
	if name := node.Get(item, "name"); node.Text(name) != "" && !secret.Is(name) {
		return yamlpath.Step{Selector: yamlpath.Selector{{Key: "name", Value: name.Value}}}
	}
	return yamlpath.Path{}.Item(index)[0]
}

// Fingerprint returns a text that is equal for values that are printed alike,
// however they are written. It is empty for a value that cannot be printed.
func Fingerprint(n *yaml.Node) string {
	text, _ := emit.JSON(nil, node.List(source.Pos{}, n))
	return string(text)
}
