// Package loss tells what a change destroys in a cluster, and whether data goes with it.
package loss

import (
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
	// Recreated is for one that a controller deletes, and then creates again under its name.
	Recreated Cause = "recreated"
	// LeftBehind is for one that stays with its data, while the one that takes its place starts with none.
	LeftBehind Cause = "leftBehind"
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

// OfReplacing returns the Loss of an object that gives way to one of another name.
func OfReplacing(object apiobject.Map) Loss {
	return Loss{Destroys: Replaced, DataAtStake: dataAtStake(object)}
}

// OfRecreating returns the Loss of an object that is deleted, and comes back as another of its name.
func OfRecreating(before, after apiobject.Map) Loss {
	return Loss{Destroys: Recreated, DataAtStake: dataOfRecreated(before, after)}
}

// OfLeaving returns the Loss of an object that stays, while another takes its place. Most lose nothing by that.
func OfLeaving(object apiobject.Map) Loss {
	kind := groupAndKind(object)
	if stores(kind) == "" && (kind != "apps/StatefulSet" || claimTemplates(object) == nil) {
		return Loss{}
	}
	return Loss{Destroys: LeftBehind, DataAtStake: "the data stays with the old object, and the new one starts empty"}
}

// OfChanging returns the Loss when a manifest, or a live object, of some kind becomes another.
func OfChanging(kind *apischema.Kind, before, after apiobject.Map) Loss {
	if !isSameObject(kind, before, after) {
		return OfReplacing(before)
	}
	return OfUpdating(kind, before, after)
}

// OfUpdating is OfChanging for two states that are known to be of one object.
func OfUpdating(kind *apischema.Kind, before, after apiobject.Map) Loss {
	if fields := immutableChanges(kind, before, after); fields != nil {
		return Loss{Destroys: Immutable, ImmutableFields: fields, DataAtStake: dataOfRecreated(before, after)}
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
	losesPods := oldStart < oldEnd && (oldStart < start || end < oldEnd)
	hasClaims := len(apiobject.ListAt(before, "spec", "volumeClaimTemplates")) > 0
	return losesPods && hasClaims && at(after, "spec.persistentVolumeClaimRetentionPolicy.whenScaled") == "Delete"
}

func isSameObject(kind *apischema.Kind, before, after apiobject.Map) bool {
	was, is := apiobject.RefOf(before), apiobject.RefOf(after)
	isDefault := func(namespace string) bool { return namespace == "" || namespace == "default" }
	sameNamespace := was.Namespace == is.Namespace || kind.ClusterScoped || isDefault(was.Namespace) && isDefault(is.Namespace)
	// The kinds of the old group extensions were other views of the same objects.
	sameGroup := was.Group() == is.Group() || was.Group() == "extensions" || is.Group() == "extensions"
	return was.Name == is.Name && sameNamespace && sameGroup
}
