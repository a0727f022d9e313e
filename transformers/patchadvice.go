package transformers

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// adviseOnOperations warns of slips in a JSON patch that kustomize lets pass.
func adviseOnOperations(operations *yaml.Node, rep *diag.Reporter) {
	known := []string{"op", "path", "value", "from"}
	for _, operation := range node.Items(operations) {
		if path := node.Get(operation, "path"); strings.IndexByte(node.Text(path), '/') > 0 {
			rep.Warn(diag.IgnoredSetting, source.Of(path), "what comes before the first slash of %s is passed over", path.Value).
				Hint("begin the path with a slash")
		}
		if op := node.Text(operation, "op"); op != "add" && op != "replace" || !node.IsNull(node.Get(operation, "value")) {
			continue
		}
		for key := range node.Entries(operation) {
			if !slices.Contains(known, key.Value) {
				rep.Warn(diag.UnknownKey, source.Of(key), "%s, so the operation writes null", key.Value).
					Hint("indent it beneath value").Hint(diag.DidYouMean(key.Value, known))
			}
		}
	}
}

// withStringsKept asks about each value that a JSON patch, being YAML 1.1, reads
// as other text than it has, such as "on" or 1.10, for a field of root that takes strings.
func withStringsKept(operations, root *yaml.Node, rep *diag.Reporter) *yaml.Node {
	if !node.IsList(operations) {
		return operations
	}
	var walk func(n *yaml.Node, path []string) *yaml.Node
	walk = func(n *yaml.Node, path []string) *yaml.Node {
		if !node.IsScalar(n) {
			return mapChildren(n, func(key string, child *yaml.Node) *yaml.Node { return walk(child, append(path, key)) })
		}
		value, err := scalar.YAML11(n)
		isRetyped := err == nil && value.Kind != scalar.String && value.Kind != scalar.Null && value.Text != n.Value
		if !isRetyped || wantedAt(root, path) != schema.String {
			return n
		}
		if rep.Keep(diag.ChangedType, source.Of(n),
			"%s takes a string, and a JSON patch reads this as a number or boolean", strings.Join(path, "/")) {
			return n
		}
		quoted := node.String(source.Of(n), n.Value)
		quoted.Style = yaml.DoubleQuotedStyle
		return quoted
	}
	return mapChildren(operations, func(_ string, operation *yaml.Node) *yaml.Node {
		i := node.Index(operation, "value")
		if i < 0 {
			return operation
		}
		return node.WithChild(operation, i, walk(operation.Content[i], strings.Split(node.Text(operation, "path"), "/")[1:]))
	})
}

// mapChildren edits the values of a map, or the items of a list, whose key is "-".
func mapChildren(n *yaml.Node, edit func(key string, child *yaml.Node) *yaml.Node) *yaml.Node {
	edited, _ := node.Rewrite(n, func(key, child *yaml.Node) (*yaml.Node, error) { // No edit fails.
		if key == nil {
			return edit("-", child), nil
		}
		return edit(key.Value, child), nil
	})
	return edited
}
