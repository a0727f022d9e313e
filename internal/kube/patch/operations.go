package patch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// maxCopied is the API server's bound too. Each copy can double an object.
const maxCopied = 3 << 20

// applyOperations takes one operation at a time, to know which one failed.
func (p Patch) applyOperations(object apiobject.Object) (any, error) {
	text := apiobject.JSON(object.Data)
	limit := len(text) + len(apiobject.JSON(p.Value)) + maxCopied
	for i, operation := range apiobject.ListAt(p.Value) {
		at := source.Of(p.Node.Content[i])
		operations, err := jsonpatch.DecodePatch(apiobject.JSON([]any{operation}))
		if err != nil {
			return nil, errorf(object, at, "expected an operation with op and path, found %s", apiobject.DescribeValue(operation))
		}
		before := text
		text, err = apiobject.Guard(func() ([]byte, error) { return operations.Apply(text) })
		if err != nil {
			return nil, errorf(object, at, "%s", describeFailure(operation, err)).Hint(operationHint(operation, before))
		}
		if len(text) > limit {
			return nil, errorf(object, at, "the patch copies more than %d MiB", maxCopied>>20)
		}
	}
	patched, err := apiobject.ParseJSON(text)
	if err != nil {
		return nil, errorf(object, source.Of(p.Node), "the patch nests it too deeply")
	}
	return patched, nil
}

func operationNames() []string { return []string{"add", "remove", "replace", "move", "copy", "test"} }

// describeFailure returns kubectl's words where they hold only paths.
func describeFailure(operation any, err error) string {
	_, field, isMissingKey := strings.Cut(err.Error(), "doc is missing key: ")
	switch {
	case isMissingKey:
		return "Object to be patched is missing field (" + field + ")"
	case errors.Is(err, jsonpatch.ErrMissing), errors.Is(err, jsonpatch.ErrInvalidIndex), errors.Is(err, jsonpatch.ErrTestFailed):
		return err.Error()
	case strings.HasPrefix(err.Error(), "Unexpected kind"):
		return "expected op to be one of " + strings.Join(operationNames(), ", ")
	}
	return fmt.Sprintf("%s operation does not apply at %q", apiobject.Text(operation, "op"), apiobject.Text(operation, "path"))
}

// operationHint offers the nearest spelling of an operation's name, or of the
// first key on its way that the document lacks.
func operationHint(operation any, document []byte) string {
	if name := apiobject.Text(operation, "op"); !slices.Contains(operationNames(), name) {
		return diag.DidYouMean(name, operationNames())
	}
	value, _ := apiobject.ParseJSON(document)
	pointer := cmp.Or(apiobject.Text(operation, "from"), apiobject.Text(operation, "path"))
	for token := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		key := strings.NewReplacer("~1", "/", "~0", "~").Replace(token)
		if index, err := strconv.Atoi(key); err == nil && index >= 0 && index < len(apiobject.ListAt(value)) {
			value = apiobject.ListAt(value)[index]
		} else if next, ok := apiobject.MapAt(value)[key]; ok {
			value = next
		} else {
			return diag.DidYouMean(key, apiobject.Keys(apiobject.MapAt(value)))
		}
	}
	return ""
}
