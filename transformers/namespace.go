package transformers

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

const namespacePath = "metadata/namespace"

// The values of setRoleBindingSubjects.
const (
	subjectsNamedDefault = "defaultOnly"
	allServiceAccounts   = "allServiceAccounts"
	noSubjects           = "none"
)

// Namespace moves objects to a namespace, and writes it where specs lead.
func Namespace(name settings.Text, options settings.NamespaceOptions, specs []settings.FieldSpec) (Transformer, error) {
	subjects := cmp.Or(options.SetRoleBindingSubjects.Value, subjectsNamedDefault)
	if modes := []string{subjectsNamedDefault, allServiceAccounts, noSubjects}; !slices.Contains(modes, subjects) {
		return nil, diag.Errorf(options.SetRoleBindingSubjects.At,
			"expected %s, %s or %s, found %q", modes[0], modes[1], modes[2], subjects)
	}
	mover := newMover(name, options.UnsetOnly, subjects, specs)
	step := resource.Step{Action: "namespace", At: name.At}
	return func(m *resmap.ResMap) error {
		if name.Value == "" {
			return nil
		}
		mover := *mover
		mover.edit.Report = m.Report
		placeChartObjects(m, step, name)
		err := editEach(m, step, func(r *resource.Resource) (*resource.Resource, error) {
			if isFromChart(r) {
				return r, nil
			}
			return mover.move(m, remembered(m, r))
		})
		if err != nil {
			return err
		}
		return diag.Also(m.CheckUnique(), name.At, "this puts them in one namespace")
	}, nil
}

type mover struct {
	edit     fieldspec.Edit
	subjects string
	specs    []settings.FieldSpec
}

func newMover(name settings.Text, unsetOnly bool, subjects string, specs []settings.FieldSpec) *mover {
	plain := node.String(name.At, name.Value)
	set := func(field *yaml.Node) (*yaml.Node, error) {
		switch {
		case unsetOnly && node.Text(field) != "":
			return field, nil
		case node.IsScalar(field) && field.Style == 0:
			return plain, nil
		}
		return overwrite(field, name.At, node.TagString, name.Value)
	}
	return &mover{fieldspec.Edit{Field: set, Create: yaml.ScalarNode, At: name.At}, subjects, specs}
}

func (v *mover) move(m *resmap.ResMap, r *resource.Resource) (*resource.Resource, error) {
	id := r.Id()
	root := treeForSpecs(r, kindsOf(r.Id()), v.specs...)
	var err error
	if m.Namespace(id) != resmap.NoNamespace {
		root, err = v.edit.Apply(root, &settings.FieldSpec{Path: namespacePath, Create: true})
	}
	if err == nil && isBinding(id.Kind) && v.subjects != noSubjects {
		root, err = v.moveSubjects(root)
	}
	kind := kindsOf(id)
	for i := 0; i < len(v.specs) && err == nil; i++ {
		spec := &v.specs[i]
		handled := spec.Path == namespacePath || isBinding(spec.Kind) && spec.Path == "subjects/namespace"
		// Only the core Namespace is renamed, not other kinds of that name.
		if spec.Has(kind) && !handled && (spec.Path != namePath || id.APIVersion == "v1") {
			root, err = v.edit.Apply(root, spec)
		}
	}
	if err != nil {
		return nil, err
	}
	return r.Overwritten(root, m.Report), nil
}

func isBinding(kind string) bool { return kind == "RoleBinding" || kind == "ClusterRoleBinding" }

func (v *mover) moveSubjects(root *yaml.Node) (*yaml.Node, error) {
	subjects := node.Get(root, "subjects")
	if node.IsNull(subjects) {
		return root, nil
	}
	if !node.IsList(subjects) {
		return nil, diag.Errorf(source.Of(subjects), "expected a list of subjects, found %s", node.Describe(subjects))
	}
	key, wanted := "name", "default"
	if v.subjects == allServiceAccounts {
		key, wanted = "kind", "ServiceAccount"
	}
	moved, err := node.Rewrite(subjects, func(_, subject *yaml.Node) (*yaml.Node, error) {
		if !node.IsMap(subject) && !node.IsNull(subject) {
			return nil, diag.Errorf(source.Of(subject), "expected a subject, found %s", node.Describe(subject))
		}
		if value := node.Get(subject, key); value != nil && !node.IsScalar(value) {
			return nil, expectScalar(value)
		} else if node.Text(value) != wanted {
			return subject, nil
		}
		return v.edit.Apply(subject, &settings.FieldSpec{Path: "namespace", Create: true})
	})
	if err != nil {
		return nil, err
	}
	return node.With(root, "subjects", moved), nil
}
