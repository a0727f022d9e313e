package apischema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kply/kply/internal/yaml/objectid"
)

// Release is a minor version of Kubernetes: 34 stands for 1.34.
type Release int

const (
	// Assumed is the release of a cluster that names none.
	Assumed Release = 34
	// Newest is the last whose schemas are built in, as are those of all from Assumed on.
	Newest Release = 37
	oldest Release = 16
)

func (r Release) nearestEmbedded() Release { return min(max(r, Assumed), Newest) }

// ParseRelease reads a version such as 1.31 or v1.31.2-gke.1. The empty text is Assumed.
func ParseRelease(text string) (Release, error) {
	if text == "" {
		return Assumed, nil
	}
	rest, isVersion := strings.CutPrefix(strings.TrimPrefix(text, "v"), "1.")
	digits, _, _ := strings.Cut(rest, ".")
	minor, err := strconv.Atoi(digits)
	if !isVersion || err != nil || Release(minor) < oldest {
		return 0, fmt.Errorf("expected a Kubernetes version from %s on, such as %s, found %q", oldest, Assumed, text)
	}
	return Release(minor), nil
}

func (r Release) String() string { return "1." + strconv.Itoa(int(r)) }

// Lifetime says which releases serve some kinds under one API version by default.
type Lifetime struct {
	APIVersion string
	kinds      string
	// Added is 0 for what is older than any release that kply knows, and Removed for what is still served.
	Added, Removed Release
}

// ServedBy reports whether r is within l.
func (l Lifetime) ServedBy(r Release) bool { return l.Added <= r && (l.Removed == 0 || r < l.Removed) }

// Lifetimes returns the API versions that a built-in kind has had, the preferred one first. The list is shared.
func Lifetimes(kind string) []Lifetime { return lifetimesByKind()[kind] }

var lifetimesByKind = sync.OnceValue(func() map[string][]Lifetime {
	byKind := map[string][]Lifetime{}
	for _, l := range lifetimes {
		for kind := range strings.FieldsSeq(l.kinds) {
			byKind[kind] = append(slices.Clip(byKind[kind]), l)
		}
	}
	return byKind
})

// Served returns what the discovery of a release lists by default: each API version, and each with its kinds, as in apps/v1/Deployment.
func Served(r Release) []string {
	var apis []string
	for _, l := range lifetimes {
		if !l.ServedBy(r) {
			continue
		}
		apis = append(apis, l.APIVersion)
		for kind := range strings.FieldsSeq(l.kinds) {
			apis = append(apis, l.APIVersion+"/"+kind)
		}
	}
	// The core group comes first.
	slices.SortFunc(apis, func(a, b string) int {
		return strings.Compare(strings.TrimPrefix(a, "v1"), strings.TrimPrefix(b, "v1"))
	})
	return slices.Compact(apis)
}

// IsBuiltInGroup reports whether the API server itself has ever served a group.
func IsBuiltInGroup(group string) bool {
	if strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") {
		return false
	}
	return slices.ContainsFunc(lifetimes, func(l Lifetime) bool { return objectid.Group(l.APIVersion) == group })
}

// IsClusterScoped tells the scope of a built-in kind that is served by default, and reads no schema for that.
func IsClusterScoped(group, kind string) (isClusterScoped, isKnown bool) {
	isCurrent := func(l Lifetime) bool { return l.Removed == 0 && objectid.Group(l.APIVersion) == group }
	if !slices.ContainsFunc(Lifetimes(kind), isCurrent) {
		return false, false
	}
	return slices.Contains(strings.Fields(clusterScopedKinds), kind), true
}

const clusterScopedKinds = `APIService CSIDriver CSINode CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle
	ComponentStatus CustomResourceDefinition DeviceClass DeviceTaintRule FlowSchema IPAddress IngressClass MutatingAdmissionPolicy
	MutatingAdmissionPolicyBinding MutatingWebhookConfiguration Namespace Node PersistentVolume PriorityClass PriorityLevelConfiguration
	ResourceSlice RuntimeClass SelfSubjectAccessReview SelfSubjectReview SelfSubjectRulesReview ServiceCIDR StorageClass SubjectAccessReview
	StorageVersionMigration TokenReview ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration
	VolumeAttachment VolumeAttributesClass`

const (
	webhookKinds = "MutatingWebhookConfiguration ValidatingWebhookConfiguration"
	reviewKinds  = "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"
	flowKinds    = "FlowSchema PriorityLevelConfiguration"
	rbacKinds    = "ClusterRole ClusterRoleBinding Role RoleBinding"
)

