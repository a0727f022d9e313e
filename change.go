package kply

import (
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/review/diff"
)

type (
	// FieldChange is what happens to one field, in a plan or a diff.
	FieldChange = fielddiff.Change
	// Op is what happens to a field, an object or a kustomization.
	Op = fielddiff.Op
	// Loss is how a change destroys an object in a cluster, if it does.
	Loss = loss.Loss
	// LossCause is why an object does not outlast a change.
	LossCause = loss.Cause
	// Spared is how an object in a cluster escapes a change.
	Spared = diff.Spared
)

// Only a field can be reordered: it is a list whose items have keys.
const (
	OpAdded     = fielddiff.Added
	OpRemoved   = fielddiff.Removed
	OpChanged   = fielddiff.Changed
	OpReordered = fielddiff.Reordered
)

// An object is deleted by pruning, replaced by one of another name or namespace, or has to be deleted
// because a field changes that is immutable. A StatefulSet that is scaled down can lose volume claims.
const (
	LossDeleted    = loss.Deleted
	LossReplaced   = loss.Replaced
	LossRecreated  = loss.Recreated
	LossLeftBehind = loss.LeftBehind
	LossImmutable  = loss.Immutable
	LossScaledDown = loss.ScaledDown
)

// The values of Spared.
const (
	SparedKept       = diff.Kept
	SparedNotApplied = diff.NotApplied
)
