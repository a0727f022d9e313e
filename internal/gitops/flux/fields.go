package flux

import (
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/yaml/node"
)

// specOf decodes the spec of a unit, and warns of the fields that Flux 2.9 does not have where they would bear on its objects.
func specOf[T any](run *gitops.Run, fieldsUnder func(path string) string) (T, error) {
	fields := gitops.Fields{Of: "a " + run.Id.Kind, Under: fieldsUnder}
	return gitops.Decode[T](fields.Pruned(node.Get(run.Definition.Node(), "spec"), run.Report), run.Report)
}

func kustomizationFields(path string) string {
	switch path {
	case "spec":
		return `buildMetadata commonMetadata components decryption deletionPolicy dependsOn force healthCheckExprs healthChecks ignore
			ignoreMissingComponents images interval kubeConfig namePrefix nameSuffix patches path postBuild prune retryInterval
			serviceAccountName sourceRef suspend targetNamespace timeout wait`
	case "spec.postBuild":
		return "substitute substituteFrom substituteStrategy"
	case "spec.postBuild.substituteFrom":
		return "kind name optional"
	}
	return sharedFields(path, "spec.")
}

func releaseFields(path string) string {
	switch path {
	case "spec":
		return `chart chartRef commonMetadata dependsOn driftDetection healthCheckExprs install interval kubeConfig maxHistory
			persistentClient postRenderStrategy postRenderers releaseName rollback serviceAccountName storageNamespace suspend
			targetNamespace test timeout uninstall upgrade values valuesFrom waitStrategy`
	case "spec.chart":
		return "metadata spec"
	case "spec.chart.spec":
		return "chart ignoreMissingValuesFiles interval reconcileStrategy sourceRef valuesFiles verify version"
	case "spec.valuesFrom":
		return "kind literal name optional targetPath valuesKey"
	case "spec.postRenderers":
		return "kustomize"
	case "spec.postRenderers.kustomize":
		return "images patches"
	}
	return sharedFields(path, "spec.postRenderers.kustomize.")
}

// sharedFields covers what both kinds have. Their settings for kustomize lie under a prefix.
func sharedFields(path, prefix string) string {
	switch path {
	case "spec.commonMetadata":
		return "annotations labels"
	case "spec.sourceRef", "spec.chartRef", "spec.chart.spec.sourceRef":
		return "apiVersion kind name namespace"
	case prefix + "images":
		return "digest name newName newTag"
	case prefix + "patches":
		return "patch target"
	case prefix + "patches.target":
		return "annotationSelector group kind labelSelector name namespace version"
	}
	return ""
}
