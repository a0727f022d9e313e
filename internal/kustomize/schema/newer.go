package schema

import "github.com/kply/kply/internal/support/diag"

// IsMendedScope reports whether a kind is one of those newer than Version,
// and the release of kustomize has learnt that it is cluster-scoped.
func IsMendedScope(apiVersion, kind string, rep *diag.Reporter) bool {
	isPolicy := kind == "ValidatingAdmissionPolicy" || kind == "ValidatingAdmissionPolicyBinding"
	return isPolicy && apiVersion == "admissionregistration.k8s.io/v1" && rep.Mends(diag.ClusterScoped, diag.AdmissionPolicies)
}

// NewerClusterScoped reports whether a kind of Kubernetes' own is cluster-scoped
// and has versions that came after Version. kustomize takes those for namespaced.
func NewerClusterScoped(group, kind string) bool {
	switch kind {
	case "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding":
		return group == "admissionregistration.k8s.io"
	case "ClusterTrustBundle":
		return group == "certificates.k8s.io"
	case "FlowSchema", "PriorityLevelConfiguration":
		return group == "flowcontrol.apiserver.k8s.io"
	case "IPAddress", "ServiceCIDR", "ClusterCIDR":
		return group == "networking.k8s.io"
	case "DeviceClass", "DeviceTaintRule", "ResourceClass", "ResourceSlice":
		return group == "resource.k8s.io"
	case "VolumeAttributesClass":
		return group == "storage.k8s.io"
	case "StorageVersionMigration":
		return group == "storagemigration.k8s.io"
	}
	return false
}
