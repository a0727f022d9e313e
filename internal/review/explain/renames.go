package explain

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// objectName is that of an object, with the place that a reference to it is given too.
type objectName struct {
	text string
	at   source.Pos
}

func nameOf(root *yaml.Node) *yaml.Node { return node.Get(root, "metadata", "name") }

// Among tells h of the other objects of its build, so that a reference shows
// every rename that it follows, and not only the last.
func (h *History) Among(objects []*resource.Resource) *History {
	h.others = make(map[objectName]*resource.Resource, len(objects))
	for _, r := range slices.Backward(objects) {
		h.others[objectName{r.Id().Name, source.Of(nameOf(r.Node()))}] = r
	}
	return h
}

// earlierRenames returns the steps between the name that a reference had and the one it got.
func (h *History) earlierRenames(old, now state) []Step {
	if now.step.Action != resource.ActionReference || !node.IsScalar(old.node) || !node.IsScalar(now.node) || now.shown != now.value {
		return nil
	}
	named := h.others[objectName{now.node.Value, source.Of(now.node)}]
	if named == nil {
		return nil
	}
	var steps []Step
	last := ""
	for _, revision := range named.Revisions() {
		switch name := nameOf(revision.Node); {
		case name == nil || name.Value == last || name.Value == now.node.Value:
		case name.Value == old.node.Value:
			steps = nil
			last = name.Value
		default:
			steps = append(steps, Step{Action: now.step.Action, Location: h.files.Locate(source.Of(name)), Value: secret.Shown(name)})
			last = name.Value
		}
	}
	return steps
}
