package merge

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// shortList is the length up to which a scan beats building an index.
const shortList = 8

// A keyFinder finds the keys of a map in constant time, on average.
type keyFinder struct {
	n      *yaml.Node
	scans  int
	places map[string]int
}

// find returns the place of the first such key in Content, or -1.
func (f *keyFinder) find(key string) int {
	if !node.IsMap(f.n) {
		return -1
	}
	f.scans++
	if f.scans <= shortList || len(f.n.Content) <= 8*shortList {
		return max(node.Index(f.n, key)-1, -1)
	}
	if f.places == nil {
		f.places = make(map[string]int, len(f.n.Content)/2)
		for i := len(f.n.Content) - 2; i >= 0; i -= 2 {
			f.places[f.n.Content[i].Value] = i
		}
	}
	if i, found := f.places[key]; found {
		return i
	}
	return -1
}

// value returns the value of the first such key, or nil.
func (f *keyFinder) value(key string) *yaml.Node {
	if i := f.find(key); i >= 0 {
		return f.n.Content[i+1]
	}
	return nil
}
