// Package loss tells what a change destroys in a cluster, and whether data goes with it.
package loss

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
)

// Cause is why an object does not outlast a change.
type Cause string

// The causes, the gravest first.
const (
	// Deleted is for an object that is in the manifests no longer, so that pruning deletes it.
	Deleted Cause = "deleted"
	// Replaced is for one that has another name, namespace or group, which to a cluster is another object.
	Replaced Cause = "replaced"
	// Immutable is for one that the server refuses to update, so that it must be deleted and created again.
	Immutable Cause = "immutable"
	// ScaledDown is for a StatefulSet that stays, but deletes the claims of the pods that go.
	ScaledDown Cause = "scaledDown"
)

// Loss is how a change destroys one object. The zero Loss destroys nothing.
type Loss struct {
	Destroys Cause `json:"destroys,omitempty"`
	// ImmutableFields are those that change, and cannot.
	ImmutableFields []string `json:"immutableFields,omitempty"`
	// DataAtStake says what goes with the object, if it holds more than its manifest.
	DataAtStake string `json:"dataAtStake,omitempty"`
}

// OfDeleting returns the Loss of an object that goes.
func OfDeleting(object apiobject.Map) Loss {
	return Loss{Destroys: Deleted, DataAtStake: dataAtStake(object)}
}

// OfChanging returns the Loss when a manifest, or a live object, of some kind becomes another.
func OfChanging(kind *apischema.Kind, before, after apiobject.Map) Loss {
	if !isSameObject(kind, before, after) {
		return Loss{Destroys: Replaced, DataAtStake: dataAtStake(before)}
	}
	if fields := immutableChanges(kind, before, after); fields != nil {
		return Loss{Destroys: Immutable, ImmutableFields: fields, DataAtStake: dataAtStake(before)}
	}
	if kind.BuiltIn && kind.Kind == "StatefulSet" && deletesClaimsOfPods(before, after) {
		return Loss{Destroys: ScaledDown, DataAtStake: "the files of the pods that go, whose volume claims are deleted"}
	}
	return Loss{}
}

func deletesClaimsOfPods(before, after apiobject.Map) bool {
	ordinals := func(set apiobject.Map) (start, end int64) {
		start, _ = at(set, "spec.ordinals.start").(int64)
		if count, ok := at(set, "spec.replicas").(int64); ok {
			return start, start + count
		}
		return start, start + 1
	}
	oldStart, oldEnd := ordinals(before)
	start, end := ordinals(after)
	return oldStart < oldEnd && (oldStart < start || end < oldEnd) && len(apiobject.ListAt(before, "spec", "volumeClaimTemplates")) > 0 &&
		at(after, "spec.persistentVolumeClaimRetentionPolicy.whenScaled") == "Delete"
}

func isSameObject(kind *apischema.Kind, before, after apiobject.Map) bool {
	was, is := apiobject.RefOf(before), apiobject.RefOf(after)
	isDefault := func(namespace string) bool { return namespace == "" || namespace == "default" }
	return was.Name == is.Name &&
		(was.Namespace == is.Namespace || kind.ClusterScoped || isDefault(was.Namespace) && isDefault(is.Namespace)) &&
		// The kinds of that old group were other views of the same objects.
		(was.Group() == is.Group() || was.Group() == "extensions" || is.Group() == "extensions")
}

func dataAtStake(object apiobject.Map) string {
	switch ref := apiobject.RefOf(object); ref.Group() + "/" + ref.Kind {
	case "/PersistentVolumeClaim":
		return "the files on its volume"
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
	return ""
}

func volumesOfPods(statefulSet apiobject.Map) string {
	switch spec := apiobject.MapAt(statefulSet, "spec"); {
	case len(apiobject.ListAt(spec, "volumeClaimTemplates")) == 0:
		return ""
	case apiobject.Text(spec, "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete":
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
	return apiobject.Get(object, "spec", "prune") == true || slices.ContainsFunc(apiobject.ListAt(object, "metadata", "finalizers"), func(finalizer any) bool {
		return strings.HasPrefix(apiobject.Text(finalizer), "resources-finalizer.argocd.argoproj.io")
	})
}
