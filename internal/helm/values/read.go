package values

import (
	"encoding/json"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/blockyaml"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Read returns the values in the first document of a file, which is all that Helm 3 reads.
func Read(f *source.File, rep *diag.Reporter) (Map, error) {
	// Many charts have a comment such as "# {}", which would make Settings take its slow way.
	fast := blockyaml.Reader{AnyComment: true}
	fast.Pay = func(nodes int) bool { return rep.Budget().Spend(f.Pos(0, 0), int64(nodes)*budget.PerNode) }
	if root, ok := fast.Read(f.Text, f.LineBase()); ok {
		return Of(root)
	}
	root, err := yamlread.Settings(f, rep)
	if err != nil {
		return nil, err
	}
	return Of(root)
}

// ReadAll merges the documents of a file, as Helm 4 does.
func ReadAll(f *source.File, rep *diag.Reporter) (Map, error) {
	if yamlread.Undivided(f) {
		return Read(f, rep)
	}
	roots, err := yamlread.AsKubernetes(f, rep)
	if err != nil {
		return nil, err
	}
	merged := Map{}
	for _, root := range roots {
		over, err := Of(root)
		if err != nil {
			return nil, err
		}
		merged = merged.Overlaid(over)
	}
	return merged, nil
}

// ReadInline is Read for the text of a string scalar, such as a ConfigMap's. If host is a literal block
// of hostFile, which may be nil, the values are placed in it. If it is a Secret's, so are they.
func ReadInline(host *yaml.Node, hostFile *source.File, rep *diag.Reporter) (Map, error) {
	root, err := yamlread.InlineSettings(host, hostFile, rep)
	if err != nil {
		return nil, err
	}
	if root != nil && secret.Is(host) {
		root = secret.Mark(root)
	}
	return Of(root)
}

// Of returns the values that Helm reads from the text of a tree: yes is true, every number is a float, and the last of a repeated key wins.
func Of(root *yaml.Node) (Map, error) {
	if node.IsNull(root) {
		return Map{}, nil
	}
	if !node.IsMap(root) {
		return nil, diag.Errorf(source.Of(root), "expected a map of values, found %s", node.Describe(root))
	}
	return mapOf(root)
}

func mapOf(n *yaml.Node) (Map, error) {
	m := make(Map, len(n.Content)/2)
	for key, child := range node.Entries(n) {
		name, err := keyOf(key)
		if err != nil {
			return nil, err
		}
		m[name], err = valueOf(child)
		if err != nil {
			return nil, err
		}
		m[name].KeyAt = source.Of(key)
	}
	return m, nil
}

func valueOf(n *yaml.Node) (*Value, error) {
	v := &Value{At: source.Of(n)}
	var err error
	switch n.Kind {
	case yaml.MappingNode:
		v.Data, err = mapOf(n)
	case yaml.SequenceNode:
		items := make(List, len(n.Content))
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = valueOf(n.Content[i])
		}
		v.Data = items
	default:
		v.Data, err = scalarOf(n)
	}
	return v, err
}

// Decode is Of followed by Plain, for a tree of any kind, in one step.
func Decode(n *yaml.Node) (any, error) {
	var err error
	switch {
	case n == nil:
		return nil, nil
	case n.Kind == yaml.MappingNode:
		m := make(map[string]any, len(n.Content)/2)
		for i := 0; i < len(n.Content) && err == nil; i += 2 {
			var name string
			name, err = keyOf(n.Content[i])
			if err == nil {
				m[name], err = Decode(n.Content[i+1])
			}
		}
		return m, err
	case n.Kind == yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = Decode(n.Content[i])
		}
		return items, err
	}
	return scalarOf(n)
}

// isText is a quick test that most strings pass. No boolean of YAML 1.1 alone is longer than "off".
func isText(n *yaml.Node) bool { return n.Tag == node.TagString && len(n.Value) > len("off") }

func keyOf(n *yaml.Node) (string, error) {
	if isText(n) {
		return n.Value, nil
	}
	return scalar.Key11(n)
}

func scalarOf(n *yaml.Node) (any, error) {
	if isText(n) {
		return n.Value, nil
	}
	value, err := scalar.YAML11(n)
	switch {
	case err != nil || value.Kind == scalar.Null:
		return nil, err
	case value.Kind == scalar.Bool:
		return value.Text == "true", nil
	case value.Kind == scalar.Number:
		return strconv.ParseFloat(value.Text, 64)
	case n.Tag == node.TagBinary:
		return string([]rune(value.Text)), nil // JSON, through which Helm reads, has only UTF-8.
	}
	return value.Text, nil
}

// OfJSON returns the values in a tree that another program passes on as some JSON. They get their places, and their marks, from the tree.
func OfJSON(text []byte, written *yaml.Node) (Map, error) {
	var plain any
	if err := json.Unmarshal(text, &plain); err != nil {
		return nil, diag.At(source.Of(written), err)
	}
	m, isMap := placedAs(plain, written, source.Pos{}).Data.(Map)
	if !isMap && plain != nil {
		return nil, diag.Errorf(source.Of(written), "expected a map of values, found %s", node.Describe(written))
	}
	return Map{}.Overlaid(m), nil
}

// placedAs gives what has no like in the tree, as under a key that is spelt otherwise there, the place around it.
func placedAs(plain any, written *yaml.Node, around source.Pos) *Value {
	v := &Value{Data: plain, At: source.Of(written).Or(around)}
	switch data := plain.(type) {
	case map[string]any:
		entries := map[string][2]*yaml.Node{}
		for key, child := range node.Entries(written) {
			entries[key.Value] = [2]*yaml.Node{key, child}
		}
		m := make(Map, len(data))
		for name, inner := range data {
			key, child := entries[name][0], entries[name][1]
			around := v.At
			if child == nil && written != nil && secret.Within(written) {
				around = around.Secret()
			}
			m[name] = placedAs(inner, child, around)
			m[name].KeyAt = source.Of(key).Or(around)
		}
		v.Data = m
	case []any:
		items := node.Items(written)
		list := make(List, len(data))
		for i, inner := range data {
			var item *yaml.Node
			if i < len(items) {
				item = items[i]
			}
			list[i] = placedAs(inner, item, v.At)
		}
		v.Data = list
	}
	return v
}
