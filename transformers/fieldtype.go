package transformers

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldpath"
	"github.com/kply/kply/internal/kustomize/schema"
)

// wantedAt says what the field at a path of an object surely takes. Where the
// built-in schema is silent, it goes by the names that custom resources borrow.
func wantedAt(root *yaml.Node, path []string) schema.Scalar {
	if len(path) < 2 {
		return schema.Unknown
	}
	switch parent := path[len(path)-2]; {
	case slices.Contains([]string{"limits", "requests", "hard", "capacity"}, parent):
		return schema.Unknown // A quantity may be either.
	case len(path) > 2 && path[len(path)-3] == "env" && isItem(parent),
		len(path) == 2 && (parent == "data" || parent == "stringData"),
		isItem(path[len(path)-1]) && (parent == "args" || parent == "command"),
		slices.Contains([]string{"labels", "matchLabels", "annotations", "nodeSelector"}, parent):
		return schema.String
	}
	var builtin *schema.Schema
	t := builtin.Root().Object(root, nil)
	for _, segment := range path {
		if isItem(segment) {
			t = t.Item()
		} else {
			t = t.Field(segment)
		}
	}
	return t.Scalar()
}

// isItem reports whether a segment of a field path or JSON pointer picks items of a list.
func isItem(segment string) bool {
	_, isIndex := fieldpath.Index(segment)
	return isIndex || segment == "*" || segment == "-" || strings.HasPrefix(segment, "[")
}
