package patch

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/mergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

func (p Patch) applyStrategic(object apiobject.Object, kind *apischema.Kind) (apiobject.Map, error) {
	if kind.Guessed {
		return nil, diag.Errorf(object.At(yamlpath.Of("kind")),
			"strategic merge patch is not supported for %s, Kind=%s locally, try --type merge", kind.APIVersion, kind.Kind).
			Hint("or pass its CRD with --schema")
	}
	data := apiobject.Clone(object.Data)
	change := apiobject.Clone(apiobject.MapAt(p.Value))
	addCompoundKeys(kind, data)
	addCompoundKeys(kind, change)
	patched, err := apiobject.Guard(func() (apiobject.Map, error) {
		return strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(data, change, rules{
			schema:  kind.Schema,
			builtIn: kind.BuiltIn,
			strict:  p.Node != nil && kind.BuiltIn && !kind.Approximate,
		})
	})
	if err != nil {
		return nil, p.explain(err, object, kind)
	}
	removeCompoundKeys(kind, patched)
	return patched, nil
}

// rules tells the strategic engine how the fields of one map merge.
type rules struct {
	schema  *apischema.Schema
	builtIn bool
	// strict refuses to merge a field that the schema lacks, as kubectl patch does.
	// A patch that was worked out, not written, may meet fields of a newer server.
	strict bool
	// keys leads here from the root, passing over lists.
	keys []string
}

// unknownField is a field that both sides hold, and that the schema lacks.
type unknownField struct {
	parent rules
	key    string
}

func (u unknownField) Error() string {
	return fmt.Sprintf("unable to find api field %q in %s", u.key, u.parent.Name())
}

func (r rules) Name() string { return cmp.Or(strings.Join(r.keys, "."), "the object") }

func (r rules) LookupPatchMetadataForStruct(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	return r.lookUp(key, false)
}

func (r rules) LookupPatchMetadataForSlice(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	return r.lookUp(key, true)
}

func (r rules) lookUp(key string, isList bool) (child rules, meta strategicpatch.PatchMeta, err error) {
	field, known := r.schema.Field(key)
	hasOtherType := isList && field != nil && field.Type != "" && field.Type != apischema.Array
	if r.strict && (!known || hasOtherType) {
		return child, meta, unknownField{r, key}
	}
	child = rules{field, r.builtIn, r.strict, append(r.keys[:len(r.keys):len(r.keys)], key)}
	if isList {
		child.schema = field.Item()
	}
	if strategy, mergeKey := mergingOf(field, r.builtIn); strategy != "" {
		meta.SetPatchStrategies(strings.Split(strategy, ","))
		meta.SetPatchMergeKey(mergeKey)
	}
	return child, meta, nil
}

// mergingOf returns a field's patch strategy. A CRD cannot state one, so there it
// follows from the list's type.
func mergingOf(field *apischema.Schema, builtIn bool) (strategy, mergeKey string) {
	switch {
	case field == nil:
	case field.Strategy != "" || builtIn:
		return field.Strategy, field.MergeKey
	case len(field.Keys()) == 1:
		return "merge", field.Keys()[0]
	case len(field.Keys()) > 1:
		return "merge", compoundKey
	case field.ListType == "set" && field.Items != nil && field.Items.Type != apischema.Object && field.Items.Type != apischema.Array:
		return "merge", ""
	}
	return "", ""
}

// explain puts an error of the engine in words without values, at the field that caused it.
func (p Patch) explain(err error, object apiobject.Object, kind *apischema.Kind) error {
	change := apiobject.Object{Data: apiobject.MapAt(p.Value), Node: p.Node}
	fail := func(path yamlpath.Path, format string, args ...any) *diag.Problem {
		return errorf(object, change.KeyAt(path), format, args...)
	}
	text := err.Error()
	if unknown, ok := errors.AsType[unknownField](err); ok {
		return fail(firstPath(change.Data, nil, append(unknown.parent.keys, unknown.key)), "%v", unknown).Hint("try --type merge")
	}
	if strings.Contains(text, "merge key") {
		for _, side := range []apiobject.Object{change, object} {
			if path, keys := keylessItem(kind, side.Data); path != nil {
				return errorf(object, side.At(path), "%s does not contain declared merge key: %s", path, strings.Join(keys, ", "))
			}
		}
	}
	switch {
	case strings.HasPrefix(text, "unknown patch type"), strings.HasPrefix(text, "merging lists cannot"):
		return fail(badDirective(change.Data), "unknown patch type: expected $patch to be replace or delete")
	case strings.HasPrefix(text, "The order in patch list"):
		return fail(nil, "the order of a list in the patch does not match its $setElementOrder")
	case strings.HasPrefix(text, "list element types are not identical"):
		return fail(nil, "the items of a merged list are not all of one type")
	case strings.HasPrefix(text, "cannot merge lists without merge key"),
		errors.Is(err, mergepatch.ErrNoListOfLists),
		errors.Is(err, mergepatch.ErrBadPatchFormatForPrimitiveList),
		errors.Is(err, mergepatch.ErrBadPatchFormatForRetainKeys),
		errors.Is(err, mergepatch.ErrBadPatchFormatForSetElementOrderList),
		errors.Is(err, mergepatch.ErrPatchContentNotMatchRetainKeys):
		return fail(nil, "%s", text)
	}
	return fail(nil, "the patch does not apply: %v", apiobject.ErrMalformed)
}
