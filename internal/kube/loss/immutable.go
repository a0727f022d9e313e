package loss

import (
	"reflect"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/apiserver"
)

// immutableChanges returns the fields that differ, and that the server refuses to change.
func immutableChanges(kind *apischema.Kind, before, after apiobject.Map) []string {
	u := update{before, after}
	var fields []string
	if kind.BuiltIn {
		fields = u.immutableFields(kind.Kind)
	} else {
		fields = frozenByRule(kind.Schema, "", before, after)
	}
	if len(fields) == 0 {
		return nil
	}
	// To write out a default changes nothing.
	u = update{apiserver.Decode(kind, before), apiserver.Decode(kind, after)}
	var changed []string
	for _, field := range fields {
		if !reflect.DeepEqual(at(u.before, field), at(u.after, field)) {
			changed = append(changed, field)
		}
	}
	return changed
}

// update is a manifest or a live object, and what it is to become.
type update struct{ before, after apiobject.Map }

func at(object apiobject.Map, field string) any {
	return apiobject.Get(object, strings.Split(field, ".")...)
}

// immutableFields returns the fields of a built-in kind that this update must not change.
func (u update) immutableFields(kind string) []string {
	var sealed []string
	if u.before["immutable"] == true {
		sealed = []string{"binaryData", "data", "immutable"}
	}
	switch kind {
	case "CSIDriver":
		return []string{"spec.attachRequired", "spec.volumeLifecycleModes"}
	case "ConfigMap":
		return sealed
	case "CustomResourceDefinition":
		return append([]string{"spec.names.kind", "spec.scope"}, only(u.dropsStoredVersion(), "spec.versions")...)
	case "DaemonSet", "Deployment", "ReplicaSet":
		return []string{"spec.selector"}
	case "EndpointSlice":
		return []string{"addressType"}
	case "IngressClass":
		return []string{"spec.controller"}
	case "Job":
		return u.ofJob()
	case "PersistentVolume":
		return append(u.allUnder("spec", "accessModes", "capacity", "claimRef", "mountOptions", "nodeAffinity",
			"persistentVolumeReclaimPolicy", "storageClassName", "volumeAttributesClassName"), u.onceSet("spec.nodeAffinity")...)
	case "PersistentVolumeClaim":
		return slices.Concat(u.onceSet("spec.storageClassName", "spec.volumeName"),
			u.allUnder("spec", "resources", "storageClassName", "volumeAttributesClassName", "volumeName"),
			only(u.shrinks(), "spec.resources.requests.storage"))
	case "Pod":
		return u.ofPod()
	case "PriorityClass":
		return []string{"preemptionPolicy", "value"}
	case "ResourceClaim", "ResourceClaimTemplate":
		return []string{"spec"}
	case "ResourceQuota":
		return []string{"spec.scopes"}
	case "ClusterRoleBinding", "RoleBinding":
		return []string{"roleRef"}
	case "RuntimeClass":
		return []string{"handler"}
	case "Secret":
		return append(sealed, "type")
	case "Service":
		return u.ofService()
	case "StatefulSet":
		return []string{"spec.podManagementPolicy", "spec.selector", "spec.serviceName", "spec.volumeClaimTemplates"}
	case "StorageClass":
		return []string{"parameters", "provisioner", "reclaimPolicy", "volumeBindingMode"}
	case "VolumeAttributesClass":
		return []string{"driverName", "parameters"}
	}
	return nil
}

func only(condition bool, fields ...string) []string {
	if !condition {
		return nil
	}
	return fields
}

func (u update) onceSet(fields ...string) []string {
	return slices.DeleteFunc(fields, func(field string) bool { return at(u.before, field) == nil })
}

// allUnder returns the fields that either side has in a map, but for the mutable ones.
func (u update) allUnder(parent string, mutable ...string) (fields []string) {
	for _, key := range apiobject.Keys(apiobject.MapAt(at(u.before, parent)), apiobject.MapAt(at(u.after, parent))) {
		if !slices.Contains(mutable, key) {
			fields = append(fields, parent+"."+key)
		}
	}
	return fields
}

