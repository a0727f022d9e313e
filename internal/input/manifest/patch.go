package manifest

import (
	"encoding/json"
	"errors"
	"regexp"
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
	// IsJSON tells that the operations were written as JSON, not YAML.
	IsJSON bool
}

// ReadPatch returns the patch of a file.
func ReadPatch(f *source.File, rep *diag.Reporter) (Patch, error) {
	respelt := *f
	respelt.Text = withYAMLEscapes(f.Text)
	return parsePatch(f.Text, rep,
		func(rep *diag.Reporter) ([]*resource.Resource, error) { return Read(&respelt, rep) },
		func(rep *diag.Reporter) (*yaml.Node, error) { return yamlread.Settings(&respelt, rep) })
}

// InlinePatch returns the patch in a string scalar of hostFile.
func InlinePatch(host *yaml.Node, hostFile *source.File, rep *diag.Reporter) (Patch, error) {
	respelt := *host
	respelt.Value = withYAMLEscapes(host.Value)
	patch, err := parsePatch(host.Value, rep,
		func(rep *diag.Reporter) ([]*resource.Resource, error) { return Inline(&respelt, hostFile, rep) },
		func(rep *diag.Reporter) (*yaml.Node, error) { return yamlread.InlineSettings(&respelt, hostFile, rep) })
	return patch, diag.At(source.Of(host), err)
}

// parsePatch tells the two types of patch apart by their shape: operations are a list.
func parsePatch(text string, rep *diag.Reporter,
	asObjects func(*diag.Reporter) ([]*resource.Resource, error), asTree func(*diag.Reporter) (*yaml.Node, error),
) (Patch, error) {
	var objectsErr error
	if !strings.HasPrefix(text, "- ") {
		attempt := rep.Fork()
		objects, err := asObjects(attempt)
		if objectsErr = err; err == nil {
			rep.Join(attempt)
			for _, object := range objects {
				WarnRepeatedKeys(object.Node(), rep)
			}
			return Patch{Merges: objects}, nil
		}
	}
	attempt := rep.Fork()
	operations, err := asTree(attempt)
	if objectsErr != nil && (err != nil || !node.IsList(operations)) {
		return Patch{}, explainedPatch(objectsErr, operations)
	}
	if rep.Join(attempt); operations != nil {
		WarnRepeatedKeys(operations, rep)
	}
	isJSON := strings.HasPrefix(text, "[")
	if err == nil && isJSON {
		err = checkJSON(text, operations)
	}
	return Patch{Operations: operations, IsJSON: isJSON}, err
}

// explainedPatch adds to the error of a patch that is neither an object nor operations.
func explainedPatch(err error, tree *yaml.Node) error {
	switch {
	case node.IsScalar(tree):
		return diag.Errorf(source.Of(tree), "expected a patch, found %s", node.Describe(tree)).Hint("a file goes under path, and the text of a patch under patch")
	case node.IsMap(tree) && node.Get(tree, "op") == nil && (node.Get(tree, "kind") == nil || node.Get(tree, "metadata") == nil):
		return diag.Errorf(source.Of(tree), "a strategic merge patch needs a kind and a metadata.name").Hint("if it has a target, any name will do")
	}
	return err
}

// withYAMLEscapes respells the two escapes of a JSON patch that YAML cannot
// read: a slash, and a surrogate pair.
func withYAMLEscapes(text string) string {
	if !strings.HasPrefix(text, "[") || !strings.Contains(text, `\u`) && !strings.Contains(text, `\/`) {
		return text
	}
	return regexp.MustCompile(`\\[\\/]|(?i:\\ud[89ab]..\\ud[c-f]..)`).ReplaceAllStringFunc(text, func(escape string) string {
		var character string
		if json.Unmarshal([]byte(`"`+escape+`"`), &character) != nil || character == `\` {
			return escape
		}
		return character
	})
}

func checkJSON(text string, operations *yaml.Node) error {
	bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !ok {
		return nil
	}
	line := 1 + strings.Count(text[:bad.Offset], "\n")
	return diag.Errorf(source.Of(operations), "a patch that begins with [ must be strict JSON, and its line %d is not", line).
		Hint("put keys and strings in double quotes, and leave out comments and trailing commas")
}
