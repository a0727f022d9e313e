package apiserver

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

// scheme is all that the field manager asks of a server's Go types, for one kind
// held as plain data. Every version of the kind is taken to have the same shape.
type scheme struct {
	kind *apischema.Kind
	root typed.ParseableType
}

func newScheme(kind *apischema.Kind) scheme {
	types := typeBuilder{names: map[*apischema.Schema]*string{}, types: slices.Clone(typed.DeducedParseableType.Schema.Types)}
	root := types.ref(kind.Schema)
	return scheme{kind, typed.ParseableType{Schema: &smd.Schema{Types: types.types}, TypeRef: root}}
}

func (s scheme) ObjectToTyped(object runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	return s.root.FromUnstructured(contentOf(object), options...)
}

func (scheme) TypedToObject(value *typed.TypedValue) (runtime.Object, error) {
	return &unstructured.Unstructured{Object: apiobject.MapAt(value.AsValue().Unstructured())}, nil
}

func (s scheme) New(schema.GroupVersionKind) (runtime.Object, error) {
	return &unstructured.Unstructured{Object: blank(s.kind)}, nil
}

// Default leaves defaults to Decode.
func (scheme) Default(runtime.Object) {}

func (scheme) ConvertToVersion(object runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	from := object.GetObjectKind().GroupVersionKind()
	to, ok := target.KindForGroupVersionKinds([]schema.GroupVersionKind{from})
	if !ok || to == from {
		return object, nil
	}
	converted := &unstructured.Unstructured{Object: maps.Clone(contentOf(object))}
	converted.SetGroupVersionKind(to)
	return converted, nil
}

func (scheme) Convert(_, _, _ any) error { return errors.ErrUnsupported }

func (scheme) ConvertFieldLabel(_ schema.GroupVersionKind, _, _ string) (string, string, error) {
	return "", "", errors.ErrUnsupported
}

func contentOf(object runtime.Object) apiobject.Map {
	return object.(runtime.Unstructured).UnstructuredContent()
}

// typeBuilder turns Schemas into the field manager's types. Every map also takes
// fields that its schema lacks, because a live object may come from a newer server.
type typeBuilder struct {
	names map[*apischema.Schema]*string
	types []smd.TypeDef
}

func (b *typeBuilder) ref(s *apischema.Schema) smd.TypeRef {
	if s == nil || s.Type == "" && s.Properties == nil && s.Name == "" {
		return typed.DeducedParseableType.TypeRef
	}
	if s.Type != "" && s.Type != apischema.Object && s.Type != apischema.Array {
		return smd.TypeRef{Inlined: smd.Atom{Scalar: new(smd.Untyped)}}
	}
	if b.names[s] == nil {
		b.names[s] = new(strconv.Itoa(len(b.names)))
		atom := b.atom(s)
		b.types = append(b.types, smd.TypeDef{Name: *b.names[s], Atom: atom})
	}
	return smd.TypeRef{NamedType: b.names[s]}
}

func (b *typeBuilder) atom(s *apischema.Schema) smd.Atom {
	var atom smd.Atom
	if s.Type == "" {
		atom.Scalar = new(smd.Untyped)
	}
	if s.Type != apischema.Object {
		atom.List = &smd.List{ElementType: b.ref(s.Items), ElementRelationship: smd.Atomic, Keys: s.Keys()}
		if s.ListType == "set" || len(s.Keys()) > 0 || s.ListType == "" && s.Strategy == "merge" {
			atom.List.ElementRelationship = smd.Associative
		}
	}
	if s.Type != apischema.Array {
		atom.Map = &smd.Map{ElementType: b.ref(s.Values)}
		if s.MapType == "atomic" {
			atom.Map.ElementRelationship = smd.Atomic
		}
		for key, field := range s.Properties {
			atom.Fields = append(atom.Fields, smd.StructField{Name: key, Type: b.ref(field), Default: keyDefault(field)})
		}
	}
	return atom
}

// keyDefault is the value of a field that is a list's key, in an item that lacks it.
func keyDefault(field *apischema.Schema) any {
	if field.Default == nil && field.Zero != apischema.ZeroKept {
		return zeroOf(field)
	}
	return field.Default
}
