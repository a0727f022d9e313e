package build

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/pairing"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/lineage"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// placedLike returns a tree that a program printed, with each value that it left
// unchanged back at its position in old. Styles stay as printed, because later
// patches inherit them.
func placedLike(printed, old *yaml.Node) *yaml.Node {
	return secret.Carried(old, placed(printed, old))
}

func placed(printed, old *yaml.Node) *yaml.Node {
	if old == nil || old.Kind != printed.Kind || node.IsScalar(old) && !sameScalar(old, printed) {
		if secret.Is(old) {
			return secret.Mark(printed)
		}
		return printed
	}
	content := slices.Clone(printed.Content)
	if node.IsList(printed) {
		for j, i := range lineage.Items(old, printed).OldOf {
			if i != pairing.None {
				content[j] = placed(content[j], old.Content[i])
			}
		}
	}
	for i := 0; node.IsMap(printed) && i < len(content); i += 2 {
		if at := node.Index(old, content[i].Value); at >= 0 {
			content[i], content[i+1] = placed(content[i], old.Content[at-1]), placed(content[i+1], old.Content[at])
		}
	}
	return source.Of(old).Stamp(node.WithContent(printed, content))
}

func sameScalar(a, b *yaml.Node) bool {
	return a.Value == b.Value || lineage.Fingerprint(a) != "" && lineage.Fingerprint(a) == lineage.Fingerprint(b)
}
