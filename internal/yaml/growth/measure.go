package growth

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/yamlread"
)

// MaxSize is in bytes: the text and indentation of each key and value, and nodeSize more for each.
const MaxSize = 16 << 20

const nodeSize = 32

// Measure adds to size that of n, which is at a depth. It stops at the limits,
// which so bound its own cost.
func Measure(n *yaml.Node, depth, size int) (int, error) {
	size += nodeSize + 2*depth + len(n.Value)
	switch {
	case size > MaxSize:
		return 0, TooLarge()
	case depth > yamlread.MaxDepth:
		return 0, TooDeep()
	}
	for _, child := range n.Content {
		var err error
		if size, err = Measure(child, depth+1, size); err != nil {
			return 0, err
		}
	}
	return size, nil
}

// TooLarge is the error for passing MaxSize.
func TooLarge() error {
	return fmt.Errorf("copies pass the limit of %d MiB for one object", MaxSize>>20)
}
