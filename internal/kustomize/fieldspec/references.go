package fieldspec

import "github.com/kply/kply/internal/kustomize/settings"

const (
	rbac      = "rbac.authorization.k8s.io//"
	admission = "admissionregistration.k8s.io//"
)

// nameReferences lists, for each kind, the fields that hold its name. kustomize
// also has a rule for IngressClass, but under a group that no object can have.
func nameReferences() []settings.NameReference {
	to := func(referent string, specs ...[]settings.FieldSpec) settings.NameReference {
		return settings.NameReference{Kinds: parseKinds(referent), FieldSpecs: join(specs...)}
	}
	scaled := at("HorizontalPodAutoscaler", "spec/scaleTargetRef/name")
	inWorkloads := func(path string) []settings.FieldSpec {
		return join(
			at("Pod", "spec/"+path),
			at("StatefulSet Deployment ReplicationController Job DaemonSet", podTemplate+path),
			at("CronJob", jobTemplate+path),
		)
	}
	return []settings.NameReference{
		to("Deployment", scaled), to("ReplicationController", scaled), to("ReplicaSet", scaled), to("StatefulSet", scaled),
		to("v1/ConfigMap", configMapReferences()),
		to("v1/Secret", secretReferences()),
		to("v1/Service",
			at("apps//StatefulSet", "spec/serviceName"),
			at("Ingress", "spec/rules/http/paths/backend/serviceName", "spec/backend/serviceName",
				"spec/rules/http/paths/backend/service/name", "spec/defaultBackend/service/name"),
			at("apiregistration.k8s.io//APIService", "spec/service/name"),
			at(admission+"ValidatingWebhookConfiguration "+admission+"MutatingWebhookConfiguration", "webhooks/clientConfig/service")),
		to(rbac+"Role", at(rbac+"RoleBinding", "roleRef/name")),
		to(rbac+"ClusterRole", at(rbac+"RoleBinding "+rbac+"ClusterRoleBinding", "roleRef/name")),
		to("v1/ServiceAccount", at(rbac+"RoleBinding "+rbac+"ClusterRoleBinding", "subjects"), inWorkloads("serviceAccountName")),
		to("v1/PersistentVolumeClaim", inWorkloads("volumes/persistentVolumeClaim/claimName")),
		to("v1/PersistentVolume", at("PersistentVolumeClaim", "spec/volumeName"), at("ClusterRole", "rules/resourceNames")),
		to("storage.k8s.io/v1/StorageClass",
			at("PersistentVolume PersistentVolumeClaim", "spec/storageClassName"),
			at("StatefulSet", "spec/volumeClaimTemplates/spec/storageClassName")),
		to("scheduling.k8s.io/v1/PriorityClass", inWorkloads("priorityClassName")),
		to(admission+"ValidatingAdmissionPolicy", at(admission+"ValidatingAdmissionPolicyBinding", "spec/policyName")),
	}
}

func inPodSpecs(paths []string) []settings.FieldSpec {
	return join(
		at("v1/Pod", under([]string{"spec/"}, paths...)...),
		at("PodTemplate", under([]string{"template/spec/"}, paths...)...),
		at("Deployment ReplicaSet DaemonSet StatefulSet Job", under([]string{podTemplate}, paths...)...),
		at("CronJob", under([]string{jobTemplate}, paths...)...),
	)
}

func inContainers(paths ...string) []string {
	return under([]string{"containers/", "initContainers/"}, paths...)
}

func configMapReferences() []settings.FieldSpec {
	return join(
		inPodSpecs(append(inContainers("env/valueFrom/configMapKeyRef/name", "envFrom/configMapRef/name"),
			"volumes/configMap/name", "volumes/projected/sources/configMap/name")),
		at("Node", "spec/configSource/configMap"),
		at("Role ClusterRole", "rules/resourceNames"),
		at("Ingress", `metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap`),
	)
}

func secretReferences() []settings.FieldSpec {
	return join(
		inPodSpecs(append(inContainers("env/valueFrom/secretKeyRef/name", "envFrom/secretRef/name"),
			"volumes/secret/secretName", "volumes/projected/sources/secret/name", "imagePullSecrets/name")),
		// kustomize lists the first path twice, so a chain of two renames is followed.
		at("Ingress", "spec/tls/secretName", "spec/tls/secretName",
			`metadata/annotations/ingress.kubernetes.io\/auth-secret`,
			`metadata/annotations/nginx.ingress.kubernetes.io\/auth-secret`,
			`metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret`),
		at("ServiceAccount", "imagePullSecrets/name"),
		at("StorageClass", under([]string{"parameters/"}, "secretName", "adminSecretName", "userSecretName", "secretRef")...),
		at("Role ClusterRole", "rules/resourceNames"),
		at("serving.knative.dev/v1/Service", podTemplate+"containers/env/valueFrom/secretKeyRef/name"),
		at("PersistentVolume", "spec/azureFile/secretName"),
	)
}
