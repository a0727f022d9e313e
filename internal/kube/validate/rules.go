package validate

import (
	"slices"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

// builtInRules checks one value of a built-in kind, once all inside it has been checked.
func builtInRules(f *field) {
	if len(f.schema.Enum) > 0 && (f.value != "" || f.key != "reclaimPolicy") { // That one may be empty.
		f.oneOf(f.schema.Enum...)
	}
	if apiobject.MapAt(f.value) == nil {
		return
	}
	for _, key := range enforced(f.schema) {
		required := f.get(key)
		if value := required.effective(); value == nil || value == "" && !required.isSet() {
			required.missing()
		}
	}
	if rules := rulesOf(f.schema.Name); rules != nil {
		rules(f)
	}
}

// enforced returns the fields of a built-in type without which the server refuses
// an object. OpenAPI's list is not quite that: it tells what Go always prints.
func enforced(s *apischema.Schema) []string {
	switch s.Name {
	case "apps.v1.DaemonSet", "apps.v1.Deployment", "apps.v1.ReplicaSet", "apps.v1.StatefulSet", "batch.v1.CronJob", "batch.v1.Job",
		"autoscaling.v1.HorizontalPodAutoscaler", "autoscaling.v2.HorizontalPodAutoscaler",
		"batch.v1.JobTemplateSpec", "core.v1.PersistentVolumeClaim", "core.v1.Pod", "core.v1.PodTemplateSpec", "core.v1.Service":
		return []string{"spec"}
	case "core.v1.Container":
		return []string{"name", "image"}
	case "core.v1.HTTPHeader", "core.v1.Sysctl":
		return []string{"name"}
	case "core.v1.HostAlias":
		return []string{"ip"}
	case "core.v1.PreferredSchedulingTerm":
		return []string{"weight"}
	case "apiextensions.v1.CustomResourceDefinitionVersion":
		return []string{"name", "schema"}
	case "apiregistration.v1.APIServiceSpec", "batch.v1.PodFailurePolicy", "discovery.v1.EndpointSlice", "scheduling.v1.PriorityClass",
		"core.v1.LimitRangeSpec", "core.v1.NodeSelector", "core.v1.SleepAction",
		"storage.v1.CSIDriver", "storage.v1.CSINode", "storage.v1.CSINodeSpec":
		return nil
	}
	i := slices.Index(s.Required, "lun")
	if i >= 0 {
		return slices.Concat(s.Required[:i], s.Required[i+1:])
	}
	return s.Required
}

// rulesOf returns what the server asks of a built-in type beyond its schema, or nil.
func rulesOf(definition string) func(*field) {
	switch definition {
	case "apps.v1.DaemonSetSpec":
		return daemonSet
	case "apps.v1.DeploymentSpec":
		return deployment
	case "apps.v1.ReplicaSetSpec":
		return replicated
	case "apps.v1.StatefulSetSpec":
		return statefulSet
	case "core.v1.ReplicationControllerSpec":
		return replicationController
	case "batch.v1.Job":
		return job
	case "batch.v1.JobSpec":
		return jobSpec
	case "batch.v1.CronJobSpec":
		return cronJob

	case "core.v1.PodTemplateSpec":
		return podTemplate
	case "core.v1.Pod":
		return appArmorAnnotations
	case "core.v1.PodSpec":
		return pod
	case "core.v1.PodSecurityContext":
		return podSecurity
	case "core.v1.SecurityContext":
		return containerSecurity
	case "core.v1.SeccompProfile", "core.v1.AppArmorProfile":
		return securityProfile
	case "core.v1.Container":
		return container
	case "core.v1.ContainerPort":
		return containerPort
	case "core.v1.Probe":
		return probe
	case "core.v1.LifecycleHandler":
		return lifecycleHandler
	case "core.v1.EnvVar":
		return envVar
	case "core.v1.EnvFromSource":
		return envFrom
	case "core.v1.ResourceFieldSelector":
		return resourceField

	case "core.v1.Toleration":
		return toleration
	case "core.v1.NodeSelectorTerm":
		return nodeSelectorTerm
	case "core.v1.PodAffinityTerm":
		return affinityTerm
	case "core.v1.PreferredSchedulingTerm", "core.v1.WeightedPodAffinityTerm":
		return weightedTerm
	case "core.v1.TopologySpreadConstraint":
		return spreadConstraint
	case "meta.v1.LabelSelector":
		return labelSelector

	case "core.v1.Volume":
		return volume
	case "core.v1.VolumeProjection":
		return projection
	case "core.v1.KeyToPath":
		return keyToPath
	case "core.v1.DownwardAPIVolumeFile":
		return downwardFile
	case "core.v1.HostPathVolumeSource":
		return hostPath
	case "core.v1.NFSVolumeSource":
		return nfs
	case "core.v1.VolumeMount":
		return volumeMount
	case "core.v1.PersistentVolumeClaimSpec":
		return claim
	case "core.v1.PersistentVolume":
		return persistentVolume
	case "storage.v1.StorageClass":
		return storageClass

	case "core.v1.ServiceSpec":
		return service
	case "core.v1.EndpointSubset":
		return endpointSubset
	case "core.v1.ServicePort":
		return servicePort
	case "networking.v1.Ingress":
		return ingress
	case "networking.v1.HTTPIngressPath":
		return ingressPath
	case "networking.v1.IngressBackend":
		return ingressBackend
	case "networking.v1.NetworkPolicyPort":
		return policyPort
	case "networking.v1.NetworkPolicyPeer":
		return policyPeer

	case "autoscaling.v1.HorizontalPodAutoscalerSpec", "autoscaling.v2.HorizontalPodAutoscalerSpec":
		return autoscaler
	case "autoscaling.v2.MetricSpec":
		return metric
	case "autoscaling.v2.HPAScalingRules":
		return scalingRules
	case "policy.v1.PodDisruptionBudgetSpec":
		return disruptionBudget

	case "rbac.v1.PolicyRule":
		return policyRule
	case "rbac.v1.AggregationRule":
		return aggregationRule
	case "rbac.v1.RoleRef":
		return roleRef
	case "rbac.v1.Subject":
		return subject
	case "core.v1.ConfigMap":
		return configMap
	case "core.v1.Secret":
		return secretData
	case "core.v1.ResourceQuotaSpec":
		return quota
	case "core.v1.LimitRangeItem":
		return limitRange
	case "scheduling.v1.PriorityClass":
		return priorityClass

	case "apiextensions.v1.CustomResourceDefinition":
		return customDefinition
	case "admissionregistration.v1.MutatingWebhookConfiguration", "admissionregistration.v1.ValidatingWebhookConfiguration":
		return webhooks
	}
	return nil
}