func (u update) ofJob() []string {
	// A suspended Job that has never run may still change where it is scheduled.
	waits := at(u.before, "spec.suspend") == true && at(u.before, "status.startTime") == nil
	isElastic := at(u.after, "spec.completionMode") == "Indexed" &&
		reflect.DeepEqual(at(u.after, "spec.completions"), at(u.after, "spec.parallelism"))
	// The default depends on parallelism, but is given only once.
	namesCompletions := at(u.before, "spec.completions") != nil || at(u.after, "spec.completions") != nil
	return slices.Concat(
		[]string{
			"spec.backoffLimitPerIndex", "spec.completionMode", "spec.managedBy", "spec.podFailurePolicy", "spec.selector",
			"spec.successPolicy",
		},
		only(namesCompletions && !isElastic, "spec.completions"),
		only(!waits, "spec.template.metadata.annotations", "spec.template.metadata.labels"),
		u.allUnder("spec.template.spec", only(waits, "affinity", "nodeSelector", "schedulingGates", "tolerations")...))
}

func (u update) ofPod() []string {
	mutable := append([]string{"activeDeadlineSeconds", "schedulingGates", "tolerations"},
		only(at(u.before, "spec.schedulingGates") != nil, "affinity", "nodeSelector")...)
	for _, list := range []string{"containers", "initContainers"} {
		if reflect.DeepEqual(withoutImages(u.before, list), withoutImages(u.after, list)) {
			mutable = append(mutable, list)
		}
	}
	return u.allUnder("spec", mutable...)
}

func withoutImages(pod apiobject.Map, list string) []apiobject.Map {
	containers := apiobject.MapsAt(apiobject.Clone(apiobject.MapAt(pod, "spec")), list)
	for _, container := range containers {
		delete(container, "image")
	}
	return containers
}

// ofService allows for the address that the server gives to a Service that names none.
// One that was headless stays so, whether or not the update is refused.
func (u update) ofService() []string {
	was := apiobject.Text(u.before, "spec", "clusterIP")
	is := apiobject.Text(u.after, "spec", "clusterIP")
	wasType, isType := at(u.before, "spec.type"), at(u.after, "spec.type")
	hasAddress := wasType != "ExternalName" && isType != "ExternalName"
	return slices.Concat(
		only(hasAddress && (was != "" && is != "" || was == "None" || is == "None"), "spec.clusterIP"),
		only(wasType == "LoadBalancer" && isType == "LoadBalancer", "spec.loadBalancerClass"))
}

// shrinks reports whether a claim asks for less than it did, and for no more than it is known to have.
func (u update) shrinks() bool {
	was, wasSet := apiobject.Quantity(at(u.before, "spec.resources.requests.storage"))
	is, isSet := apiobject.Quantity(at(u.after, "spec.resources.requests.storage"))
	capacity, known := apiobject.Quantity(at(u.before, "status.capacity.storage"))
	return wasSet && isSet && is.Cmp(was) < 0 && (!known || is.Cmp(capacity) <= 0)
}

// dropsStoredVersion reports whether a CRD loses a version in which objects are known to be stored.
func (u update) dropsStoredVersion() bool {
	kept := map[string]bool{}
	for _, version := range apiobject.MapsAt(u.after, "spec", "versions") {
		kept[apiobject.Text(version, "name")] = true
	}
	return slices.ContainsFunc(apiobject.MapsAt(u.before, "spec", "versions"), func(version apiobject.Map) bool {
		name := apiobject.Text(version, "name")
		return !kept[name] &&
			(version["storage"] == true || slices.Contains(apiobject.ListAt(u.before, "status", "storedVersions"), any(name)))
	})
}

// frozenByRule returns the fields that a CRD holds to their old values with the usual rule. That applies only if both sides have the field.
func frozenByRule(s *apischema.Schema, prefix string, before, after apiobject.Map) (fields []string) {
	isFrozen := func(rule apischema.Rule) bool {
		expression := strings.Join(strings.Fields(rule.Expression), "")
		return expression == "self==oldSelf" || expression == "oldSelf==self"
	}
	for _, key := range apiobject.Keys(before) {
		switch {
		case s == nil || s.Properties[key] == nil || before[key] == nil || after[key] == nil:
		case s.Properties[key].Constraints != nil && slices.ContainsFunc(s.Properties[key].Constraints.Rules, isFrozen):
			fields = append(fields, prefix+key)
		default:
			fields = append(fields,
				frozenByRule(s.Properties[key], prefix+key+".", apiobject.MapAt(before, key), apiobject.MapAt(after, key))...)
		}
	}
	return fields
}
