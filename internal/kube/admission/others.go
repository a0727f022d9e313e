package admission

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/objectid"
)

// otherEngines is what else bears on admission, and is not evaluated.
type otherEngines struct {
	// policies counts the policies of each engine. The one note about them all is placed at first.
	policies map[string]int
	first    *yaml.Node

	// mutatesAll means that something may change any object before it is judged.
	// mutated holds the resources that mutating webhooks are registered for.
	mutatesAll bool
	mutated    map[string]bool
}

// engineOf names the engine whose policy an object is, or is empty.
func engineOf(ref objectid.Ref) string {
	isPolicy := strings.HasSuffix(ref.Kind, "Policy") || strings.HasSuffix(ref.Kind, "PolicyGroup")
	switch group := ref.Group(); {
	case group == "kyverno.io" && (ref.Kind == "ClusterPolicy" || ref.Kind == "Policy"), group == "policies.kyverno.io" && isPolicy:
		return "Kyverno"
	case group == "constraints.gatekeeper.sh", group == "mutations.gatekeeper.sh":
		return "Gatekeeper"
	case group == "policies.kubewarden.io" && isPolicy:
		return "Kubewarden"
	case group == "policy.jspolicy.com" && isPolicy:
		return "jsPolicy"
	case group == "policy.sigstore.dev" && isPolicy:
		return "Sigstore"
	case group == policyGroup && ref.Kind == "MutatingAdmissionPolicy":
		return ref.Kind
	}
	return ""
}

func (o *otherEngines) add(ref objectid.Ref, root *yaml.Node) {
	object := fieldOf(root)
	switch {
	case ref.Group() == policyGroup && ref.Kind == "MutatingWebhookConfiguration":
		for _, webhook := range object.get("webhooks").items() {
			o.addMutated(webhook.get("rules"))
		}
	case ref.Group() == policyGroup && ref.Kind == "MutatingAdmissionPolicy":
		o.addMutated(object.get("spec", "matchConstraints", "resourceRules"))
	case strings.HasSuffix(ref.Group(), ".openshift.io"):
		// Its security context constraints fill in what a restricted pod needs.
		o.setMutated("pods")
	}

	engine := engineOf(ref)
	if engine == "" {
		return
	}
	if o.policies == nil {
		o.policies = map[string]int{}
		o.first = root
	}
	o.policies[engine]++
	o.mutatesAll = o.mutatesAll || mutates(ref, object.get("spec"))
}

// mutates is for the policies of the engines that are not part of Kubernetes.
func mutates(ref objectid.Ref, spec field) bool {
	hasMutation := func(rule field) bool { return rule.get("mutate").isSet() }
	return ref.Group() == "mutations.gatekeeper.sh" ||
		strings.HasSuffix(ref.Kind, "MutatingPolicy") ||
		spec.get("mutating").is("true") ||
		spec.get("type").text() == "Mutating" ||
		slices.ContainsFunc(spec.get("rules").items(), hasMutation)
}

func (o *otherEngines) addMutated(rules field) {
	for _, rule := range rules.items() {
		for _, resource := range rule.get("resources").items() {
			name := strings.TrimSuffix(resource.text(), "/*")
			if name != "*" {
				o.setMutated(name)
				continue
			}
			for _, group := range rule.get("apiGroups").items() {
				o.setMutated(group.text() + "/*")
			}
		}
	}
}

func (o *otherEngines) setMutated(resource string) {
	if o.mutated == nil {
		o.mutated = map[string]bool{}
	}
	o.mutated[resource] = true
}

// mayMutate reports whether the cluster has something that may change an object, given the plurals that its kind may have.
func (o *otherEngines) mayMutate(group string, resources ...string) bool {
	isMutated := func(resource string) bool { return o.mutated[resource] }
	return o.mutatesAll || slices.ContainsFunc(resources, isMutated) || isMutated("*/*") || isMutated(group+"/*")
}

// note reports all the policies at once, and so does nothing unless root is the first of them.
func (o *otherEngines) note(root *yaml.Node, rep *diag.Reporter) {
	if root != o.first {
		return
	}
	var counts []string
	for _, engine := range slices.Sorted(maps.Keys(o.policies)) {
		counts = append(counts, fmt.Sprintf("%s (%d)", engine, o.policies[engine]))
	}
	rep.Warn(diag.PolicyNotEvaluated, fieldOf(root).get("kind").place(), "the policies of %s", strings.Join(counts, ", ")).
		Hint("to evaluate them, give the output of kply render to their own tool")
}
