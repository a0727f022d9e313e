package transformers

import (
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
)

// Patch applies an entry of patches, of either type. The id of a target is remembered, so that references follow a rename.
func Patch(entry settings.Patch, patch manifest.Patch) (Transformer, error) {
	switch {
	case patch.Operations == nil:
		return mergePatch(entry, patch.Merges), nil
	case entry.Target == nil:
		return nil, diag.Errorf(entry.At, "a JSON patch needs a target").Hint("add target, with the kind and name of the object")
	}
	return jsonPatch("patches", entry, patch.Operations, patch.IsJSON, remembered)
}
