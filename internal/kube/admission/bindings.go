package admission

import (
	"cmp"

	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/yaml/objectid"
)

const (
	policyGroup = "admissionregistration.k8s.io"
	policyKind  = "ValidatingAdmissionPolicy"
)

// A binding is a ValidatingAdmissionPolicyBinding that denies or warns, with its policy.
type binding struct {
	policyName string
	// policy is the spec of the policy, and own that of the binding.
	policy, own field
	denies      bool
	// parameters holds the objects of the policy's paramKind.
	parameters []parameter
}

type parameter struct {
	Object
	// namespace is empty if its kind is cluster-scoped.
	namespace, name string
}

func bindingsIn(objects []Object, validator *validate.Validator) (bindings []*binding) {
	policies := map[string]field{}
	var specs []field
	for _, object := range objects {
		ref := object.Ref
		switch {
		case ref.Group() != policyGroup:
		case ref.Kind == policyKind:
			policies[ref.Name] = fieldOf(object.Root).get("spec")
		case ref.Kind == policyKind+"Binding":
			specs = append(specs, fieldOf(object.Root).get("spec"))
		}
	}
	parametersByKind := map[objectid.Ref][]parameter{}
	for _, spec := range specs {
		b := &binding{policyName: spec.get("policyName").text(), own: spec, denies: lists(spec.get("validationActions"), "Deny")}
		b.policy = policies[b.policyName]
		if !b.policy.isSet() || !b.denies && !lists(spec.get("validationActions"), "Warn") {
			continue
		}
		if kind := b.parameterKind(); kind.Kind != "" {
			if _, isListed := parametersByKind[kind]; !isListed {
				parametersByKind[kind] = parametersOf(kind, objects, validator.Kind(kind).ClusterScoped)
			}
			b.parameters = parametersByKind[kind]
		}
		bindings = append(bindings, b)
	}
	return bindings
}

func (b *binding) parameterKind() objectid.Ref {
	return objectid.Ref{APIVersion: b.policy.get("paramKind", "apiVersion").text(), Kind: b.policy.get("paramKind", "kind").text()}
}

func parametersOf(kind objectid.Ref, objects []Object, isClusterScoped bool) (found []parameter) {
	for _, object := range objects {
		ref := object.Ref
		if ref.APIVersion != kind.APIVersion || ref.Kind != kind.Kind {
			continue
		}
		each := parameter{Object: object, name: ref.Name}
		if !isClusterScoped {
			each.namespace = cmp.Or(ref.Namespace, object.DefaultNamespace)
		}
		found = append(found, each)
	}
	return found
}

// takesParameters is false if params is null for every request.
func (b *binding) takesParameters() bool {
	return b.policy.get("paramKind").isSet() && b.own.get("paramRef").isSet()
}

// parametersFor returns those that the binding picks for a request in a namespace.
func (b *binding) parametersFor(namespace string) (picked []parameter) {
	ref := b.own.get("paramRef")
	namespace = cmp.Or(ref.get("namespace").text(), namespace)
	for _, each := range b.parameters {
		isPicked := each.name == ref.get("name").text()
		if selector := ref.get("selector"); selector.isSet() {
			isPicked = selects(selector, labelsOf(fieldOf(each.Root))) == yes
		}
		if isPicked && (each.namespace == "" || each.namespace == namespace) {
			picked = append(picked, each)
		}
	}
	return picked
}
