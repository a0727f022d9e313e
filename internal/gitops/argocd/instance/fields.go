package instance

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// Pruned returns the spec of an Application as the API server stores it, and warns of each field that it drops.
func Pruned(spec *yaml.Node, rep *diag.Reporter) *yaml.Node { return pruned(spec, "spec", rep) }

func pruned(n *yaml.Node, under string, rep *diag.Reporter) *yaml.Node {
	known := strings.Fields(fieldsUnder(under))
	if len(known) == 0 || node.IsEmpty(n) || node.IsScalar(n) {
		return n
	}
	var content []*yaml.Node
	for _, item := range node.Items(n) {
		content = append(content, pruned(item, under, rep))
	}
	for key, value := range node.Entries(n) {
		if slices.Contains(known, key.Value) {
			content = append(content, key, pruned(value, key.Value, rep))
		} else {
			rep.Warn(diag.IgnoredSetting, source.Of(key), "an Application has no field %s under %s", key.Value, under).Hint(diag.DidYouMean(key.Value, known))
		}
	}
	return node.WithContent(n, content)
}

// fieldsUnder lists the fields of the map under a key, as of Argo CD 3.6. It gives "" for one that is not checked.
func fieldsUnder(key string) string {
	switch key {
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
			ignoreMissingComponents images kubeVersion labelIncludeTemplates labelWithoutSelector namePrefix nameSuffix namespace patches replicas version`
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
