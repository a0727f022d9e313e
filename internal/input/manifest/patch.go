package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// Patch is strategic merge patches, or else the operations of a JSON patch.
type Patch struct {
	Merges     []*resource.Resource
	Operations *yaml.Node
	// IsJSON means that the operations were written as JSON, not YAML.
	IsJSON bool
}

// ReadPatch returns the patch of a file. isJSON tells that its first byte is a [.
func ReadPatch(f *source.File, isJSON bool, rep *diag.Reporter) (Patch, error) {
	return parsePatch(f.Text, isJSON, rep,
		func(rep *diag.Reporter) ([]*resource.Resource, error) { return Read(f, rep) },
		func(rep *diag.Reporter) (*yaml.Node, error) {
			if isJSON {
				return yamlread.JSON(f, rep)
			}
			return yamlread.Settings(f, rep)
		})
}

// InlinePatch returns the patch in a string scalar of hostFile.
func InlinePatch(host *yaml.Node, hostFile *source.File, rep *diag.Reporter) (Patch, error) {
	isJSON := strings.HasPrefix(host.Value, "[")
	patch, err := parsePatch(host.Value, isJSON, rep,
		func(rep *diag.Reporter) ([]*resource.Resource, error) { return Inline(host, hostFile, rep) },
		func(rep *diag.Reporter) (*yaml.Node, error) {
			if isJSON {
				return yamlread.InlineJSON(host, hostFile, rep)
			}
			return yamlread.InlineSettings(host, hostFile, rep)
		})
	return patch, diag.At(source.Of(host), err)
}

// parsePatch tells the two types of patch apart by their shape: operations are a list.
func parsePatch(text string, isJSON bool, rep *diag.Reporter,
	asObjects func(*diag.Reporter) ([]*resource.Resource, error), asTree func(*diag.Reporter) (*yaml.Node, error),
) (Patch, error) {
	var objectsErr error
	if !strings.HasPrefix(text, "- ") {
		attempt := rep.Fork()
		objects, err := asObjects(attempt)
		objectsErr = err
		if err == nil {
			rep.Join(attempt)
			for _, object := range objects {
				WarnRepeatedKeys(object.Node(), rep)
			}
			return Patch{Merges: objects}, nil
		}
	}
	attempt := rep.Fork()
	operations, err := asTree(attempt)
	if objectsErr != nil && !isJSON && (err != nil || !node.IsList(operations)) {
		return Patch{}, explainedPatch(objectsErr, operations)
	}
	rep.Join(attempt)
	if operations != nil {
		WarnRepeatedKeys(operations, rep)
	}
	return Patch{Operations: operations, IsJSON: isJSON}, err
}

// explainedPatch adds to the error of a patch that is neither an object nor operations.
func explainedPatch(err error, tree *yaml.Node) error {
	switch {
	case node.IsScalar(tree):
		return diag.Errorf(source.Of(tree), "expected a patch, found %s", node.Describe(tree)).
			Hint("a file goes under path, and the text of a patch under patch")
	case node.IsMap(tree) && node.Get(tree, "op") == nil && (node.Get(tree, "kind") == nil || node.Get(tree, "metadata") == nil):
		return diag.Errorf(source.Of(tree), "a strategic merge patch needs a kind and a metadata.name").
			Hint("if it has a target, any name will do")
	}
	return err
}
