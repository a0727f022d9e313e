package kply

import (
	"errors"
	"time"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apiserver"
	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/kube/plan"
	"github.com/kply/kply/internal/support/diag"
)

// PlanOptions configures Plan. The zero value plans a client-side apply to an empty cluster.
type PlanOptions struct {
	// Live holds what kubectl get -o yaml --show-managed-fields prints.
	Live []InputFile
	// Schemas holds CRDs or OpenAPI documents, besides the CRDs among the objects.
	Schemas []InputFile
	// Namespace is kubectl's -n. If it is empty, objects that name none go to "default".
	Namespace  string
	ServerSide bool
	// FieldManager defaults to kubectl's own for the mode.
	FieldManager string
	// ForceConflicts takes fields from other managers. It needs ServerSide.
	ForceConflicts bool
	// Now is the time of the writes. The zero time means the present.
	Now time.Time
	// Strict makes warnings errors, and IgnoreWarnings lists the codes to drop.
	Strict         bool
	IgnoreWarnings []Code
}

// PlanResult is what an apply would do.
type PlanResult struct {
	// Objects has an entry for each manifest, in order.
	Objects []PlannedObject
	// OnlyLive names the live objects that no manifest holds. An apply leaves them alone.
	OnlyLive []ObjectRef
	// Losses has those of OnlyLive, as pruning would delete them, and then the
	// objects that must be deleted because an immutable field changes.
	Losses   []PlannedLoss
	Warnings []Diagnostic
}

// PlannedLoss is a live object that is in danger.
type PlannedLoss struct {
	Ref ObjectRef
	Loss
}

// PlannedObject is what an apply would do to one object.
type PlannedObject struct {
	// Ref has "(hidden)" for a name that was made from a Secret's value.
	Ref    ObjectRef
	Action PlanAction
	// Object is what the server would store, as JSON data. Its numbers are int64 or float64.
	Object map[string]any
	// Changes lists what differs from the live object, if Action is PlanConfigured.
	Changes []FieldChange
	// Request is what kubectl would send, or nil if it would send nothing.
	Request *PlanRequest
}

type (
	// PlanAction is "created", "configured" or "unchanged".
	PlanAction = plan.Action
	// PlanRequest is the body of a write, and its type.
	PlanRequest = plan.Request
)

// An object is configured if the server would store anything new, be it only an owner.
const (
	PlanCreated    = plan.Created
	PlanConfigured = plan.Configured
	PlanUnchanged  = plan.Unchanged
)

// ErrConflict is found by errors.Is in the error of a server-side Plan that would
// change a field which another manager owns.
var ErrConflict = apiserver.ErrConflict

// Plan works out what kubectl apply would do with manifests, without a cluster.
func Plan(manifests Manifests, options PlanOptions) (*PlanResult, error) {
	r := newManifestReader(manifests)
	r.copies = 3 // With the request, and the stored object with its managed fields.
	steps, onlyLive, err := r.plan(options)
	warnings, err := r.conclude(diag.Policy{Strict: options.Strict, Ignore: options.IgnoreWarnings}, err)
	if err != nil {
		return nil, err
	}
	result := &PlanResult{Warnings: warnings}
	for _, object := range onlyLive {
		ref := apiobject.RefOf(object)
		result.OnlyLive = append(result.OnlyLive, ref)
		result.Losses = append(result.Losses, PlannedLoss{ref, loss.OfDeleting(object)})
	}
	for _, step := range steps {
		if step.Loss.Destroys != "" {
			result.Losses = append(result.Losses, PlannedLoss{step.Ref, step.Loss})
		}
		result.Objects = append(result.Objects, PlannedObject{step.Ref, step.Action, step.Result, step.Changes, step.Request})
	}
	return result, nil
}

func (r *manifestReader) plan(options PlanOptions) ([]plan.Step, []apiobject.Map, error) {
	if options.ForceConflicts && !options.ServerSide {
		return nil, nil, errors.New("--force-conflicts only works with --server-side")
	}
	objects, err := r.read(options.Schemas)
	live, liveErr := r.objects(options.Live)
	if err := errors.Join(err, liveErr); err != nil {
		return nil, nil, err
	}
	if len(objects) == 0 {
		return nil, nil, errors.New("no objects passed to apply")
	}
	r.catalog.AddCRDs(live)
	return plan.Make(objects, live, &r.catalog, plan.Options{
		Namespace:  options.Namespace,
		ServerSide: options.ServerSide,
		Manager:    options.FieldManager,
		Force:      options.ForceConflicts,
		Now:        orPresent(options.Now),
	}, &r.rep)
}
