package loss

import (
	"reflect"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/apiserver"
)

// immutableFields returns the well-known fields of a live object that the server
// refuses to change.
func immutableFields(kind string, live apiobject.Map) []string {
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
	switch kind {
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
	case "StatefulSet":
		return []string{"spec.podManagementPolicy", "spec.selector", "spec.serviceName", "spec.volumeClaimTemplates"}
	case "StorageClass":
		return []string{"parameters", "provisioner", "reclaimPolicy", "volumeBindingMode"}
	}
	return nil
}

// immutableChanges returns the fields that differ, and that the server refuses to change.
func immutableChanges(kind *apischema.Kind, before, after apiobject.Map) []string {
	if !kind.BuiltIn {
		return nil
	}
	fields := immutableFields(kind.Kind, before)
	if kind.Kind == "Service" {
		fields = immutableAddress(before, after)
	}
	if fields == nil {
		return nil
	}
	// To write out a default changes nothing.
	before, after = apiserver.Decode(kind, before), apiserver.Decode(kind, after)
	var changed []string
	for _, field := range fields {
		if keys := strings.Split(field, "."); !reflect.DeepEqual(apiobject.Get(before, keys...), apiobject.Get(after, keys...)) {
			changed = append(changed, field)
		}
	}
	if kind.Kind == "PersistentVolumeClaim" && shrinks(before, after) {
		changed = append(changed, "spec.resources.requests.storage")
	}
	return changed
}

// immutableAddress allows for the address that the server gives to a Service that names none.
func immutableAddress(before, after apiobject.Map) []string {
	was, is := apiobject.Text(before, "spec", "clusterIP"), apiobject.Text(after, "spec", "clusterIP")
	hasNone := func(service apiobject.Map) bool { return apiobject.Text(service, "spec", "type") == "ExternalName" }
	if hasNone(before) || hasNone(after) || is == "" || was == "" && is != "None" {
		return nil
	}
	return []string{"spec.clusterIP"}
}

// shrinks reports whether a claim asks for less than it did, and for no more than it is known to have.
func shrinks(before, after apiobject.Map) bool {
	was, wasSet := apiobject.Quantity(apiobject.Get(before, "spec", "resources", "requests", "storage"))
	is, isSet := apiobject.Quantity(apiobject.Get(after, "spec", "resources", "requests", "storage"))
	capacity, known := apiobject.Quantity(apiobject.Get(before, "status", "capacity", "storage"))
	return wasSet && isSet && is.Cmp(was) < 0 && (!known || is.Cmp(capacity) <= 0)
}
