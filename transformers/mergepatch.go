package transformers

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/link"
	"github.com/kply/kply/internal/kustomize/merge"
	"github.com/kply/kply/internal/kustomize/schema"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

const (
	allowNameChange = "internal.config.kubernetes.io/allowNameChange"
	allowKindChange = "internal.config.kubernetes.io/allowKindChange"
	enabled         = "enabled"
)

// mergePatch applies the strategic merge patches of an entry of patches: to its
// target, or without one, each to the object that it names.
func mergePatch(entry settings.Patch, patches []*resource.Resource) Transformer {
	step := resource.Step{Action: "patches", At: entry.At}
	return func(m *resmap.ResMap) error {
		if entry.Target == nil || len(patches) == 0 {
			return mergeByName(m, step, patches, mergeStyle{options: entry.Options})
		}
		if len(patches) > 1 {
			return diag.Errorf(entry.Target.At, "a patch with a target must be one document, and this one has %d", len(patches)).
				Hint("give each document an entry of its own, or remove the target")
		}
		slots, err := selectTargets(m, entry.Target)
		if err != nil {
			return err
		}
		for _, slot := range m.WithNamesakes(slots) {
			if err := mergeInto(m, slot, step, patches[0], mergeStyle{options: entry.Options, adapted: true}); err != nil {
				return err
			}
		}
		return diag.Also(m.CheckUnique(), entry.At, "after this patch")
	}
}

// StrategicMerge applies the patches of patchesStrategicMerge, each to the object that it names.
func StrategicMerge(patches []*resource.Resource) Transformer {
	return func(m *resmap.ResMap) error {
		if err := mergeByName(m, resource.Step{Action: "patchesStrategicMerge"}, patches, mergeStyle{adapted: true}); err != nil {
			return err
		}
		return m.CheckUnique()
	}
}

type mergeStyle struct {
	options settings.PatchOptions
	// adapted gives the patch its target's apiVersion, and labels and annotations that are all strings.
	adapted bool
}

func mergeByName(m *resmap.ResMap, step resource.Step, patches []*resource.Resource, style mergeStyle) error {
	var missing []error
	for _, patch := range patches {
		at := source.Of(node.Get(patch.Node(), "metadata", "name")).Or(source.Of(patch.Node()))
		step := resource.Step{Action: step.Action, At: step.At.Or(source.Of(patch.Node()))}
		id, _ := patch.OriginalId()
		switch slots := m.Find(id); len(slots) {
		case 0:
			missing = append(missing,
				m.Suggest(noTargetf(at, "there is no %s to patch", strings.TrimSpace(id.APIVersion+" "+id.String())), id))
		case 1:
			if err := mergeInto(m, slots[0], step, patch, style); err != nil {
				return err
			}
		default:
			problem := diag.Errorf(at, "several objects are or were %s", id).Hint("name one by its current name, or give a target")
			return m.Ambiguous(problem, slots)
		}
	}
	return errors.Join(missing...)
}

func mergeInto(m *resmap.ResMap, slot int, step resource.Step, from *resource.Resource, style mergeStyle) error {
	if err := m.Err(); err != nil {
		return err
	}
	m.HasMerged = true
	step.Patch = from.Node()
	r := m.At(slot)
	patch := withOptions(from.Annotated(), style.options)
	allows := func(key string) bool { return node.Text(patch, "metadata", "annotations", key) == enabled }
	newName, newKind := allows(allowNameChange), allows(allowKindChange)
	if newName || newKind {
		r = remembered(m, r)
	}
	patch = prepared(patch, r, style, m.Report)

	// A patch that removes the annotations removes kustomize's history with them.
	target := r.Node()
	if replacesAnnotations(patch) {
		target = r.Annotated()
		r = r.Forgotten()
	} else if old := node.Get(target, "metadata", "annotations"); old != nil && node.IsNull(old) && len(old.Content) > 0 {
		// The merge drops what was put on a null, and the history was among that.
		r = r.Forgotten()
	}
	if id := r.Id(); !m.Report.Corrected && !schema.Builtin(id.APIVersion, id.Kind) && merge.MeetsList(target, patch) {
		if definition := m.Definition(id); definition != nil {
			merge.WarnReplacedLists(target, patch, crd.Definition{Node: definition}, m.Schema, m.Report)
		}
	}
	links := link.Set(r.Links())
	merged, changes, err := merge.ApplyLinked(target, patch, links, m.Schema, m.Report)
	switch {
	case err != nil:
		return failedOn(r, step, err)
	case node.IsEmpty(merged):
		m.Set(slot, step, nil)
		return nil
	}
	if changes != nil {
		merged, links = links.Spread(merged, changes, r.Id(), m.Report)
		r = r.Unlinked().Linked(links...)
	}
	if !newKind {
		merged = restored(merged, target, "kind")
	}
	if !newName {
		merged = restored(merged, target, "metadata", "name")
	}
	merged = restored(merged, target, "metadata", "namespace")
	if apiVersion := node.Get(target, "apiVersion"); apiVersion != nil && node.Text(merged, "apiVersion") == apiVersion.Value {
		merged = node.With(merged, "apiVersion", apiVersion)
	}
	m.Set(slot, step, r.WithNode(merged))
	return nil
}

