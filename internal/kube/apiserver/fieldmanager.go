package apiserver

import (
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// ErrConflict is wrapped by the error of an apply that would change another manager's field.
var ErrConflict = errors.New("conflict")

// fieldManager runs apimachinery's field manager for one write.
type fieldManager struct {
	Client
	scheme       scheme
	subresource  string
	ignoreStatus bool
}

func (c Client) fieldManager(subresource string, ignoreStatus bool) fieldManager {
	return fieldManager{c, newScheme(c.Kind), subresource, ignoreStatus}
}

func (f fieldManager) update(live apiobject.Map, next apiobject.Object) (apiobject.Map, error) {
	if err := f.checkShape(next, typed.AllowDuplicates); err != nil {
		return nil, err
	}
	engine, err := f.engine()
	if err != nil {
		return nil, err
	}
	before, after := wrap(live), wrap(next.Data)
	watch := startStopwatch(before.Object, after.Object)
	result, err := engine.Update(before, after, f.Manager)
	if err != nil {
		return nil, errUntracked(next)
	}
	data := contentOf(result)
	watch.stop(data, f.Now)
	return data, nil
}

func (f fieldManager) apply(live apiobject.Map, config apiobject.Object, force bool) (apiobject.Map, error) {
	if apiobject.Get(config.Data, "metadata", managedFields) != nil {
		return nil, diag.Errorf(config.At(yamlpath.Of("metadata", managedFields)),
			"%s: metadata.managedFields must be nil", apiobject.Describe(config.Data)).Hint("remove them from the manifest")
	}
	if err := f.checkShape(config); err != nil {
		return nil, err
	}
	engine, err := f.engine()
	if err != nil {
		return nil, err
	}
	before := wrap(live)
	watch := startStopwatch(before.Object)
	result, err := engine.Apply(before, wrap(config.Data), f.Manager, force)
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsConflict(err) {
		return nil, conflictError(config, status, len(entriesOf(live)) > 0)
	}
	if err != nil {
		return nil, errUntracked(config)
	}
	data := contentOf(result)
	watch.stop(data, f.Now)
	return data, nil
}

func (f fieldManager) engine() (*managedfields.FieldManager, error) {
	ignored := map[fieldpath.APIVersion]fieldpath.Filter{}
	if f.ignoreStatus {
		status := fieldpath.NewSet(fieldpath.MakePathOrDie("status"))
		ignored[fieldpath.APIVersion(f.Kind.APIVersion)] = fieldpath.NewExcludeSetFilter(status)
	}
	gvk := schema.FromAPIVersionAndKind(f.Kind.APIVersion, f.Kind.Kind)
	return managedfields.NewDefaultFieldManager(f.scheme, f.scheme, f.scheme, f.scheme, gvk, gvk.GroupVersion(), f.subresource, ignored)
}

// checkShape reports what would stop the field manager, in words that quote no value.
func (f fieldManager) checkShape(object apiobject.Object, options ...typed.ValidationOptions) error {
	_, err := f.scheme.ObjectToTyped(&unstructured.Unstructured{Object: object.Data}, options...)
	faults, _ := errors.AsType[typed.ValidationErrors](err)
	var errs []error
	for _, fault := range faults {
		field, reason := fault.Path, "value does not fit the schema"
		if key, ok := strings.CutPrefix(fault.ErrorMessage, "duplicate entries for key "); ok {
			field, reason = field+key, fault.ErrorMessage
		} else if strings.Contains(fault.ErrorMessage, "associative list") {
			reason = "an item lacks the keys that tell it from the others"
		}
		errs = append(errs, diag.Errorf(object.At(resolve(object.Data, field)),
			"%s: %s: %s", apiobject.Describe(object.Data), fault.Path, reason))
	}
	return errors.Join(errs...)
}

// errUntracked stands for an error of the field manager, whose own text holds values.
func errUntracked(object apiobject.Object) error {
	return diag.Errorf(object.At(nil), "%s: cannot work out managedFields: the object that it replaces does not fit the schema",
		apiobject.Describe(object.Data))
}

// conflict is the server's own message.
type conflict string

func (c conflict) Error() string { return string(c) }

func (conflict) Unwrap() error { return ErrConflict }

func conflictError(config apiobject.Object, status *apierrors.StatusError, tracked bool) error {
	var first yamlpath.Path
	for _, cause := range status.Status().Details.Causes {
		if path := resolve(config.Data, cause.Field); first == nil || path.String() < first.String() {
			first = path
		}
	}
	hint := "take the fields over with --force-conflicts, leave them out of the manifest, or give them their live values"
	if !tracked {
		hint = "the live object has no managedFields: fetch it with --show-managed-fields"
	}
	return diag.Errorf(config.At(first), "%s: %w", apiobject.Describe(config.Data), conflict(status.Error())).Hint(hint)
}

func wrap(data apiobject.Map) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: apiobject.Clone(data)}
}
