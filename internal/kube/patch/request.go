package patch

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/apiserver"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Request is a patch with all that kubectl patch may send along.
type Request struct {
	Patch   Patch
	Catalog *apischema.Catalog
	// Subresource is "status", "scale" or empty.
	Subresource string
	// Manager, if set, is recorded in managedFields as having made the change at Now.
	Manager string
	Now     time.Time
}

// Do returns an object's data after the request, and whether it changed.
func (r Request) Do(object apiobject.Object) (patched apiobject.Map, changed bool, err error) {
	kind := r.kindOf(object.Data)
	var tracked apiobject.Map
	switch r.Subresource {
	case "":
		patched, err = r.Patch.Apply(object, kind)
	case "status":
		patched, tracked, err = r.status(object, kind)
	case "scale":
		patched, err = r.scale(object, kind)
	default:
		err = fmt.Errorf("invalid subresource value: %q. Must be one of [status scale]", r.Subresource)
	}
	if err != nil {
		return nil, false, err
	}
	changed = !reflect.DeepEqual(patched, object.Data)
	if r.Manager == "" {
		return patched, changed, nil
	}
	if tracked == nil {
		tracked = patched
	}
	recorded, err := r.record(object, tracked, kind)
	apiobject.Carry(patched, recorded, "metadata", "managedFields")
	return patched, changed, err
}

// kindOf also knows the withdrawn versions of built-in kinds and those that are not served, as kubectl does.
func (r Request) kindOf(data apiobject.Map) *apischema.Kind {
	kind := r.Catalog.KindOf(data)
	if !kind.Guessed || kind.APIVersion == "" {
		return kind
	}
	if successor := r.Catalog.Successor(apiobject.RefOf(data)); successor != nil {
		older := *successor
		older.APIVersion = kind.APIVersion
		older.Approximate = true
		return &older
	}
	describeUnserved(kind)
	return kind
}

func (r Request) record(object apiobject.Object, patched apiobject.Map, kind *apischema.Kind) (apiobject.Map, error) {
	if err := apiserver.CheckManagedFields(object); err != nil {
		return nil, err
	}
	if err := validate.Object(object, kind, validate.Types); err != nil {
		return nil, err
	}
	after := apiobject.Object{Data: patched, Node: r.Patch.Node}
	if err := errors.Join(validate.Object(after, kind, validate.Types), apiserver.CheckManagedFields(after)); err != nil {
		return nil, err
	}
	before, now := apiobject.RefOf(object.Data), apiobject.RefOf(patched)
	if before.APIVersion == "" || before.APIVersion != now.APIVersion || before.Kind != now.Kind {
		return nil, errorf(object, source.Of(r.Patch.Node), "managedFields need an apiVersion and kind that stay as they are")
	}
	return apiserver.Client{Kind: kind, Manager: r.Manager, Now: r.Now}.Record(object.Data, after, r.Subresource)
}

func noSubresource(object apiobject.Object, name string) *diag.Problem {
	return errorf(object, object.At(yamlpath.Of("kind")), "its kind has no %s subresource", name)
}

// status patches the whole object, then keeps only what that subresource writes.
// tracked, if set, is what managedFields record instead: of a custom resource, the
// server records the changes to metadata before it drops them.
func (r Request) status(object apiobject.Object, kind *apischema.Kind) (result, tracked apiobject.Map, err error) {
	if !kind.Status && !kind.Guessed {
		return nil, nil, noSubresource(object, "status")
	}
	patched, err := r.Patch.Apply(object, kind)
	if err != nil {
		return nil, nil, err
	}
	result = apiobject.Clone(object.Data)
	apiobject.Carry(result, patched, "status")
	for _, key := range metadataWrittenWithStatus(kind) {
		apiobject.Carry(result, patched, "metadata", key)
	}
	if !kind.BuiltIn && !reflect.DeepEqual(result, object.Data) {
		tracked = apiobject.Clone(result)
		apiobject.Carry(tracked, patched, "metadata")
	}
	return result, tracked, nil
}

// metadataWrittenWithStatus returns the metadata that a kind's status subresource
// lets through. The older kinds let most of it.
func metadataWrittenWithStatus(kind *apischema.Kind) []string {
	if !kind.BuiltIn {
		return nil
	}
	switch kind.Kind {
	case "APIService", "FlowSchema", "PriorityLevelConfiguration", "CustomResourceDefinition", "ResourceClaim", "ServiceCIDR",
		"ValidatingAdmissionPolicy", "VolumeAttachment":
		return nil
	case "Deployment":
		return []string{"annotations", "finalizers", "ownerReferences"}
	case "Pod":
		return []string{"annotations", "finalizers", "labels"}
	}
	return []string{"annotations", "finalizers", "labels", "ownerReferences"}
}

// scale patches the object's Scale, and copies the number of replicas back.
func (r Request) scale(object apiobject.Object, kind *apischema.Kind) (apiobject.Map, error) {
	if kind.Guessed {
		return nil, noSubresource(object, "known scale").Hint("pass its CRD with --schema")
	}
	if kind.Replicas == nil {
		return nil, noSubresource(object, "scale")
	}
	current := apiobject.Get(apiserver.Decode(kind, object.Data), kind.Replicas...)
	observed, _ := apiobject.Get(object.Data, "status", "replicas").(int64)
	scale := apiobject.Map{
		"apiVersion": "autoscaling/v1",
		"kind":       "Scale",
		"spec":       apiobject.Map{},
		"status":     apiobject.Map{"replicas": observed},
	}
	if current != nil && current != int64(0) {
		apiobject.Set(scale, current, "spec", "replicas")
	}
	for _, key := range []string{"creationTimestamp", "name", "namespace", "resourceVersion", "uid"} {
		apiobject.Carry(scale, object.Data, "metadata", key)
	}
	patched, err := r.Patch.Apply(apiobject.Object{Data: scale, Node: object.Node}, &apischema.Kind{})
	if err != nil {
		return nil, err
	}
	wanted := apiobject.Get(patched, "spec", "replicas")
	replicas, isInteger := wanted.(int64)
	if wanted != nil && !isInteger || replicas < 0 || replicas > math.MaxInt32 {
		at := apiobject.Object{Node: r.Patch.Node}.At(yamlpath.Of("spec", "replicas"))
		return nil, errorf(object, at, "spec.replicas of its Scale: expected an integer from 0 to %d", math.MaxInt32)
	}
	result := apiobject.Clone(object.Data)
	if current != replicas {
		apiobject.Set(result, replicas, kind.Replicas...)
	}
	return result, nil
}
