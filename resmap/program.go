package resmap

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/pairing"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/lineage"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// admitted returns what a program's transformer hands in for old, which may be nil, and
// its step, as the build keeps them. A program's nodes may be written again
// later, and their positions point into files of its own, if anywhere.
func (m *ResMap) admitted(old *resource.Resource, step resource.Step, r *resource.Resource) (resource.Step, *resource.Resource) {
	if !m.Program.Known() {
		return step, r
	}
	if r != nil {
		var was *yaml.Node
		if old != nil {
			was = old.Node()
		}
		r = r.WithNode(secret.Carried(was, rebased(r.Node(), was, m.Program)))
	}
	return resource.Step{Action: step.Action, At: m.Program}, r
}

// rebased returns the value of n, made of the nodes of old where they say the
// same, and elsewhere of copies at a position.
func rebased(n, old *yaml.Node, at source.Pos) *yaml.Node {
	switch {
	case n == old || n == nil:
		return n
	case node.IsScalar(n) && source.Of(n).Public() == at:
		return n // One of the plain transformers made it, and may have linked it.
	case node.IsScalar(n) && node.IsScalar(old) && sameScalar(n, old):
		return old
	case old == nil || n.Kind != old.Kind || node.IsScalar(n):
		old = at.AsSecretAs(source.Of(old)).AsSecretAs(source.Of(n)).Stamp(&yaml.Node{Kind: n.Kind})
	}
	var content []*yaml.Node
	if node.IsMap(n) {
		content = rebasedEntries(n, old, at)
	} else {
		content = rebasedItems(n, old, at)
	}
	return source.Of(old).Stamp(node.WithContent(n, content))
}

func rebasedEntries(m, old *yaml.Node, at source.Pos) (content []*yaml.Node) {
	entries := map[string][2]*yaml.Node{}
	for key, value := range node.Entries(old) {
		entries[key.Value] = [2]*yaml.Node{key, value}
	}
	for key, value := range node.Entries(m) {
		was := entries[key.Value]
		content = append(content, rebased(key, was[0], at), rebased(value, was[1], at))
	}
	return content
}

func rebasedItems(list, old *yaml.Node, at source.Pos) (content []*yaml.Node) {
	for j, i := range lineage.Items(old, list).OldOf {
		var was *yaml.Node
		if i != pairing.None {
			was = old.Content[i]
		}
		content = append(content, rebased(list.Content[j], was, at))
	}
	return content
}

func sameScalar(a, b *yaml.Node) bool {
	first, err := scalar.Resolve(a, false)
	second, otherErr := scalar.Resolve(b, false)
	return err == nil && otherErr == nil && first.Kind == second.Kind && first.Text == second.Text
}
