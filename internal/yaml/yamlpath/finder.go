package yamlpath

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// Finder is for following many paths through the same trees. It indexes their long
// maps and lists, which would otherwise be read from the start each time.
// The zero Finder is ready, and a nil one indexes nothing.
type Finder struct {
	places map[column]map[string][]int
}

// column is the keys of a map, or what the items of a list have under one key.
type column struct {
	of  *yaml.Node
	key string
}

// short is the number of children up to which reading them is as quick as an index.
const short = 32

// Follow is Path.Get.
func (f *Finder) Follow(n *yaml.Node, p Path) *yaml.Node {
	for _, step := range p {
		i := f.Index(n, step)
		if i < 0 {
			return nil
		}
		n = n.Content[i]
	}
	return n
}

// Index is Step.Index.
func (f *Finder) Index(n *yaml.Node, s Step) int {
	index, isNumber := number(s.Key)
	switch {
	case !node.IsList(n) && len(s.Selector) == 0:
		return f.keyIndex(n, s.Key)
	case isNumber && index < len(node.Items(n)):
		return index
	case s.Key == last:
		return len(node.Items(n)) - 1
	case s.Key == "" && len(s.Selector) > 0:
		// Paths name a port by its protocol too, which most manifests leave to the default.
		return f.Item(n, s.Selector, Field{"protocol", "TCP"})
	}
	return -1
}

// Get is node.Get for one key.
func (f *Finder) Get(m *yaml.Node, key string) *yaml.Node {
	if i := f.keyIndex(m, key); i >= 0 {
		return m.Content[i]
	}
	return nil
}

func (f *Finder) keyIndex(m *yaml.Node, key string) int {
	if f == nil || !node.IsMap(m) || len(m.Content) <= short {
		return node.Index(m, key)
	}
	if places := f.placesIn(column{of: m})[key]; len(places) > 0 {
		return places[0]
	}
	return -1
}

// Item is Selector.Index.
func (f *Finder) Item(list *yaml.Node, s Selector, defaults ...Field) int {
	// An item need not have a field that is a default.
	required := slices.IndexFunc(s, func(field Field) bool { return !slices.Contains(defaults, field) })
	if f == nil || required < 0 || len(node.Items(list)) <= short {
		return s.Index(list, defaults...)
	}
	for _, i := range f.placesIn(column{list, s[required].Key})[s[required].Value] {
		if s.fits(list.Content[i], defaults) {
			return i
		}
	}
	return -1
}

// placesIn returns, for each text in a column, the places in Content that it leads to.
func (f *Finder) placesIn(c column) map[string][]int {
	if places, ok := f.places[c]; ok {
		return places
	}
	places := map[string][]int{}
	for i, child := range c.of.Content {
		switch {
		case node.IsMap(c.of) && i%2 == 0:
			continue
		case node.IsMap(c.of):
			child = c.of.Content[i-1]
		case c.key != "":
			child = node.Get(child, c.key)
		}
		places[node.Raw(child)] = append(places[node.Raw(child)], i)
	}
	if f.places == nil {
		f.places = map[column]map[string][]int{}
	}
	f.places[c] = places
	return places
}
