package kply

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/kply/kply/internal/input/manifestfiles"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/patch"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// PatchType is the language of a patch.
type PatchType = patch.Type

// A strategic merge patch, a JSON merge patch (RFC 7386) and a JSON patch (RFC 6902).
const (
	PatchStrategic = patch.Strategic
	PatchMerge     = patch.Merge
	PatchJSON      = patch.JSON
)

// PatchOptions configures Patch. The zero value patches every object strategically.
type PatchOptions struct {
	Type PatchType
	// Targets picks objects, each as KIND/NAME. Empty means all.
	Targets []string
	// Schemas holds CRDs or OpenAPI documents, for strategic patches of custom resources.
	Schemas []InputFile
	// Subresource, "status" or "scale", limits the patch as the API server would.
	Subresource string
	// FieldManager, if set, is recorded in managedFields as having made an Update.
	FieldManager string
	// Now is the time of that record. The zero time means the present.
	Now time.Time
}

// PatchResult is the outcome of Patch.
type PatchResult struct {
	// Objects holds the targets, in the order of the manifests.
	Objects  []PatchedObject
	Warnings []Diagnostic
}

// PatchedObject is an object after a patch.
type PatchedObject struct {
	// Ref has "(hidden)" for a name that was made from a Secret's value.
	Ref ObjectRef
	// Object is JSON data. Its numbers are int64 or float64.
	Object map[string]any
	// Changed means that the patch had an effect.
	Changed bool
}

// Patch applies a patch, in YAML or JSON, as kubectl patch --local does.
func Patch(manifests Manifests, change InputFile, options PatchOptions) (*PatchResult, error) {
	r := newManifestReader(manifests)
	objects, err := r.patch(change, options)
	warnings, err := r.conclude(diag.Policy{}, err)
	if err != nil {
		return nil, err
	}
	return &PatchResult{objects, warnings}, nil
}

func (r *manifestReader) patch(change InputFile, options PatchOptions) ([]PatchedObject, error) {
	patchType, err := patch.ParseType(string(cmp.Or(options.Type, PatchStrategic)))
	if err != nil {
		return nil, err
	}
	objects, err := r.read(options.Schemas)
	if err != nil {
		return nil, err
	}
	if len(objects) == 0 {
		return nil, errors.New("no objects passed to patch")
	}
	objects, err = patch.Select(objects, options.Targets, &r.catalog)
	if err != nil {
		return nil, err
	}
	file, err := manifestfiles.Decode(change, r.files, &r.rep)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(objects, func(o apiobject.Object) bool { return o.Data["kind"] == "Secret" }) {
		defer func() { file.Text = "" }() // No message may quote a line of it.
	}
	request := patch.Request{
		Catalog:     &r.catalog,
		Subresource: options.Subresource,
		Manager:     options.FieldManager,
		Now:         orPresent(options.Now),
	}
	request.Patch, err = patch.Parse(patchType, file, &r.rep)
	if err != nil {
		return nil, err
	}
	var patched []PatchedObject
	var errs []error
	for _, object := range objects {
		at := source.Of(request.Patch.Node)
		if err := growth.Pay(request.Patch.Node, r.copies, at, &r.rep); err != nil {
			return nil, err
		}
		data, changed, err := request.Do(object)
		if patchType == PatchJSON && err == nil {
			// Its copies make more than its own size, and they are printed too.
			const copies = 3
			err = r.rep.Spend(at, copies*max(valueCost(data)-valueCost(object.Data), 0))
		}
		patched = append(patched, PatchedObject{secret.ShownRef(apiobject.RefOf(data), object.Node), data, changed})
		errs = append(errs, err)
	}
	return patched, errors.Join(errs...)
}

func valueCost(data apiobject.Map) int64 {
	text := string(apiobject.JSON(data))
	return yamlread.LibraryCost(text) + int64(len(text))*budget.PerByte
}

func orPresent(t time.Time) time.Time {
	if t.IsZero() {
		return time.Now()
	}
	return t
}
