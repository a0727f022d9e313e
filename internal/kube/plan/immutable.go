package plan

import (
	"reflect"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// immutableFields returns the well-known fields of a live object that the server
// refuses to change.
func immutableFields(kind *apischema.Kind, live apiobject.Map) []string {
	if !kind.BuiltIn {
		return nil
	}
	onceSet := func(fields ...string) (set []string) {
		for _, field := range fields {
			if apiobject.Get(live, strings.Split(field, ".")...) != nil {
				set = append(set, field)
			}
		}
		return set
	}
	var sealed []string
	if live["immutable"] == true {
		sealed = []string{"binaryData", "data", "immutable"}
	}
	switch kind.Kind {
	case "ConfigMap":
		return sealed
	case "CustomResourceDefinition":
		return []string{"spec.names.kind", "spec.scope"}
	case "DaemonSet", "Deployment", "ReplicaSet":
		return []string{"spec.selector"}
	case "IngressClass":
		return []string{"spec.controller"}
	case "Job":
		return []string{"spec.completionMode", "spec.selector", "spec.template.spec.containers", "spec.template.spec.initContainers",
			"spec.template.spec.restartPolicy", "spec.template.spec.serviceAccountName", "spec.template.spec.volumes"}
	case "PersistentVolumeClaim":
		return append(onceSet("spec.storageClassName", "spec.volumeName"), "spec.accessModes", "spec.selector", "spec.volumeMode")
	case "PriorityClass":
		return []string{"preemptionPolicy", "value"}
	case "ClusterRoleBinding", "RoleBinding":
		return []string{"roleRef"}
	case "RuntimeClass":
		return []string{"handler"}
	case "Secret":
		return append(sealed, "type")
	case "Service":
		return onceSet("spec.clusterIP")
	case "StatefulSet":
		return []string{"spec.podManagementPolicy", "spec.selector", "spec.serviceName", "spec.volumeClaimTemplates"}
	case "StorageClass":
		return []string{"parameters", "provisioner", "reclaimPolicy", "volumeBindingMode"}
	}
	return nil
}

func warnOfImmutableFields(kind *apischema.Kind, live apiobject.Map, next apiobject.Object, rep *diag.Reporter) {
	if apiobject.Get(next.Data, "spec", "type") == "ExternalName" {
		return // Such a Service gives its address back.
	}
	for _, field := range immutableFields(kind, live) {
		keys := strings.Split(field, ".")
		if !reflect.DeepEqual(apiobject.Get(live, keys...), apiobject.Get(next.Data, keys...)) {
			rep.Warn(diag.ImmutableField, next.At(yamlpath.Of(keys...)), "%s of %s", field, apiobject.Describe(live))
		}
	}
}
