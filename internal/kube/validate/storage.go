package validate

import "slices"

func claim(spec *field) {
	storageBasics(spec)
	requests := spec.get("resources", "requests")
	requests.require("storage")
	requests.get("storage").positiveQuantity()
	// The server drops a dataSource that it does not know, but not a dataSourceRef.
	source := spec.get("dataSourceRef")
	if group := source.get("apiGroup"); group.text() != "" {
		group.follows(dnsSubdomain)
	} else if kind := source.get("kind"); kind.isSet() && kind.isNot("PersistentVolumeClaim") && !group.inDoubt() {
		kind.expected("PersistentVolumeClaim, since there is no apiGroup")
	}
}

func storageBasics(spec *field) {
	spec.require("accessModes")
	for _, class := range spec.pick("storageClassName", "volumeAttributesClassName") {
		if class.value != "" { // That asks for no class.
			class.follows(dnsSubdomain)
		}
	}
	modes := spec.get("accessModes")
	if slices.ContainsFunc(modes.items(), func(mode *field) bool { return mode.is("ReadWriteOncePod") }) {
		for _, mode := range modes.items() {
			if mode.isNot("ReadWriteOncePod") {
				mode.forbid("together with ReadWriteOncePod")
			}
		}
	}
}

func persistentVolume(f *field) {
	spec := f.get("spec")
	storageBasics(spec)
	capacity := spec.get("capacity")
	capacity.require("storage")
	capacity.get("storage").positiveQuantity()
	sources := spec.keysBut("accessModes", "capacity", "claimRef", "mountOptions", "nodeAffinity", "persistentVolumeReclaimPolicy",
		"storageClassName", "volumeAttributesClassName", "volumeMode")
	if !spec.atMostOne(sources...) && !spec.inDoubt() {
		spec.expected("a source, such as csi, nfs, local or hostPath")
	}
	if spec.get("local").isSet() {
		spec.require("nodeAffinity")
	}
	if affinity := spec.get("nodeAffinity"); affinity.isSet() {
		affinity.get("required").require("nodeSelectorTerms")
	}
	spec.get("csi", "driver").follows(driverName)
}

func storageClass(f *field) {
	f.require("provisioner")
	f.get("provisioner").follows(annotationKey)
	if policy := f.get("reclaimPolicy"); policy.value != "" {
		policy.oneOf("Delete", "Retain")
	}
}
