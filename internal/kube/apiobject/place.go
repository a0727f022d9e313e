package apiobject

import (
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// At returns where the value at p was written. For a map or list that is its
// key, and for a missing value the nearest one on the way.
func (o Object) At(p yamlpath.Path) source.Pos {
	key, value := o.follow(p)
	if node.IsScalar(value) {
		return source.Of(value).Or(key)
	}
	return key
}

// KeyAt returns where the last key of p was written.
func (o Object) KeyAt(p yamlpath.Path) source.Pos {
	key, _ := o.follow(p)
	return key
}

func (o Object) follow(p yamlpath.Path) (key source.Pos, value *yaml.Node) {
	key, value = source.Of(o.Node), o.Node
	for _, step := range p {
		i := o.Finder.Index(value, step)
		if i < 0 {
			return key, nil
		}
		if node.IsMap(value) {
			key = source.Of(value.Content[i-1]).Or(key)
		} else {
			key = source.Of(value.Content[i]).Or(key)
		}
		value = value.Content[i]
	}
	return key, value
}
