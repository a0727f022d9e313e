package loader

import (
	"context"
	"strings"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
)

// Patch reads the patch of an entry, from its text or its file.
func (d *Dir) Patch(ctx context.Context, entry settings.Patch, rep *diag.Reporter) (manifest.Patch, error) {
	hasText := strings.TrimSpace(entry.Patch.Value) != ""
	hasPath := entry.Path.Value != ""
	switch {
	case hasText == hasPath:
		return manifest.Patch{}, diag.Errorf(entry.At, "a patch needs either a path or its text, and not both")
	case hasPath:
		return loadJSONOrYAML(ctx, d, &d.loader.cache.patches, entry.Path, '[', rep, manifest.ReadPatch)
	}
	return manifest.InlinePatch(entry.Patch.Node(), d.loader.Files().File(entry.Patch.At), rep)
}
