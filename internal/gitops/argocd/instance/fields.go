package instance

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
)

// Pruned returns the spec of an Application as the API server stores it, and warns of each field that it drops.
func Pruned(spec *yaml.Node, rep *diag.Reporter) *yaml.Node {
	return gitops.Fields{Of: "an Application", Under: fieldsUnder}.Pruned(spec, rep)
}

// fieldsUnder is as of Argo CD 3.6, where the last key of a path is enough to go by.
func fieldsUnder(path string) string {
	switch path[strings.LastIndexByte(path, '.')+1:] {
	case "spec":
		return "destination ignoreDifferences info project revisionHistoryLimit source sourceHydrator sources syncPolicy"
	case "destination":
		return "name namespace server"
	case "ignoreDifferences":
		return "group jqPathExpressions jsonPointers kind managedFieldsManagers name namespace"
	case "source", "sources":
		return "chart directory helm kustomize name path plugin ref repoURL tagPrefix targetRevision"
	case "directory":
		return "disableExtensionFilter exclude include jsonnet recurse"
	case "helm":
		return `apiVersions fileParameters ignoreMissingValueFiles kubeVersion namespace parameters passCredentials releaseName
			skipCrds skipSchemaValidation skipTests valueFiles values valuesObject version`
	case "kustomize":
		return `apiVersions commonAnnotations commonAnnotationsEnvsubst commonLabels components forceCommonAnnotations forceCommonLabels
			ignoreMissingComponents images kubeVersion labelIncludeTemplates labelWithoutSelector namePrefix nameSuffix namespace
			patches replicas version`
	case "patches":
		return "options patch path target"
	case "target":
		return "annotationSelector group kind labelSelector name namespace version"
	case "syncPolicy":
		return "automated managedNamespaceMetadata retry syncOptions"
	case "automated":
		return "allowEmpty enabled prune selfHeal"
	case "retry":
		return "backoff limit refresh"
	}
	return ""
}
