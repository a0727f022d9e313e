package schema

import (
	"cmp"
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Commented returns the type that a comment on n declares, if it declares one.
// kustomize reads any comment that is a JSON object as a schema:
//
//	ports: # {"type": "array", "x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "name"}
//	spec: # {"$ref": "#/definitions/io.k8s.api.core.v1.PodSpec"}
func (t Type) Commented(n *yaml.Node) (Type, bool) {
	if n == nil || n.LineComment == "" && n.HeadComment == "" {
		return t, false
	}
	declared := parseComment(cmp.Or(n.LineComment, n.HeadComment), source.Of(n))
	if declared == nil {
		return t, false
	}
	if declared.ref != "" {
		declared = cmp.Or(t.schema.follow(declared), declared)
	}
	return Type{schema: t.schema, shape: declared}, true
}

func parseComment(comment string, at source.Pos) *shape {
	comment = strings.TrimSpace(strings.TrimLeft(comment, "#"))
	if !strings.HasPrefix(comment, "{") || !json.Valid([]byte(comment)) {
		return nil
	}
	var doc yaml.Node
	if yaml.Unmarshal([]byte(comment), &doc) != nil || len(doc.Content[0].Content) == 0 {
		return nil
	}
	object := node.Relocated(doc.Content[0], at)
	if setter := node.Text(object, "$openapi"); setter != "" {
		return &shape{ref: "io.k8s.cli.setters." + setter}
	}
	var r reader
	declared := r.shape(object)
	if len(r.errs) > 0 {
		return nil
	}
	return declared
}
