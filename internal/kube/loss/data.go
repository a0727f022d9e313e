package loss

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
)

// stores tells, by group and kind, the objects that hold an application's data, so that another of the kind starts without it.
func stores(groupAndKind string) string {
	switch groupAndKind {
	case "/PersistentVolumeClaim":
		return "the files on its volume"
	case "postgresql.cnpg.io/Cluster", "acid.zalan.do/postgresql":
		return "its databases"
	case "objectbucket.io/ObjectBucketClaim":
		return "the files in its bucket, unless that is retained"
	}
	return ""
}

func groupAndKind(object apiobject.Map) string {
	ref := apiobject.RefOf(object)
	return ref.Group() + "/" + ref.Kind
}

func dataAtStake(object apiobject.Map) string {
	switch groupAndKind(object) {
	case "/PersistentVolume":
		return "the files on this volume, unless it is retained"
	case "/Namespace":
		return "every object in this namespace, volume claims included"
	case "apiextensions.k8s.io/CustomResourceDefinition":
		return "every object of this kind, in all namespaces"
	case "apps/StatefulSet":
		return volumesOfPods(object)
	case "snapshot.storage.k8s.io/VolumeSnapshot", "snapshot.storage.k8s.io/VolumeSnapshotContent":
		return "the snapshot, unless it is retained"
	case "helm.toolkit.fluxcd.io/HelmRelease":
		return "all that the release has installed"
	case "kustomize.toolkit.fluxcd.io/Kustomization", "argoproj.io/Application":
		if deletesWhatItDeployed(object) {
			return "all that it has deployed"
		}
	}
	return stores(groupAndKind(object))
}

// dataOfRecreated is dataAtStake for an object that comes back under its name.
func dataOfRecreated(before, after apiobject.Map) string {
	isFoundAgain := func(name string) bool { return slices.Contains(claimTemplates(after), name) }
	isLost := func(name string) bool { return deletesClaims(before) || !isFoundAgain(name) }
	if groupAndKind(before) == "apps/StatefulSet" && !slices.ContainsFunc(claimTemplates(before), isLost) {
		return ""
	}
	return dataAtStake(before)
}

func claimTemplates(statefulSet apiobject.Map) (names []string) {
	for _, template := range apiobject.ListAt(statefulSet, "spec", "volumeClaimTemplates") {
		names = append(names, apiobject.Text(template, "metadata", "name"))
	}
	return names
}

func deletesClaims(statefulSet apiobject.Map) bool {
	return apiobject.Text(statefulSet, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
}

func volumesOfPods(statefulSet apiobject.Map) string {
	switch {
	case claimTemplates(statefulSet) == nil:
		return ""
	case deletesClaims(statefulSet):
		return "the files on its pods' volumes, which are deleted with it"
	}
	return "its pods' volumes are kept, but under any other name pods start with empty ones"
}

func deletesWhatItDeployed(object apiobject.Map) bool {
	switch apiobject.Text(object, "spec", "deletionPolicy") {
	case "Orphan":
		return false
	case "Delete", "WaitForTermination":
		return true
	}
	cascades := func(finalizer any) bool {
		return strings.HasPrefix(apiobject.Text(finalizer), "resources-finalizer.argocd.argoproj.io")
	}
	return apiobject.Get(object, "spec", "prune") == true || slices.ContainsFunc(apiobject.ListAt(object, "metadata", "finalizers"), cascades)
}
