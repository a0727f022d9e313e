package explain

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// Among tells h of the other objects of its build, so that a reference shows
// every rename that it follows, and not only the last.
func (h *History) Among(objects []*resource.Resource) *History {
	h.others = objects
	return h
}

// earlierRenames returns the steps between the name that a reference had and the one it got.
func (h *History) earlierRenames(old, now state) []Step {
	if now.step.Action != resource.ActionReference || !node.IsScalar(old.node) || !node.IsScalar(now.node) || now.shown != now.value {
		return nil
	}
	nameOf := func(root *yaml.Node) *yaml.Node { return node.Get(root, "metadata", "name") }
	i := slices.IndexFunc(h.others, func(r *resource.Resource) bool {
		return r.Id().Name == now.node.Value && source.Of(nameOf(r.Node())) == source.Of(now.node)
	})
	if i < 0 {
		return nil
	}
	var steps []Step
	last := ""
	for _, revision := range h.others[i].Revisions() {
		switch name := nameOf(revision.Node); {
		case name == nil || name.Value == last || name.Value == now.node.Value:
		case name.Value == old.node.Value:
			steps, last = nil, name.Value
		default:
			steps, last = append(steps, Step{Action: now.step.Action, Location: h.files.Locate(source.Of(name)), Value: secret.Shown(name)}), name.Value
		}
	}
	return steps
}
