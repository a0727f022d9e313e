package fieldpath

import (
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// Pinned returns p with the index of each item that Get passes in n. It finds
// the same field after an edit has changed what a selector went by.
func (p Path) Pinned(n *yaml.Node, finder *Finder) Path {
	var pinned Path
	for _, segment := range p.cleaned() {
		i, _ := childIndex(n, segment, finder) // With an error there is no index either.
		if i < 0 {
			return p
		}
		if node.IsList(n) {
			segment = strconv.Itoa(i)
		}
		pinned = append(pinned, segment)
		n = n.Content[i]
	}
	return pinned
}
