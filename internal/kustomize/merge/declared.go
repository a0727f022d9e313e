package merge

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// WarnReplacedLists warns where Apply, under the schema s, loses items of a list
// that the target's CustomResourceDefinition gives keys to merge by.
func WarnReplacedLists(target, patch *yaml.Node, definition crd.Definition, s *schema.Schema, rep *diag.Reporter) {
	var walk func(p pair, used schema.Type, declared schema.Declared, at path)
	walk = func(p pair, used schema.Type, declared schema.Declared, at path) {
		if keys := declared.Keys(); node.IsList(p.patch) && keys != nil && !commented(used, p.target, p.patch).Merges() {
			if lost := firstLeftOut(p, keys); lost != nil {
				rep.Warn(diag.DroppedItem, source.Of(p.patch),
					"%s is replaced and loses [%s], although its CRD gives it keys", at, identify(lost, keys, secret.Shown)).
					Also(source.Of(lost), "that item is here").Hint("repeat the whole list, use a JSON patch, or build with --corrected")
			}
		}
		inTarget := keyFinder{n: p.target}
		for key, value := range node.Entries(p.patch) {
			if old := inTarget.value(key.Value); old != nil && len(value.Content) > 0 && directiveOf(value).verb == "" {
				walk(pair{target: old, patch: value}, used.Field(key.Value), declared.Field(key.Value), append(at, step{field: key.Value}))
			}
		}
	}
	walk(pair{target: target, patch: patch}, s.Root().Object(target, patch), schema.DeclaredBy(definition, target), nil)
}

// MeetsList reports whether a list of the patch has one of the target in its place. Only
// then is there anything for WarnReplacedLists to find, and a reason to read the CRD.
func MeetsList(target, patch *yaml.Node) bool {
	inTarget := keyFinder{n: target}
	for key, value := range node.Entries(patch) {
		if old := inTarget.value(key.Value); old != nil && MeetsList(old, value) {
			return true
		}
	}
	return node.IsList(patch) && len(target.Content) > 0
}

// firstLeftOut returns the first item of the target that the patch does not name,
// unless a directive in the patch says what is meant.
func firstLeftOut(p pair, keys []string) *yaml.Node {
	if slices.ContainsFunc(p.patch.Content, func(item *yaml.Node) bool { return directiveOf(item).verb != "" }) {
		return nil
	}
	named := map[string]bool{}
	for _, item := range p.patch.Content {
		named[identify(item, keys, node.Raw).String()] = true
	}
	for _, item := range node.Items(p.target) {
		if !named[identify(item, keys, node.Raw).String()] {
			return item
		}
	}
	return nil
}
