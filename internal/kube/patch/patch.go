// Package patch applies kubectl's three types of patch, with the engines that
// kubectl and the API server run. Their errors quote values, so none is passed on
// as it is.
package patch

import (
	"fmt"
	"strings"

	jsonpatch "github.com/evanphx/json-patch"
	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Type is a language of patches.
type Type string

// The types, named as kubectl's --type names them.
const (
	Strategic Type = "strategic"
	Merge     Type = "merge"
	JSON      Type = "json"
)

// ParseType reads the name of a type, in any letter case.
func ParseType(name string) (Type, error) {
	switch t := Type(strings.ToLower(name)); t {
	case Strategic, Merge, JSON:
		return t, nil
	}
	return "", fmt.Errorf("--type must be one of [json merge strategic], not %q", name)
}

// Patch is a change to an object.
type Patch struct {
	Type  Type
	Value any
	// Node is the tree that Value was read from, which errors point into.
	Node *yaml.Node
}

// Parse reads a patch in JSON or YAML.
func Parse(t Type, f *source.File, rep *diag.Reporter) (Patch, error) {
	documents, err := apiobject.Documents(f, rep)
	if err != nil {
		return Patch{}, err
	}
	if len(documents) == 0 {
		if t == Merge {
			return Patch{}, diag.Errorf(f.Pos(0, 0), "the patch is empty")
		}
		return Patch{Type: t}, nil
	}
	if len(documents) > 1 {
		rep.Warn(diag.ExtraDocument, source.Of(documents[1]), "a patch is one document")
	}
	p := Patch{Type: t, Node: documents[0]}
	p.Value, err = apiobject.Written(p.Node)
	if err != nil {
		return Patch{}, err
	}
	at := source.Of(p.Node)
	found := apiobject.DescribeValue(p.Value)
	switch {
	case p.Value == nil && t != Merge:
	case t == JSON && node.IsMap(p.Node):
		err = diag.Errorf(at, "expected a list of operations, found a map").Hint("a map is a patch of --type strategic or merge")
	case t == JSON && !node.IsList(p.Node):
		err = diag.Errorf(at, "expected a list of operations, found %s", found)
	case t != JSON && node.IsList(p.Node):
		err = diag.Errorf(at, "expected a map, found a list").Hint("a list of operations is a patch of --type json")
	case t != JSON && !node.IsMap(p.Node):
		err = diag.Errorf(at, "expected a map, found %s", found)
	}
	return p, err
}

// Apply returns the patched data of an object, which it leaves as it was. Only a
// strategic patch looks at kind.
func (p Patch) Apply(object apiobject.Object, kind *apischema.Kind) (apiobject.Map, error) {
	var patched any
	var err error
	switch p.Type {
	case Strategic:
		patched, err = p.applyStrategic(object, kind)
	case Merge:
		patched, err = p.applyMerge(object)
	case JSON:
		patched, err = p.applyOperations(object)
	}
	if err == nil && apiobject.Text(patched, "kind") == "" {
		err = errorf(object, source.Of(p.Node), "the patch leaves it without a kind")
	}
	return apiobject.MapAt(patched), err
}

func errorf(object apiobject.Object, at source.Pos, format string, args ...any) *diag.Problem {
	return diag.Errorf(at.Or(object.At(nil)), "%s: %s", apiobject.Describe(object.Data), fmt.Sprintf(format, args...))
}

func (p Patch) applyMerge(object apiobject.Object) (any, error) {
	text, err := apiobject.Guard(func() ([]byte, error) {
		return jsonpatch.MergePatch(apiobject.JSON(object.Data), apiobject.JSON(p.Value))
	})
	if err != nil {
		return nil, errorf(object, source.Of(p.Node), "%v", apiobject.ErrMalformed)
	}
	return apiobject.ParseJSON(text)
}
