package loader

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/kustomize/settings"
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

// Patch reads the patch of an entry, from its text or its file.
func (d *Dir) Patch(ctx context.Context, entry settings.Patch, rep *diag.Reporter) (Patch, error) {
	switch hasText, hasPath := strings.TrimSpace(entry.Patch.Value) != "", entry.Path.Value != ""; {
	case hasText == hasPath:
		return Patch{}, diag.Errorf(entry.At, "a patch needs either a path or its text, and not both")
	case hasPath:
		return loadText(ctx, d, &d.loader.patches, entry.Path, rep, func(f *source.File, rep *diag.Reporter) (Patch, error) {
			text, respelt := f.Text, *f
			respelt.Text, f = withYAMLEscapes(f.Text), &respelt
			return parsePatch(text, rep,
				func(rep *diag.Reporter) ([]*resource.Resource, error) { return manifest.Read(f, rep) },
				func(rep *diag.Reporter) (*yaml.Node, error) { return yamlread.Settings(f, rep) })
		})
	}
	host := entry.Patch.Node()
	host.Value = withYAMLEscapes(host.Value)
	patch, err := parsePatch(entry.Patch.Value, rep,
		func(rep *diag.Reporter) ([]*resource.Resource, error) { return d.inline(host, rep) },
		func(rep *diag.Reporter) (*yaml.Node, error) {
			return yamlread.InlineSettings(host, d.loader.files.File(entry.Patch.At), rep)
		})
	return patch, diag.At(entry.Patch.At, err)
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
				manifest.WarnRepeatedKeys(object.Node(), rep)
			}
			return Patch{Merges: objects}, nil
		}
	}
	attempt := rep.Fork()
	operations, err := asTree(attempt)
	if objectsErr != nil && (err != nil || !node.IsList(operations)) {
		return Patch{}, explained(objectsErr, operations)
	}
	if rep.Join(attempt); operations != nil {
		manifest.WarnRepeatedKeys(operations, rep)
	}
	isJSON := strings.HasPrefix(text, "[")
	if err == nil && isJSON {
		err = checkJSON(text, operations)
	}
	return Patch{Operations: operations, IsJSON: isJSON}, err
}

// explained adds to the error of a patch that is neither an object nor operations.
func explained(err error, tree *yaml.Node) error {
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
