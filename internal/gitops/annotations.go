package gitops

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

// Helm's annotations, which both controllers read.
const (
	HelmHook           = "helm.sh/hook"
	HelmHookWeight     = "helm.sh/hook-weight"
	HelmDeletePolicy   = "helm.sh/hook-delete-policy"
	HelmResourcePolicy = "helm.sh/resource-policy"
)

// Annotation returns the value of an annotation, or nil.
func Annotation(object *resource.Resource, key string) *yaml.Node {
	return node.Get(object.Outline(), "metadata", "annotations", key)
}

// Words returns what an annotation lists between commas.
func Words(annotation *yaml.Node) (words []string) {
	for word := range strings.SplitSeq(node.Text(annotation), ",") {
		word = strings.TrimSpace(word)
		if word != "" {
			words = append(words, word)
		}
	}
	return words
}

// IsTrue reports whether a field of a definition is the boolean true.
func IsTrue(field *yaml.Node) bool { return strings.EqualFold(node.Text(field), "true") }

// IsFalse reports whether it is written out as false.
func IsFalse(field *yaml.Node) bool { return strings.EqualFold(node.Text(field), "false") }
