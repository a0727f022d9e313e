// Package jsonpatch applies RFC 6902 patches to trees as kustomize does.
//
// kustomize turns the object into JSON, runs evanphx/json-patch v4 on it and reads
// the result back. The same three steps run here on shared nodes, and tests hold
// the result to the libraries, down to tags and styles. The library is more lenient
// than the RFC: replace adds a missing key, copy takes a missing key for null,
// negative indexes count from the end, and what precedes the first slash of a path
// is ignored. In one thing this package is more lenient still: test compares the
// content of strings, where the library wants a patch in JSON to escape them as Go
// does, with \u003c for <.
//
// Between the steps a tree is in JSON form. Its keys are distinct strings, in order.
// Its scalars are tagged as a string, a boolean, null or, whatever the number, an
// integer, and all but strings have their JSON text.
package jsonpatch

import (
	"math"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
)

// Apply returns the map root as the patch leaves it. Even an empty patch takes it to
// JSON and back, as kyaml's RNode.MarshalJSON and UnmarshalJSON do: keys are sorted,
// styles and tags are those that yaml v3 picks, and numbers are spelled as float64.
// Nodes keep their positions, and those that do not change are shared.
func (p Patch) Apply(root *yaml.Node, rep *diag.Reporter) (*yaml.Node, error) {
	trip := newRoundTrip(rep)
	root, _, err := trip.toJSON(root, scalar.Place{})
	if err != nil {
		return nil, err
	}
	doc := document{root: root, unfinished: trip.unfinished, rep: rep}
	var last source.Pos
	for _, op := range p {
		last = source.Of(op.fields)
		if err := doc.run(op); err != nil {
			return nil, diag.At(last, err)
		}
	}
	doc.finish()
	if !node.IsMap(doc.root) {
		return nil, diag.Errorf(source.Of(doc.root), "expected a map as the whole object, found %s", node.Describe(doc.root))
	}
	if doc.moved && growth.Compare(nil, doc.root, math.MaxInt64).TooDeep {
		return nil, diag.At(last, growth.TooDeep())
	}
	return trip.fromJSON(doc.root, scalar.Place{}, 0)
}
