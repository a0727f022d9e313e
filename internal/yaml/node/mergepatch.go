package node

import "go.yaml.in/yaml/v3"

// MergePatch returns target with a JSON merge patch applied, as in RFC 7386:
// maps merge, null removes a key, and anything else takes the place of what was there.
func MergePatch(target, patch *yaml.Node) *yaml.Node {
	if !IsMap(patch) {
		return patch
	}
	if !IsMap(target) {
		target = WithContent(patch, nil)
	}
	for key, value := range Entries(patch) {
		if IsNull(value) {
			target = Without(target, key.Value)
		} else {
			target = With(target, key.Value, MergePatch(Get(target, key.Value), value))
		}
	}
	return target
}

// Pruned returns n without those entries of its maps, at any depth, for which
// drop is true. It does not look into the value of the key whole.
func Pruned(n *yaml.Node, whole string, drop func(value *yaml.Node) bool) *yaml.Node {
	if !IsMap(n) {
		return n
	}
	var content []*yaml.Node
	for key, value := range Entries(n) {
		if key.Value != whole {
			value = Pruned(value, whole, drop)
		}
		if !drop(value) {
			content = append(content, key, value)
		}
	}
	return WithContent(n, content)
}
