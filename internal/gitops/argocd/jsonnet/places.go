package jsonnet

import (
	"strconv"

	"github.com/google/go-jsonnet/ast"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// fields says where the fields of a result were written, which go-jsonnet does not.
// It holds nowhere for those that several of the evaluated objects have.
type fields map[field]source.Pos

// field is a name, alone or with a literal value.
type field struct {
	name, literal string
	hasLiteral    bool
}

func (e *Evaluator) fieldsEvaluated() fields {
	all := fields{}
	for object := range e.meter.objects {
		for _, written := range object.Fields {
			name, isLiteral := written.Name.(*ast.LiteralString)
			at := e.placeOf(written.LocRange)
			if !isLiteral || !at.Known() || written.Hide == ast.ObjectFieldHidden {
				continue
			}
			all.add(field{name: name.Value}, at)
			if literal, ok := literalOf(written.Body); ok {
				all.add(field{name: name.Value, literal: literal, hasLiteral: true}, at)
			}
		}
	}
	return all
}

func (f fields) add(key field, at source.Pos) {
	if _, isRepeated := f[key]; isRepeated {
		at = source.Pos{}
	}
	f[key] = at
}

func literalOf(n ast.Node) (text string, ok bool) {
	switch n := n.(type) {
	case *ast.LiteralString:
		return n.Value, true
	case *ast.LiteralNumber:
		return n.OriginalString, true
	case *ast.LiteralBoolean:
		return strconv.FormatBool(n.Value), true
	}
	return "", false
}

// of returns the one place that a field of the result can come from, or nowhere.
func (f fields) of(name string, value *yaml.Node) source.Pos {
	byValue := f[field{name: name, literal: node.Text(value), hasLiteral: node.IsScalar(value)}]
	return byValue.Or(f[field{name: name}])
}

// placed gives each node of a new tree its place, or else that of what holds it. An object is where its kind is.
func (f fields) placed(n *yaml.Node, at source.Pos) *yaml.Node {
	if kind := node.Get(n, "kind"); kind != nil {
		at = f.of("kind", kind).Or(at)
	}
	for _, item := range node.Items(n) {
		f.placed(item, at)
	}
	for key, value := range node.Entries(n) {
		own := f.of(key.Value, value).Or(at)
		own.Stamp(key)
		f.placed(value, own)
	}
	return at.Stamp(n)
}