var lifetimes = []Lifetime{
	{"v1", "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim", 0, 0},
	{"v1", "Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount", 0, 0},
	{"admissionregistration.k8s.io/v1", webhookKinds, 0, 0},
	{"admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", 30, 0},
	{"admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding", 36, 0},
	{"apiextensions.k8s.io/v1", "CustomResourceDefinition", 0, 0},
	{"apiregistration.k8s.io/v1", "APIService", 0, 0},
	{"apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", 0, 0},
	{"authentication.k8s.io/v1", "TokenReview", 0, 0},
	{"authentication.k8s.io/v1", "SelfSubjectReview", 28, 0},
	{"authorization.k8s.io/v1", reviewKinds, 0, 0},
	{"autoscaling/v2", "HorizontalPodAutoscaler", 23, 0},
	{"autoscaling/v1", "HorizontalPodAutoscaler", 0, 0},
	{"batch/v1", "Job", 0, 0},
	{"batch/v1", "CronJob", 21, 0},
	{"certificates.k8s.io/v1", "CertificateSigningRequest", 19, 0},
	{"certificates.k8s.io/v1", "ClusterTrustBundle PodCertificateRequest", 37, 0},
	{"coordination.k8s.io/v1", "Lease", 0, 0},
	{"discovery.k8s.io/v1", "EndpointSlice", 21, 0},
	{"events.k8s.io/v1", "Event", 19, 0},
	{"flowcontrol.apiserver.k8s.io/v1", flowKinds, 29, 0},
	{"networking.k8s.io/v1", "NetworkPolicy", 0, 0},
	{"networking.k8s.io/v1", "Ingress IngressClass", 19, 0},
	{"networking.k8s.io/v1", "IPAddress ServiceCIDR", 33, 0},
	{"node.k8s.io/v1", "RuntimeClass", 20, 0},
	{"policy/v1", "PodDisruptionBudget", 21, 0},
	{"rbac.authorization.k8s.io/v1", rbacKinds, 0, 0},
	{"resource.k8s.io/v1", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice", 34, 0},
	{"resource.k8s.io/v1", "DeviceTaintRule", 37, 0},
	{"scheduling.k8s.io/v1", "PriorityClass", 0, 0},
	{"storage.k8s.io/v1", "StorageClass VolumeAttachment", 0, 0},
	{"storage.k8s.io/v1", "CSINode", 17, 0},
	{"storage.k8s.io/v1", "CSIDriver", 18, 0},
	{"storage.k8s.io/v1", "CSIStorageCapacity", 24, 0},
	{"storage.k8s.io/v1", "VolumeAttributesClass", 34, 0},
	{"storagemigration.k8s.io/v1", "StorageVersionMigration", 37, 0},

	{"admissionregistration.k8s.io/v1beta1", webhookKinds, 0, 22},
	{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", 0, 22},
	{"apiregistration.k8s.io/v1beta1", "APIService", 0, 22},
	{"apps/v1beta2", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", 0, 16},
	{"apps/v1beta1", "ControllerRevision Deployment StatefulSet", 0, 16},
	{"authentication.k8s.io/v1beta1", "TokenReview", 0, 22},
	{"authorization.k8s.io/v1beta1", reviewKinds, 0, 22},
	{"autoscaling/v2beta2", "HorizontalPodAutoscaler", 0, 26},
	{"autoscaling/v2beta1", "HorizontalPodAutoscaler", 0, 25},
	{"batch/v1beta1", "CronJob", 0, 25},
	{"certificates.k8s.io/v1beta1", "CertificateSigningRequest", 0, 22},
	{"coordination.k8s.io/v1beta1", "Lease", 0, 22},
	{"discovery.k8s.io/v1beta1", "EndpointSlice", 17, 25},
	{"events.k8s.io/v1beta1", "Event", 0, 25},
	{"flowcontrol.apiserver.k8s.io/v1beta3", flowKinds, 26, 32},
	{"flowcontrol.apiserver.k8s.io/v1beta2", flowKinds, 23, 29},
	{"flowcontrol.apiserver.k8s.io/v1beta1", flowKinds, 20, 26},
	{"networking.k8s.io/v1beta1", "Ingress", 0, 22},
	{"networking.k8s.io/v1beta1", "IngressClass", 18, 22},
	{"node.k8s.io/v1beta1", "RuntimeClass", 0, 25},
	{"policy/v1beta1", "PodDisruptionBudget PodSecurityPolicy", 0, 25},
	{"rbac.authorization.k8s.io/v1beta1", rbacKinds, 0, 22},
	{"scheduling.k8s.io/v1beta1", "PriorityClass", 0, 22},
	{"storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment", 0, 22},
	{"storage.k8s.io/v1beta1", "CSIStorageCapacity", 21, 27},
	{"extensions/v1beta1", "DaemonSet Deployment NetworkPolicy PodSecurityPolicy ReplicaSet", 0, 16},
	{"extensions/v1beta1", "Ingress", 0, 22},
}
