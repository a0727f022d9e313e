package kply

import "github.com/kply/kply/internal/kube/fielddiff"

type (
	// FieldChange is what happens to one field, in a plan or a diff.
	FieldChange = fielddiff.Change
	// Op is what happens to a field, an object or a kustomization.
	Op = fielddiff.Op
)

// Only a field can be reordered: it is a list whose items have keys.
const (
	OpAdded     = fielddiff.Added
	OpRemoved   = fielddiff.Removed
	OpChanged   = fielddiff.Changed
	OpReordered = fielddiff.Reordered
)
