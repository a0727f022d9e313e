package jsonpatch

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
)

// The library tells three nulls apart, by how they got into the object. In JSON
// form they differ in their text.
const (
	// plainNull came with the object, or inside a value.
	plainNull = "null"
	// givenNull was the whole value of an operation. It does not equal a plainNull
	// inside a map.
	givenNull = "given"
	// copiedNull is a copy of a givenNull. It passes for an empty map that cannot be written.
	copiedNull = "copied"
)

func isCopiedNull(n *yaml.Node) bool { return n.Tag == node.TagNull && n.Value == copiedNull }

func isPlainNull(n *yaml.Node) bool { return n == nil || n.Tag == node.TagNull && n.Value == plainNull }

// check is the test operation. Either value may be missing.
func check(found, want *yaml.Node) error {
	switch {
	case isPlainNull(found) && node.IsNull(want):
		return nil
	case found == nil:
		return errors.New("the key is missing")
	case want == nil:
		return errors.New("the operation has no value")
	case node.IsNull(want) && node.IsNull(found) && !isCopiedNull(found):
		return nil
	}
	return compare(found, want)
}

// compare says how found differs from want. Numbers are equal if they are spelled alike.
func compare(found, want *yaml.Node) error {
	if isCopiedNull(found) && node.IsMap(want) && len(want.Content) == 0 {
		return nil
	}
	switch {
	case found.Tag != want.Tag:
		return fmt.Errorf("expected %s, found %s", node.Describe(want), node.Describe(found))
	case found.Value != want.Value || len(found.Content) != len(want.Content):
		return errDiffers
	case node.IsMap(found):
		index := indexOf(want)
		for key, value := range node.Entries(found) {
			i, ok := index[key.Value]
			if !ok {
				return errDiffers
			}
			if err := compare(value, want.Content[i]); err != nil {
				return fmt.Errorf("under %q: %w", key.Value, err)
			}
		}
	case node.IsList(found):
		for i, item := range found.Content {
			if isPlainNull(item) {
				return errors.New("kustomize cannot compare lists that hold null")
			}
			if err := compare(item, want.Content[i]); err != nil {
				return fmt.Errorf("item %d: %w", i, err)
			}
		}
	}
	return nil
}

var errDiffers = errors.New("the object has another value there")
