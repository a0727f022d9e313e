package kply

import (
	"errors"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/lastapplied"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// LastAppliedResult is the outcome of ViewLastApplied or SetLastApplied.
type LastAppliedResult struct {
	// Objects has an entry for each manifest, as JSON data whose numbers are int64 or float64.
	Objects  []map[string]any
	Warnings []Diagnostic
}

// SetLastAppliedOptions configures SetLastApplied.
type SetLastAppliedOptions struct {
	// CreateAnnotation adds the annotation where it is absent, which is otherwise an error.
	CreateAnnotation bool
}

// ViewLastApplied returns the configuration that client-side apply stored in each object.
func ViewLastApplied(manifests Manifests) (*LastAppliedResult, error) {
	return newManifestReader(manifests).lastApplied(func(object apiobject.Object) (apiobject.Map, error) {
		if lastapplied.Text(object.Data) == "" {
			return nil, noLastApplied(object).Hint("only client-side apply and --save-config write it")
		}
		return lastapplied.Get(object)
	})
}

// SetLastApplied returns the objects, each with itself as its last-applied configuration.
func SetLastApplied(manifests Manifests, options SetLastAppliedOptions) (*LastAppliedResult, error) {
	r := newManifestReader(manifests)
	return r.lastApplied(func(object apiobject.Object) (apiobject.Map, error) {
		if !lastapplied.Has(object.Data) && !options.CreateAnnotation {
			return nil, noLastApplied(object).Hint("to create the annotation, run the command with --create-annotation")
		}
		return lastapplied.Refreshed(object, &r.catalog, &r.rep), nil
	})
}

func noLastApplied(object apiobject.Object) *diag.Problem {
	return diag.Errorf(object.At(lastapplied.Path()),
		"no last-applied-configuration annotation found on %s", apiobject.Describe(object.Data))
}

func (r *manifestReader) lastApplied(each func(apiobject.Object) (apiobject.Map, error)) (*LastAppliedResult, error) {
	objects, err := r.read(nil)
	if err == nil && len(objects) == 0 {
		err = errors.New("no objects passed to last-applied")
	}
	result := &LastAppliedResult{}
	errs := []error{err}
	if err == nil {
		for _, object := range objects {
			data, err := each(object)
			result.Objects = append(result.Objects, data)
			errs = append(errs, err)
		}
	}
	result.Warnings, err = r.conclude(diag.Policy{}, errors.Join(errs...))
	if err != nil {
		return nil, err
	}
	return result, nil
}

// saveConfig gives every object the annotation that kubectl apply would.
func saveConfig(objects *resmap.ResMap) error {
	roots := manifest.Roots(objects.Resources())
	for _, root := range roots {
		if err := growth.Pay(root, 1, source.Of(root), objects.Report); err != nil {
			return err
		}
	}
	stamped, err := lastapplied.Stamp(roots, objects.Report)
	if err != nil {
		return err
	}
	for slot, object := range objects.All() {
		objects.Set(slot, resource.Step{Action: "--save-config"}, object.WithNode(stamped[0]))
		stamped = stamped[1:]
	}
	return nil
}