// withOptions puts a patch's options in its annotations, where kustomize keeps
// them and where a patch may also set them itself.
func withOptions(patch *yaml.Node, options settings.PatchOptions) *yaml.Node {
	if options.AllowNameChange {
		patch = node.WithPath(patch, node.String(source.Of(patch), enabled), "metadata", "annotations", allowNameChange)
	}
	if options.AllowKindChange {
		patch = node.WithPath(patch, node.String(source.Of(patch), enabled), "metadata", "annotations", allowKindChange)
	}
	return patch
}

func prepared(patch *yaml.Node, target *resource.Resource, style mergeStyle, rep *diag.Reporter) *yaml.Node {
	if style.adapted || style.options != (settings.PatchOptions{}) {
		patch = stringified(patch, "annotations", rep)
	}
	if !style.adapted {
		return patch
	}
	patch = stringified(patch, "labels", rep)
	if apiVersion := node.Get(patch, "apiVersion"); apiVersion == nil || apiVersion.Value != target.Id().APIVersion {
		patch = node.With(patch, "apiVersion", node.Overwritten(apiVersion, source.Of(patch), "", target.Id().APIVersion))
	}
	return patch
}

// stringified returns a patch whose labels or annotations are all strings.
func stringified(patch *yaml.Node, field string, rep *diag.Reporter) *yaml.Node {
	metadata := node.Get(patch, "metadata")
	written := node.Get(metadata, field)
	if written == nil {
		return patch
	}
	isWrittenNull := node.IsNull(written) && written.Value != ""
	if isWrittenNull && !rep.Keep(diag.IgnoredDirective, source.Of(written), "null does not remove the %s", field) {
		return patch
	}
	var removals stringmap.Map
	kept := slices.DeleteFunc(stringmap.Read(written), func(e stringmap.Entry) bool {
		if node.IsNull(e.Value) && !rep.Keep(diag.NullString, source.Of(e.Value), "%s.%s is set, not removed", field, e.Key.Value) {
			removals = append(removals, e)
			return true
		}
		return false
	})
	metadata = kept.Put(metadata, field)
	for _, e := range removals {
		metadata = node.WithPath(metadata, e.Value, field, e.Key.Value)
	}
	return node.With(patch, "metadata", metadata)
}

func replacesAnnotations(patch *yaml.Node) bool {
	metadata := node.Get(patch, "metadata")
	annotations := node.Get(metadata, "annotations")
	return annotations != nil && node.IsNull(annotations) || node.Get(annotations, "$patch") != nil || node.Get(metadata, "$patch") != nil
}

// restored returns merged with a field as it was in old, or without it if it was empty.
func restored(merged, old *yaml.Node, keys ...string) *yaml.Node {
	was, now := node.Get(old, keys...), node.Get(merged, keys...)
	switch {
	case node.Text(was) == "" && now == nil:
		return merged
	case node.Text(was) == "":
		last := len(keys) - 1
		return node.WithPath(merged, node.Without(node.Get(merged, keys[:last]...), keys[last]), keys[:last]...)
	case now == nil:
		was = stringmap.String(source.Of(was), was.Value)
	case scalar.PlainTag(was.Value) != node.TagString:
		// kustomize writes the text back without its type.
		was = node.Overwritten(now, source.Of(was), "", was.Value)
	}
	return node.WithPath(merged, was, keys...)
}
