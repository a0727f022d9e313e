package gitops

import (
	"cmp"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/resource"
)

// Applied is an object, where it goes, and how its unit applies it.
type Applied struct {
	Object *resource.Resource
	Scope  Scope
	Address
	Handling
}

// Address identifies an object among all that the units of one Result apply.
type Address struct {
	// Cluster is as Unit.Cluster gives it.
	Cluster     string
	Group, Kind string
	// Namespace is the one that the object finally gets. It is empty if the kind is cluster-scoped, or if nothing gives it one.
	Namespace string
	Name      string
}

// Policy is what the definition of a unit says about applying and removing its objects.
type Policy struct {
	// Suspended holds if the unit neither applies nor prunes anything for now.
	Suspended Reason
	// KeepsRemoved holds if an object that leaves the unit stays in the cluster.
	KeepsRemoved Reason
	// KeepsLast holds if they all stay when none is left.
	KeepsLast Reason
	// SparesAdopted means that the unit deletes no object which another of its kind has applied since.
	SparesAdopted bool
	// PrunesLast means that it deletes only once it has applied all else, and the units that it waits for have too.
	PrunesLast bool
	// LeavesOrphans holds if the objects stay when the unit's definition is deleted.
	LeavesOrphans Reason
	// CreatesNamespace is a namespace that the controller makes before all else, and never deletes.
	CreatesNamespace string
	// Handle says how one of the unit's objects is applied.
	Handle func(*resource.Resource) Handling
	// Ignores, which may be nil, holds if a change of a field alone does not make the unit act.
	// isLeftOut means that the field is not written even when the unit does.
	Ignores func(a Applied, field yamlpath.Path) (why Reason, isLeftOut bool)
}

// Handling is how a controller applies one object. The zero Handling creates it, updates it and prunes it.
type Handling struct {
	Method Method
	// Phase, and within that Wave, order the objects of one unit: each group is applied before the next.
	// A wave is Argo CD's, the weight of a Helm hook, or the stage of a Flux Kustomization.
	// A hook of several phases has the first.
	Phase Phase
	Wave  int
	// IsHook means that the object is applied only at some events, and is no part of what the unit owns.
	IsHook bool
	// IsTransient means that it is a hook which is deleted once it has succeeded.
	IsTransient bool

	// Decrypted and Substituted say whether the object is decrypted, and has its variables filled in, before it is applied.
	Decrypted, Substituted Treatment

	// NotApplied holds if the cluster does not get the object at all.
	NotApplied Reason
	// NotUpdated holds if the object is created, but no edit reaches it afterwards.
	NotUpdated Reason
	// Forced holds if it is deleted and created anew when the server refuses an update.
	Forced Reason
	// Recreated holds if it is deleted and created anew each time that it is applied.
	Recreated Reason
	// NotPruned holds if it stays when it leaves the unit, whatever the Policy.
	NotPruned Reason
	// OutlivesUnit holds if it stays when the unit's definition is deleted, whatever the Policy.
	OutlivesUnit Reason
}

// Treatment says whether a controller does something to an object.
type Treatment int

const (
	// Always is also for the objects of a release, whose values have been treated before.
	Always Treatment = iota
	// ByPlugin is for what only a plugin would do. The Application names none, but one may find the folder by itself.
	ByPlugin
	// Never is certain.
	Never
)

// Method is how an object reaches the API server.
type Method int

const (
	// Written is a plain create or update, or Helm's own patch.
	Written Method = iota
	// ClientSide is kubectl apply, which keeps a copy of the object in an annotation.
	ClientSide
	// ServerSide is server-side apply.
	ServerSide
	// ServerSideIfNew is for a Helm release. One that was first installed on the client side stays there, which no repository shows.
	ServerSideIfNew
)

// Phase is when in the work of a unit an object is applied.
type Phase int

const (
	// ChartCRDs is for the crds folders of a release, which come before its hooks.
	ChartCRDs Phase = iota - 2
	// PreSync is for hooks that must succeed before the ordinary objects are applied.
	PreSync
	// Sync is for the ordinary objects, and for the hooks that come with them.
	Sync
	// PostSync is for hooks that wait for those.
	PostSync
	// Occasional is for hooks that a sound install does not run: those of a failure, a rollback, a deletion or a test.
	Occasional
)

// Reason is a setting that makes a controller act otherwise than it would. The zero Reason does not hold.
type Reason struct {
	// Text continues a sentence after "since". It holds none of the user's text.
	Text string
	// At is the setting, or where it would go.
	At source.Pos
}

// Holds reports whether there is such a setting.
func (r Reason) Holds() bool { return r.Text != "" }

// Policy returns what the unit's definition says. The unit need not be rendered.
func (u *Unit) Policy() Policy { return u.controller.Policy(u) }

// Definer returns the unit whose objects hold the definition. For a unit of an entry that may be any, itself too, or none.
func (u *Unit) Definer() *Unit { return u.definer }

// Cluster names the cluster that the unit's objects go to. It is empty for that of the entries.
func (u *Unit) Cluster() string {
	for above := u; above != nil; above = above.Parent {
		if above.Destination != "" {
			return above.Destination
		}
	}
	return ""
}

// AppliedBy is Applied for all objects of a unit. The slice must not be written.
func (r *Result) AppliedBy(u *Unit) []Applied {
	return r.applied.Get(u, func() ([]Applied, bool) { return r.Applied(u, u.Resources()), true })
}

// Applied says where some objects of a unit go, and how they are applied. With a nil unit, they are objects of the entries.
func (r *Result) Applied(u *Unit, objects []*resource.Resource) []Applied {
	handle := func(*resource.Resource) Handling { return Handling{} }
	var cluster, defaultNamespace string
	if u != nil {
		handle = u.Policy().Handle
		cluster = u.Cluster()
		defaultNamespace = u.DefaultNamespace
	}
	all := make([]Applied, len(objects))
	for i, object := range objects {
		id := object.Id()
		scope := r.ScopeOf(id.Ref())
		address := Address{Cluster: cluster, Group: id.Group(), Kind: id.Kind, Name: id.Name}
		if scope != ClusterScoped {
			address.Namespace = cmp.Or(id.Namespace, defaultNamespace)
		}
		all[i] = Applied{Object: object, Scope: scope, Address: address, Handling: handle(object)}
	}
	return all
}
