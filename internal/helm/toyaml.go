package helm

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

func toYAML(e *gotemplate.Execution) func(any) (string, error) {
	w := new(yamlWriter)
	return func(value any) (string, error) {
		text, err := w.write(value, e.Pay)
		if !errors.Is(err, errUnusual) {
			return text, err
		}
		e.Afford(gotemplate.Encoding, value)
		data, err := sigsyaml.Marshal(value)
		if err != nil {
			return "", err
		}
		return strings.TrimSuffix(string(data), "\n"), e.Pay(gotemplate.Estimate{Memory: float64(len(data))})
	}
}

// A yamlWriter gives the text of sigs.k8s.io/yaml through kply's printer, which follows the same steps. It uses its memory again and again.
type yamlWriter struct {
	nodes []yaml.Node
	links []*yaml.Node
	text  []byte

	// count and length are the nodes and the bytes of text of the current value.
	count, length int
}

// errUnusual leaves a value to the library.
var errUnusual = errors.New("the value has a type that only the library prints")

// maxQuickNodes and maxQuickText bound what is built before it is paid for. The library's Cost judges what is larger.
const (
	maxQuickNodes = 200_000
	maxQuickText  = 16 << 20
	maxQuickDepth = 100
)

func (w *yamlWriter) write(value any, pay func(gotemplate.Estimate) error) (string, error) {
	w.nodes = w.nodes[:0]
	w.links = w.links[:0]
	w.count, w.length = 0, 0
	root := w.node(value, 0)
	if err := pay(gotemplate.Estimate{Work: float64(300*w.count + 10*w.length)}); err != nil {
		return "", err
	}
	if root == nil {
		return "", errUnusual
	}
	var err error
	w.text, err = emit.Append(w.text[:0], root, new(diag.Reporter).Spending(budget.New(budget.Aside)))
	if err != nil {
		return "", errUnusual
	}
	if err := pay(gotemplate.Estimate{Memory: float64(len(w.text))}); err != nil {
		return "", err
	}
	return strings.TrimSuffix(string(w.text), "\n"), nil
}

// node returns nil for a value that is unusual, or too large.
func (w *yamlWriter) node(value any, depth int) *yaml.Node {
	if w.count > maxQuickNodes || w.length > maxQuickText || depth > maxQuickDepth {
		return nil
	}
	switch value := value.(type) {
	case nil:
		return w.scalar(node.TagNull, "null")
	case string:
		return w.scalar(node.TagString, value)
	case bool:
		return w.scalar(node.TagBool, strconv.FormatBool(value))
	case int:
		return w.scalar(node.TagInt, strconv.Itoa(value))
	case int64:
		return w.scalar(node.TagInt, strconv.FormatInt(value, 10))
	case float64:
		return w.number(value)
	case map[string]any:
		return mapNode(w, value, depth)
	case Values:
		return mapNode(w, value, depth)
	case map[string]string:
		return mapNode(w, value, depth)
	case []any:
		return listNode(w, value, depth)
	case []string:
		return listNode(w, value, depth)
	}
	return nil
}

func (w *yamlWriter) number(value float64) *yaml.Node {
	const exact = 1 << 53
	if value == math.Trunc(value) && math.Abs(value) < exact {
		return w.scalar(node.TagInt, strconv.FormatInt(int64(value), 10))
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil
	}
	return w.scalar(scalar.PlainTag(string(text)), string(text))
}

func mapNode[V any](w *yamlWriter, m map[string]V, depth int) *yaml.Node {
	if m == nil {
		return w.node(nil, depth)
	}
	n := w.collection(yaml.MappingNode, 2*len(m))
	for key, value := range m {
		child := w.node(value, depth+1)
		if child == nil {
			return nil
		}
		n.Content = append(n.Content, w.scalar(node.TagString, key), child)
	}
	return n
}

func listNode[V any](w *yamlWriter, items []V, depth int) *yaml.Node {
	if items == nil {
		return w.node(nil, depth)
	}
	n := w.collection(yaml.SequenceNode, len(items))
	for _, item := range items {
		child := w.node(item, depth+1)
		if child == nil {
			return nil
		}
		n.Content = append(n.Content, child)
	}
	return n
}

func (w *yamlWriter) scalar(tag, text string) *yaml.Node {
	w.length += len(text)
	n := w.newNode(yaml.ScalarNode)
	n.Tag, n.Value = tag, text
	if tag == node.TagString { // As in JSON, so that nothing in it can mean more than text.
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func (w *yamlWriter) collection(kind yaml.Kind, children int) *yaml.Node {
	if cap(w.links)-len(w.links) < children {
		w.links = make([]*yaml.Node, 0, 2*cap(w.links)+children)
	}
	start := len(w.links)
	w.links = w.links[:start+children]
	n := w.newNode(kind)
	n.Content = w.links[start:start:len(w.links)]
	return n
}

// newNode takes one from the current block. A full block stays where it is, for the nodes that point into it.
func (w *yamlWriter) newNode(kind yaml.Kind) *yaml.Node {
	if len(w.nodes) == cap(w.nodes) {
		w.nodes = make([]yaml.Node, 0, 2*cap(w.nodes)+32)
	}
	w.count++
	w.nodes = append(w.nodes, yaml.Node{Kind: kind})
	return &w.nodes[len(w.nodes)-1]
}
