package patch

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apischema"
)

// unservedKinds returns the kinds of an API version that kubectl knows and the
// catalog lacks, because an API server does not store them unless it is told to.
func unservedKinds(apiVersion string) string {
	switch apiVersion {
	case "v1":
		return "Binding RangeAllocation"
	case "admissionregistration.k8s.io/v1alpha1", "admissionregistration.k8s.io/v1beta1":
		return "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding"
	case "apps/v1beta1", "apps/v1beta2", "autoscaling/v1", "extensions/v1beta1":
		return "Scale"
	case "authentication.k8s.io/v1":
		return "SelfSubjectReview TokenRequest TokenReview"
	case "authentication.k8s.io/v1alpha1":
		return "SelfSubjectReview"
	case "authentication.k8s.io/v1beta1":
		return "SelfSubjectReview TokenReview"
	case "authorization.k8s.io/v1", "authorization.k8s.io/v1beta1":
		return "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"
	case "certificates.k8s.io/v1alpha1":
		return "ClusterTrustBundle PodCertificateRequest"
	case "certificates.k8s.io/v1beta1":
		return "ClusterTrustBundle"
	case "coordination.k8s.io/v1alpha2", "coordination.k8s.io/v1beta1":
		return "LeaseCandidate"
	case "internal.apiserver.k8s.io/v1alpha1":
		return "StorageVersion"
	case "policy/v1", "policy/v1beta1":
		return "Eviction"
	case "resource.k8s.io/v1alpha3":
		return "DeviceTaintRule"
	case "storagemigration.k8s.io/v1alpha1":
		return "StorageVersionMigration"
	}
	return ""
}

// describeUnserved makes a Guessed kind fit for a strategic patch, if kubectl
// knows it. All that such a patch needs is which lists are merged.
func describeUnserved(kind *apischema.Kind) {
	if !slices.Contains(strings.Fields(unservedKinds(kind.APIVersion)), kind.Kind) {
		return
	}
	kind.Guessed = false
	kind.BuiltIn = true
	kind.Approximate = true
	mergeBy := func(section, list, key string) {
		merged := &apischema.Schema{Type: apischema.Array, Strategy: "merge", MergeKey: key}
		kind.Schema.Properties[section] = &apischema.Schema{
			Type:       apischema.Object,
			Open:       true,
			Properties: map[string]*apischema.Schema{list: merged},
		}
	}
	switch kind.Kind {
	case "MutatingAdmissionPolicy":
		mergeBy("spec", "matchConditions", "name")
	case "PodCertificateRequest", "StorageVersionMigration":
		mergeBy("status", "conditions", "type")
	}
}
