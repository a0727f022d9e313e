package needs

import (
	"slices"
	"strings"
)

// The kinds that several tables speak of.
const (
	configMap      = "ConfigMap"
	secretKind     = "Secret"
	service        = "Service"
	serviceAccount = "ServiceAccount"
	claim          = "PersistentVolumeClaim"
	storageClass   = "StorageClass"
	namespaceKind  = "Namespace"
	gateway        = "Gateway"
	gatewayClass   = "GatewayClass"
	referenceGrant = "ReferenceGrant"
	kustomization  = "Kustomization"
	helmRelease    = "HelmRelease"
	application    = "Application"
	resourceSet    = "ResourceSet"
	fluxInstance   = "FluxInstance"
	inputProvider  = "ResourceSetInputProvider"

	// pods is the kind of what a workload runs.
	pods = "pod"
	// container is what has the ports that its own probes name.
	container = "container"
	// customKind is what a CRD provides, by the name KIND.GROUP.
	customKind = "custom kind"
	// clusterName and clusterURL are what Argo CD knows a destination by.
	clusterName = "cluster name"
	clusterURL  = "cluster URL"
)

const (
	gatewayGroup   = "gateway.networking.k8s.io"
	kustomizeGroup = "kustomize.toolkit.fluxcd.io"
	helmGroup      = "helm.toolkit.fluxcd.io"
	sourceGroup    = "source.toolkit.fluxcd.io"
	operatorGroup  = "fluxcd.controlplane.io"
	argoGroup      = "argoproj.io"
)

// traits is what is usual for the objects of a kind.
type traits struct {
	// habit is how many of the kind a cluster must declare to be taken to declare them all. With 0, no number is enough.
	habit int
	// isSeldomInCharts means that a chart hardly ever makes one for others to name.
	isSeldomInCharts bool
	// isUnique means that one of the same name in another namespace is most likely the one that is meant.
	isUnique bool
	// relatives are the kinds that it is taken for by mistake.
	relatives []string
	// sharesNames means that an object and its relative often have one name on purpose.
	sharesNames bool
	// isSource means that it is one of Flux's sources, which a cluster declares or not all alike.
	isSource bool
}

func traitsOf(kind string) traits {
	switch kind {
	case kustomization, helmRelease:
		return traits{habit: 2, isSeldomInCharts: true, isUnique: true, relatives: []string{kustomization, helmRelease}}
	case resourceSet, inputProvider:
		return traits{habit: 2, isSeldomInCharts: true, isUnique: true}
	case "GitRepository", "OCIRepository", "HelmRepository", "Bucket", "HelmChart", "ExternalArtifact":
		sources := []string{"GitRepository", "OCIRepository", "HelmRepository", "Bucket", "HelmChart", "ExternalArtifact"}
		return traits{habit: 1, isSeldomInCharts: true, isUnique: true, relatives: sources, isSource: true}
	case "Provider", "ImageRepository", "AppProject":
		return traits{habit: 1, isSeldomInCharts: kind != "AppProject", isUnique: true}
	case clusterName, clusterURL:
		return traits{habit: 3, relatives: []string{clusterName, clusterURL}}
	case namespaceKind:
		return traits{habit: 2}
	case configMap:
		return traits{habit: 5, relatives: []string{secretKind}, sharesNames: true}
	case secretKind:
		return traits{relatives: []string{configMap}, sharesNames: true}
	case service, serviceAccount, claim:
		return traits{habit: 5}
	case "Role":
		return traits{habit: 3, relatives: []string{"ClusterRole"}}
	case "ClusterRole":
		return traits{relatives: []string{"Role"}, sharesNames: true}
	case "Deployment", "StatefulSet", "DaemonSet", "Rollout":
		return traits{habit: 1, relatives: []string{"Deployment", "StatefulSet", "DaemonSet", "Rollout"}}
	case "Issuer", "ClusterIssuer":
		return traits{habit: 1, isUnique: true, relatives: []string{"Issuer", "ClusterIssuer"}}
	case "SecretStore", "ClusterSecretStore":
		return traits{habit: 1, isUnique: true, relatives: []string{"SecretStore", "ClusterSecretStore"}}
	case gateway:
		return traits{habit: 1, isUnique: true}
	case referenceGrant:
		return traits{isSeldomInCharts: true}
	}
	return traits{}
}

// isClusterScoped goes by the name of a kind, for lack of its schema.
func isClusterScoped(kind string) bool {
	switch kind {
	case namespaceKind, customKind, clusterName, clusterURL, "CustomResourceDefinition", "PersistentVolume", "APIService", "Node":
		return true
	case "Cluster", "SecretProviderClass":
		return false
	}
	return strings.HasPrefix(kind, "Cluster") || strings.HasSuffix(kind, "Class") || strings.HasSuffix(kind, "WebhookConfiguration")
}

// podTemplateOf returns the path of what holds the metadata and the spec of a workload's pods. That of a Pod is empty.
func podTemplateOf(o *Object) (path []string, isWorkload bool) {
	switch o.qualifiedKind {
	case "Pod":
		return nil, true
	case "Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicaSet.apps", "Job.batch", "ReplicationController",
		"Rollout.argoproj.io", "DeploymentConfig.apps.openshift.io":
		return []string{"spec", "template"}, true
	case "CronJob.batch":
		return []string{"spec", "jobTemplate", "spec", "template"}, true
	}
	return nil, false
}

// isOfController reports whether a custom kind is there wherever Flux or Argo CD runs.
func isOfController(group, kind string) bool {
	return strings.HasSuffix(group, ".toolkit.fluxcd.io") || group == operatorGroup || group == argoGroup && strings.HasPrefix(kind, "App")
}

// isPassive reports whether the name of a custom kind tells that no operator makes pods, Services or the like for it.
func isPassive(kind string) bool {
	endings := []string{
		"Monitor", "Rule", "Probe", "Scrape", "Dashboard", "Policy", "Route", "Middleware", "Filter", "Grant", "VirtualService",
		"Secret", "Store", "Item", "Issuer", "Certificate", "Autoscaler", "ScaledObject", "Endpoint", "Rollout",
	}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(kind, ending) })
}

// isSystemNamespace reports whether the platform itself fills a namespace.
func isSystemNamespace(name string) bool {
	return name == "kube-system" || name == "kube-public" || name == "openshift" || strings.HasPrefix(name, "openshift-")
}
