package fieldspec

import (
	"errors"
	"slices"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
)

// Add returns specs followed by those of more that are new. As in kustomize, a
// spec is not new if one with its path is there for some of its kinds, even if
// not for all of them.
func Add(specs []settings.FieldSpec, more ...settings.FieldSpec) ([]settings.FieldSpec, error) {
	specs = slices.Clip(specs)
	for _, spec := range more {
		i := slices.IndexFunc(specs, func(old settings.FieldSpec) bool { return old.Path == spec.Path && spec.Has(old.Kinds) })
		if i < 0 {
			specs = append(specs, spec)
		} else if specs[i].Create != spec.Create {
			problem := diag.Errorf(spec.At.Or(specs[i].At), "two field specs for %s differ in create", spec.Path)
			if spec.At.Known() && specs[i].At.Known() {
				return nil, problem.Also(specs[i].At, "the other one is here")
			}
			return nil, problem.Hint("the other one is built in: remove this one, or change its create")
		}
	}
	return specs, nil
}

// Merge returns the specs of a and b together. Either may be nil, for none.
func Merge(a, b *settings.FieldSpecs) (*settings.FieldSpecs, error) {
	switch {
	case b == nil:
		return a, nil
	case (b == defaults() || b == defaultsOf582()) && (a == nil || a == b):
		return b, nil
	case a == nil:
		a = &settings.FieldSpecs{}
	}
	merged := *a
	var errs []error
	theirs := lists(b)
	for i, list := range lists(&merged) {
		var err error
		*list, err = mergeSorted(*list, *theirs[i])
		errs = append(errs, err)
	}
	var err error
	merged.NameReference, err = mergeReferences(a.NameReference, b.NameReference)
	return &merged, errors.Join(append(errs, err)...)
}

// Sorted returns specs in the order in which Merge must be given them.
func Sorted(specs settings.FieldSpecs) *settings.FieldSpecs {
	for _, list := range lists(&specs) {
		*list = slices.Clone(*list)
		settings.SortByKind(*list, kindsOf)
	}
	specs.NameReference = slices.Clone(specs.NameReference)
	settings.SortByKind(specs.NameReference, referentOf)
	return &specs
}

func kindsOf(spec settings.FieldSpec) settings.Kinds { return spec.Kinds }

func referentOf(ref settings.NameReference) settings.Kinds { return ref.Kinds }

func lists(s *settings.FieldSpecs) []*[]settings.FieldSpec {
	return []*[]settings.FieldSpec{
		&s.NamePrefix, &s.NameSuffix, &s.Namespace, &s.CommonLabels, &s.Labels, &s.TemplateLabels,
		&s.VolumeClaimTemplateLabels, &s.CommonAnnotations, &s.VarReference, &s.Images, &s.Replicas,
	}
}

// same reports whether two lists are one and the same. Most lists of most
// configurations are the default ones, which merge with themselves unchanged.
func same(a, b []settings.FieldSpec) bool { return len(a) == len(b) && len(a) > 0 && &a[0] == &b[0] }

func isDefault(list []settings.FieldSpec) bool {
	all := slices.Concat(lists(defaults()), lists(defaultsOf582()))
	return slices.ContainsFunc(all, func(d *[]settings.FieldSpec) bool { return same(*d, list) })
}

func mergeSorted(a, b []settings.FieldSpec) ([]settings.FieldSpec, error) {
	if (len(a) == 0 || same(a, b)) && isDefault(b) {
		return b, nil
	}
	merged, err := Add(a, b...)
	if len(merged) > len(a) {
		settings.SortByKind(merged, kindsOf)
	}
	return merged, err
}

func mergeReferences(a, b []settings.NameReference) ([]settings.NameReference, error) {
	merged := slices.Clone(a)
	for _, ref := range b {
		i := slices.IndexFunc(merged, func(old settings.NameReference) bool { return old.Kinds == ref.Kinds })
		if i < 0 {
			merged = append(merged, ref)
			continue
		}
		if same(merged[i].FieldSpecs, ref.FieldSpecs) {
			continue
		}
		var err error
		merged[i].FieldSpecs, err = Add(merged[i].FieldSpecs, ref.FieldSpecs...)
		if err != nil {
			return nil, err
		}
	}
	if len(merged) > len(a) {
		settings.SortByKind(merged, referentOf)
	}
	return merged, nil
}
