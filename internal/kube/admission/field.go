package admission

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// A field is a place in the tree of an object, whether or not a value is there.
type field struct {
	value *yaml.Node
	// keyAt is where its key is written, or else that of the nearest field above it.
	keyAt source.Pos
}

func fieldOf(root *yaml.Node) field { return field{root, source.Of(root)} }

func (f field) get(keys ...string) field {
	for _, name := range keys {
		inner := field{keyAt: f.keyAt}
		for key, value := range node.Entries(f.value) {
			if key.Value == name {
				inner = field{value, source.Of(key).Or(f.keyAt)}
				break
			}
		}
		f = inner
	}
	return f
}

func (f field) items() []field {
	var items []field
	for _, item := range node.Items(f.value) {
		items = append(items, field{item, source.Of(item).Or(f.keyAt)})
	}
	return items
}

// place returns where to report f: at its value if that is a scalar, and otherwise at its key.
func (f field) place() source.Pos {
	if node.IsScalar(f.value) {
		return source.Of(f.value).Or(f.keyAt)
	}
	return f.keyAt
}

func (f field) isSet() bool { return !node.IsNull(f.value) }

func (f field) text() string {
	if !f.isSet() {
		return ""
	}
	return node.Text(f.value)
}

// is reports whether f holds a boolean or a number, given as in JSON.
func (f field) is(literal string) bool {
	if !node.IsScalar(f.value) {
		return false
	}
	value, err := scalar.Resolve(f.value, false)
	return err == nil && value.Kind != scalar.String && value.Text == literal
}

// isPending reports whether a variable is yet to be substituted in f.
func (f field) isPending() bool { return strings.Contains(f.text(), "${") }
