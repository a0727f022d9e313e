package transformers

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/outline"
	"github.com/kply/kply/internal/yaml/scalar"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// References rewrites the fields that name an object by a name it no longer has.
func References(references []settings.NameReference) Transformer {
	return func(m *resmap.ResMap) error {
		index := newReferents(m)
		known := reaches{}
		rulesByKind := map[settings.Kinds][]referenceRule{}
		var errs []error
		for slot, r := range m.All() {
			kind := originalKindsOf(r)
			rules, ok := rulesByKind[kind]
			if !ok {
				rules = rulesFor(kind, references)
				rulesByKind[kind] = rules
			}
			if len(rules) > 0 {
				errs = append(errs, fixReferences(m, slot, rules, index, known))
			}
		}
		return errors.Join(errs...)
	}
}

// referenceRule is a field that may hold the name of an object of some kind.
type referenceRule struct {
	referent settings.Kinds
	spec     *settings.FieldSpec
}

func rulesFor(kind settings.Kinds, references []settings.NameReference) []referenceRule {
	var rules []referenceRule
	for _, reference := range references {
		for i := range reference.FieldSpecs {
			if spec := &reference.FieldSpecs[i]; spec.Has(kind) {
				rules = append(rules, referenceRule{reference.Kinds, spec})
			}
		}
	}
	return rules
}

// referrer is an object whose references are being fixed.
type referrer struct {
	*resource.Resource
	index *referents
	// query holds what the object and the current rule have in common with all their references.
	query query
	// spec is that of the current rule.
	spec *settings.FieldSpec
}

func fixReferences(m *resmap.ResMap, slot int, rules []referenceRule, index *referents, known reaches) error {
	r := referrer{Resource: m.At(slot), index: index}
	var err error
	r.query.reach, err = known.of(m, r.Resource)
	if err != nil {
		return err
	}
	edit := fieldspec.Edit{FieldIn: r.fixField}
	root := r.Outline()
	needsWhole := func(rule referenceRule) bool { return fieldspec.NeedsWhole(originalKindsOf(r.Resource), *rule.spec) }
	if outline.Is(root) && slices.ContainsFunc(rules, needsWhole) {
		root = r.Node()
	}
	for _, rule := range rules {
		r.spec = rule.spec
		r.query.kinds = rule.referent
		r.query.role = settings.Kinds{}
		if strings.HasSuffix(rule.spec.Path, "roleRef/name") {
			r.query.role = roleOf(root)
		}
		root, err = edit.Apply(root, rule.spec)
		if err != nil {
			return diag.Also(err, rule.spec.At, "this makes the field a reference")
		}
	}
	m.Set(slot, resource.Step{Action: resource.ActionReference}, r.Overwritten(root, nil))
	return nil
}

func roleOf(binding *yaml.Node) settings.Kinds {
	group := node.Get(binding, "roleRef", "apiGroup")
	kind := node.Get(binding, "roleRef", "kind")
	if group == nil || kind == nil {
		return settings.Kinds{}
	}
	return settings.Kinds{Group: group.Value, Kind: kind.Value}
}

func (r *referrer) fixField(parent, field *yaml.Node) (*yaml.Node, error) {
	if node.IsList(field) {
		return node.Rewrite(field, func(_, item *yaml.Node) (*yaml.Node, error) { return r.fix(parent, item) })
	}
	return r.fix(parent, field)
}

func (r *referrer) fix(parent, reference *yaml.Node) (*yaml.Node, error) {
	switch {
	case node.IsNull(reference):
		return reference, nil
	case node.IsMap(reference):
		return r.fixMap(reference)
	case node.IsList(reference):
		return nil, diag.Errorf(source.Of(reference), "expected a name, found a list")
	}
	q := r.query
	q.name = reference.Value
	referent, err := r.index.resolve(q, r.Resource, source.Of(reference))
	if referent == nil || !r.follows(q, referent, reference, parent) {
		return reference, err
	}
	return r.copied(reference, referent, "name"), nil
}

// fixMap fixes a reference that is a map with a name, and perhaps a namespace.
func (r *referrer) fixMap(reference *yaml.Node) (*yaml.Node, error) {
	name := node.Get(reference, "name")
	namespace := node.Get(reference, "namespace")
	if name == nil {
		return nil, diag.Errorf(source.Of(reference), "the reference has no name")
	}
	q := r.query
	q.name = name.Value
	q.isMap = true
	q.namespace = node.Raw(namespace)
	q.hasNamespace = namespace != nil
	referent, err := r.index.resolve(q, r.Resource, source.Of(name))
	if referent == nil || !r.follows(q, referent, name, reference) {
		return reference, err
	}
	reference = node.With(reference, "name", r.copied(name, referent, "name"))
	if referent.Id().Namespace == "" {
		return reference, nil
	}
	return node.With(reference, "namespace", r.copied(namespace, referent, "namespace")), nil
}

// copied returns the name or namespace of a referent to take the place of a
// field. It keeps its position, which is that of the rename.
func (r *referrer) copied(field *yaml.Node, referent *referent, key string) *yaml.Node {
	value := node.Get(referent.Node(), "metadata", key)
	if value == nil || field != nil && field.Value == value.Value {
		return field
	}
	switch {
	case field == nil:
		return stringmap.String(source.Of(value), value.Value)
	case field.Style == 0 && scalar.PlainTag(value.Value) != node.TagString &&
		!r.index.m.Report.Keep(diag.ChangedType, source.Of(field),
			"the new %s of %s is read as a number or boolean here", key, referent.Id().Kind):
		return stringmap.String(source.Of(value), value.Value)
	case value.Tag == "" && field.Style == value.Style:
		return value
	}
	return node.Overwritten(field, source.Of(value), "", value.Value)
}
