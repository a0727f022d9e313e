package apiobject

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Path leads from the root of an object to a value.
type Path []step

// step is a key of a map, or an item of a list with an optional label.
type step struct {
	text   string
	index  int
	isItem bool
}

// PathOf returns the path that follows keys from the root.
func PathOf(keys ...string) Path { return Path(nil).Key(keys...) }

// Key returns the path that goes on from p through the keys of maps.
func (p Path) Key(keys ...string) Path {
	longer := append(make(Path, 0, len(p)+len(keys)), p...)
	for _, key := range keys {
		longer = append(longer, step{text: key})
	}
	return longer
}

// Item returns the path to an item of the list at p. A label such as name=app
// is shown in place of the index.
func (p Path) Item(index int, label string) Path {
	return append(slices.Clip(p), step{text: label, index: index, isItem: true})
}

// String writes p as kustomize's replacements do: spec.containers.[name=app].image.
func (p Path) String() string {
	parts := make([]string, len(p))
	for i, s := range p {
		switch {
		case s.isItem && s.text == "":
			parts[i] = strconv.Itoa(s.index)
		case s.isItem || s.text == "" || strings.Contains(s.text, "."):
			parts[i] = "[" + s.text + "]"
		default:
			parts[i] = s.text
		}
	}
	return strings.Join(parts, ".")
}

// At returns where the value at p was written. For a map or list that is its
// key, and for a missing value the nearest one on the way.
func (o Object) At(p Path) source.Pos {
	key, value := o.follow(p)
	if node.IsScalar(value) {
		return source.Of(value).Or(key)
	}
	return key
}

// KeyAt returns where the last key of p was written.
func (o Object) KeyAt(p Path) source.Pos {
	key, _ := o.follow(p)
	return key
}

func (o Object) follow(p Path) (key source.Pos, value *yaml.Node) {
	key, value = source.Of(o.Node), o.Node
	for _, s := range p {
		switch i := node.Index(value, s.text); {
		case s.isItem && s.index < len(node.Items(value)):
			value = value.Content[s.index]
			key = source.Of(value).Or(key)
		case !s.isItem && i >= 0:
			key, value = source.Of(value.Content[i-1]).Or(key), value.Content[i]
		default:
			return key, nil
		}
	}
	return key, value
}
