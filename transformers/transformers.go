// Package transformers edits the objects of a build.
//
// # For programs
//
// Use [Each], [AddPrefix], [AddSuffix], [SetNamespace], [AddLabels], [AddAnnotations],
// [SetImage], [SetReplicas] and [ApplyPatch]: in a build, through kply.Options.Transformers,
// or on a ResMap from resmap.Of. Either way, references follow their renames.
//
// # Inside a build
//
// The rest of the package serves kply itself, and may change in any release. It has one file for
// each generator and transformer, and the functions above only give those their settings.
// Each does no I/O, changes objects only through ResMap.Set, and gives whatever it writes
// the position of the setting that asked for it.
package transformers

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Transformer edits the objects of a ResMap.
type Transformer func(m *resmap.ResMap) error

// ErrNoTarget marks the failure of a Transformer that found nothing to work on.
// It has left no edit half done, so later ones can still be tried for their faults.
var ErrNoTarget = errors.New("nothing matches")

// noTarget is an ErrNoTarget in words of its own.
type noTarget string

func (e noTarget) Error() string { return string(e) }

func (noTarget) Unwrap() error { return ErrNoTarget }

func noTargetf(at source.Pos, format string, args ...any) *diag.Problem {
	return diag.Errorf(at, "%w", noTarget(fmt.Sprintf(format, args...)))
}

// editEach passes every object through edit, as one step.
func editEach(m *resmap.ResMap, step resource.Step, edit func(*resource.Resource) (*resource.Resource, error)) error {
	for slot, r := range m.All() {
		edited, err := edit(r)
		if err != nil {
			return failedOn(r, step, err)
		}
		m.Set(slot, step, edited)
		if m.Err() != nil {
			return m.Err()
		}
	}
	return nil
}

// treeForSpecs returns as much of r's tree as specs can reach.
func treeForSpecs(r *resource.Resource, kind settings.Kinds, specs ...settings.FieldSpec) *yaml.Node {
	if crd.Is(r.Id().Ref()) && !fieldspec.NeedsWhole(kind, specs...) {
		return r.Outline()
	}
	return r.Node()
}

// failedOn says which step met a fault in an object.
func failedOn(r *resource.Resource, step resource.Step, err error) error {
	if !step.At.Known() {
		return diag.At(source.Of(r.Node()), fmt.Errorf("applying %s to %s: %w", step.Action, r.Id(), err))
	}
	err = diag.At(step.At.Or(source.Of(r.Node())), err)
	return diag.Also(err, step.At, "while applying "+step.Action+" to "+r.Id().String())
}

func kindsOf(id resource.ResId) settings.Kinds {
	return settings.Kinds{Group: id.Group(), Version: id.Version(), Kind: id.Kind}
}

func originalKindsOf(r *resource.Resource) settings.Kinds {
	original, _ := r.OriginalId()
	return kindsOf(original)
}

// remembered returns r with its current id among its previous ones.
func remembered(m *resmap.ResMap, r *resource.Resource) *resource.Resource {
	return r.Remembered(m.Namespace(r.Id()), "", "")
}

// overwrite returns a scalar to take the place of a field, which must be one too.
func overwrite(field *yaml.Node, at source.Pos, tag, text string) (*yaml.Node, error) {
	if err := expectScalar(field); err != nil {
		return nil, err
	}
	return node.Overwritten(field, at, tag, text), nil
}

func expectScalar(field *yaml.Node) error {
	if !node.IsScalar(field) {
		return diag.Errorf(source.Of(field), "expected a single value, found %s", node.Describe(field))
	}
	return nil
}

// idOf returns what a Target names, for messages and suggestions.
func idOf(t settings.Target) resource.ResId {
	id := resource.ResId{APIVersion: t.Version.Value, Kind: t.Kind.Value, Name: t.Name.Value, Namespace: t.Namespace.Value}
	if t.Group.Value != "" && t.Version.Value != "" {
		id.APIVersion = t.Group.Value + "/" + t.Version.Value
	}
	return id
}
