package transformers

import (
	"errors"
	"strings"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resmap"
)

// Target picks the objects of a patch. The parts of the id are regular
// expressions, the selectors are as for kubectl, and an empty field matches anything.
type Target struct {
	Group, Version, Kind, Name, Namespace string
	LabelSelector, AnnotationSelector     string
}

// ApplyPatch applies a strategic merge patch or a JSON patch, in YAML or JSON,
// as an entry of patches does. It warns if the target matches nothing. With a
// nil target, a merge patch goes to the object that it names, and if there is
// none the error is ErrNoTarget.
func ApplyPatch(patch string, target *Target) Transformer {
	if target != nil {
		target = new(*target)
	}
	return renaming(func(m *resmap.ResMap) error {
		parsed, err := parsePatch(patch, m)
		if err != nil {
			return err
		}
		apply, err := Patch(settings.Patch{At: m.Program, Target: target.selector(m.Program)}, parsed)
		if err != nil {
			return err
		}
		return apply(m)
	})
}

// parsePatch reads a patch whose nodes are all at the place of the program.
func parsePatch(text string, m *resmap.ResMap) (manifest.Patch, error) {
	if strings.TrimSpace(text) == "" {
		return manifest.Patch{}, errors.New("the patch is empty")
	}
	patch, err := manifest.InlinePatch(textAt(m.Program, strings.TrimSpace(text)).Node(), nil, m.Report)
	if err == nil {
		return patch, nil
	}
	// Read as a file, the text tells the line of its fault.
	var files source.Set
	if _, located := manifest.ReadPatch(files.Add("patch", text), strings.HasPrefix(text, "["), new(diag.Reporter)); located != nil {
		err = diag.Resolve(&files, located)
	}
	return manifest.Patch{}, err
}

func (t *Target) selector(at source.Pos) *settings.Selector {
	if t == nil {
		return nil
	}
	return &settings.Selector{
		At: at, LabelSelector: textAt(at, t.LabelSelector), AnnotationSelector: textAt(at, t.AnnotationSelector),
		Target: settings.Target{
			Group: textAt(at, t.Group), Version: textAt(at, t.Version), Kind: textAt(at, t.Kind),
			Name: textAt(at, t.Name), Namespace: textAt(at, t.Namespace),
		},
	}
}
