package chart

import (
	"strings"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
)

// kubeVersion is the version of Kubernetes that helm sees, unless it is told another.
const kubeVersion = "1.34.3"

// served is what the discovery of that version lists by default: each API version, with its kinds.
const served = `v1 Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount
admissionregistration.k8s.io/v1 MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration
apiextensions.k8s.io/v1 CustomResourceDefinition
apiregistration.k8s.io/v1 APIService
apps/v1 ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet
authentication.k8s.io/v1 SelfSubjectReview TokenReview
authorization.k8s.io/v1 LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview
autoscaling/v1 HorizontalPodAutoscaler
autoscaling/v2 HorizontalPodAutoscaler
batch/v1 CronJob Job
certificates.k8s.io/v1 CertificateSigningRequest
coordination.k8s.io/v1 Lease
discovery.k8s.io/v1 EndpointSlice
events.k8s.io/v1 Event
flowcontrol.apiserver.k8s.io/v1 FlowSchema PriorityLevelConfiguration
networking.k8s.io/v1 IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR
node.k8s.io/v1 RuntimeClass
policy/v1 PodDisruptionBudget
rbac.authorization.k8s.io/v1 ClusterRole ClusterRoleBinding Role RoleBinding
resource.k8s.io/v1 DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice
scheduling.k8s.io/v1 PriorityClass
storage.k8s.io/v1 CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment VolumeAttributesClass`

// builtInAPIVersions spells served as a chart asks for it: apps/v1, and apps/v1/Deployment.
func builtInAPIVersions() []string {
	var all []string
	for line := range strings.Lines(served) {
		words := strings.Fields(line)
		all = append(all, words[0])
		for _, kind := range words[1:] {
			all = append(all, words[0]+"/"+kind)
		}
	}
	return all
}

// Kubernetes returns the version and the APIs that helm is told of, for a unit that may name its own.
func Kubernetes(run *gitops.Run, version string, apiVersions []string) (string, []string) {
	t := Release{Options: helm.Options{KubeVersion: version, APIVersions: apiVersions}}.template(run)
	return t.KubeVersion, t.APIVersions
}
