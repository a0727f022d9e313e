package diff

import (
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/objectid"
)

// Build is how the output of one kustomization differs.
type Build struct {
	// Op is "added" or "removed" if only one side has the kustomization, and otherwise "changed".
	Op  fielddiff.Op `json:"op"`
	Dir string       `json:"dir"`
	// IsUnit means that Dir names a unit of a cluster, or its entry.
	IsUnit bool `json:"-"`
	// OldDir is the folder of the old side, if that is another.
	OldDir string `json:"oldDir,omitempty"`
	// WasBroken means that the old side does not build, so that every object is added.
	WasBroken bool `json:"wasBroken,omitempty"`
	// Reordered means that objects on both sides are printed in another order.
	Reordered bool     `json:"reordered,omitempty"`
	Objects   []Object `json:"objects,omitempty"`
	// OtherVariables means that the sides differ in a source of variables whose content is not known.
	OtherVariables bool `json:"otherVariables,omitempty"`
	// HiddenFields counts the changes that kply.yaml leaves out of Objects.
	HiddenFields int `json:"hiddenFields,omitempty"`
	// Volatile holds the fields that the cluster gets anew, whatever the change is.
	Volatile []VolatileField `json:"volatile,omitempty"`
}

// Object is how one object differs.
type Object struct {
	// Op is "added", "removed" or "changed".
	Op fielddiff.Op `json:"op"`
	// Ref names the object on the new side, unless it is removed.
	Ref objectid.Ref `json:"ref"`
	// Loss says whether the change destroys it in a cluster, and OldRef names
	// what it was if another takes its place.
	loss.Loss
	OldRef objectid.Ref `json:"oldRef,omitzero"`
	// Spared means that the cluster does less than the manifests suggest.
	Spared Spared `json:"spared,omitempty"`
	// Because continues a sentence after "since", and names the setting of Flux or Argo CD that decides. BecauseSource is its line.
	Because       string          `json:"because,omitempty"`
	BecauseSource source.Location `json:"becauseSource,omitzero"`
	// OldName is its name on the old side, if only the hash suffix differs.
	OldName string `json:"oldName,omitempty"`
	// Followers are the objects whose references follow its hashed name. Those
	// references are not listed as changes of their own.
	Followers []objectid.Ref `json:"followers,omitempty"`
	Fields    []Field        `json:"fields,omitempty"`
	// Content is an added or removed object as JSON data.
	Content map[string]any `json:"content,omitempty"`
	// Source is where such an object starts on the new side, or the line that
	// deletes it there, if any. OldSource is the same on the old side.
	Source    source.Location `json:"source,omitzero"`
	OldSource source.Location `json:"oldSource,omitzero"`
	// OtherSources counts, in a Group, the other lines that do the same in other builds.
	OtherSources int `json:"-"`
	// VaryingLabels are, in a Group, the keys that Content lacks because the builds disagree on them.
	VaryingLabels []string `json:"-"`

	// written is its name before any prefix, suffix or hash, which overlays have in
	// common, and oldWritten the same for OldRef.
	written, oldWritten string
	// writtenNames holds that of every object in the build, by its final names.
	writtenNames map[string]string
	// own is set if it is added.
	own ownMetadata
	// isUnchanged means that it is listed only for its Fate.
	isUnchanged bool
	// place numbers it among the objects with that written name, unless they all change.
	place string
}

// Field is how one field differs.
type Field struct {
	fielddiff.Change
	// Source is the line that writes or deletes the field on the new side, if
	// there is one, and OldSource the same on the old side.
	Source    source.Location `json:"source,omitzero"`
	OldSource source.Location `json:"oldSource,omitzero"`
	// OtherSources is as for an Object.
	OtherSources int `json:"-"`

	// chartLabel is its key, if it is a label in which a chart gives its version.
	chartLabel string
}
