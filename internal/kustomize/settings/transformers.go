package settings

import "github.com/kply/kply/internal/support/source"

// Target names objects by the parts of their id. An empty part matches anything.
type Target struct {
	Group, Version, Kind Text
	Name, Namespace      Text
}

// Selector picks objects. The parts of its Target are regular expressions.
type Selector struct {
	At source.Pos `key:"-"`
	Target
	LabelSelector, AnnotationSelector Text
}

// Patch is an entry of patches or patchesJson6902.
type Patch struct {
	At          source.Pos `key:"-"`
	Path, Patch Text
	Target      *Selector
	Options     PatchOptions
}

// PatchOptions lets a strategic merge patch change an object's identity.
type PatchOptions struct{ AllowNameChange, AllowKindChange bool }

// Labels is an entry of labels.
type Labels struct {
	At                                 source.Pos `key:"-"`
	Pairs                              Pairs
	IncludeSelectors, IncludeTemplates bool
	IncludeVolumeClaimTemplates        bool `since:"5.8.2"`
	Fields                             []FieldSpec
}

// Image is an entry of images.
type Image struct {
	At                        source.Pos `key:"-"`
	Name, NewName             Text
	NewTag, TagSuffix, Digest Text
}

// Replicas is an entry of replicas.
type Replicas struct {
	At    source.Pos `key:"-"`
	Name  Text
	Count Int
}

// ReplacementEntry is an entry of replacements: one Replacement, or a file of them.
type ReplacementEntry struct {
	Replacement
	Path Text
}

// Replacement copies one value into fields of other objects.
type Replacement struct {
	At          source.Pos `key:"-"`
	Source      *ReplacementSource
	SourceValue *Text
	Targets     []ReplacementTarget
}

// ReplacementSource names the field that a Replacement reads.
type ReplacementSource struct {
	At source.Pos `key:"-"`
	Target
	FieldPath Text
	Options   FieldOptions
}

// ReplacementTarget names the fields that a Replacement writes.
type ReplacementTarget struct {
	At         source.Pos `key:"-"`
	Select     *Selector
	Reject     []Selector
	FieldPaths []Text
	Options    FieldOptions
}

// FieldOptions narrows a field to one part of its text, or lets it be created.
type FieldOptions struct {
	Delimiter Text
	Index     Int
	Create    bool
	// Encoding is accepted and unused, as in kustomize.
	Encoding Text
}

// Var binds a name to a field of an object.
type Var struct {
	At     source.Pos `key:"-"`
	Name   Text
	Object struct {
		APIVersion Text `key:"apiVersion"`
		Target
	} `key:"objref"`
	Field struct {
		// Path is documented in both spellings, so neither is warned of.
		Path Text `key:"fieldPath,anycase"`
	} `key:"fieldref,anycase"`
}

// NamespaceOptions are what NamespaceTransformer offers beyond the namespace field.
type NamespaceOptions struct {
	UnsetOnly              bool
	SetRoleBindingSubjects Text
}

// ValueAddTarget is a field that ValueAddTransformer writes.
type ValueAddTarget struct {
	At               source.Pos `key:"-"`
	Selector         *Selector
	FieldPath        Text
	FilePathPosition Int
}

// Kinds picks objects by exact group, version and kind. An empty part matches anything.
type Kinds struct{ Group, Version, Kind string }

// Has reports whether k picks the given kind, or all that the given Kinds do.
func (k Kinds) Has(other Kinds) bool {
	return (k.Kind == "" || k.Kind == other.Kind) &&
		(k.Group == "" || k.Group == other.Group) &&
		(k.Version == "" || k.Version == other.Version)
}

// FieldSpec says where in which objects a transformer works.
type FieldSpec struct {
	At source.Pos `key:"-"`
	Kinds
	Path   string
	Create bool
}

// NameReference lists the fields that hold the names of objects of some kind.
type NameReference struct {
	Kinds
	FieldSpecs []FieldSpec
}

// FieldSpecs is a file listed under configurations.
type FieldSpecs struct {
	NamePrefix, NameSuffix, Namespace    []FieldSpec
	CommonLabels, Labels, TemplateLabels []FieldSpec
	VolumeClaimTemplateLabels            []FieldSpec `since:"5.8.2"`
	CommonAnnotations                    []FieldSpec
	VarReference, Images, Replicas       []FieldSpec
	NameReference                        []NameReference
}
