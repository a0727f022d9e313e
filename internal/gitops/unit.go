package gitops

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Id names a unit.
type Id struct{ Kind, Namespace, Name string }

// String returns KIND/NAMESPACE/NAME.
func (id Id) String() string { return id.Kind + "/" + id.Namespace + "/" + id.Name }

func (id Id) compare(other Id) int {
	return cmp.Or(cmp.Compare(id.Kind, other.Kind), cmp.Compare(id.Namespace, other.Namespace), cmp.Compare(id.Name, other.Name))
}

// Unit is a unit in the tree of one cluster.
type Unit struct {
	Id
	// Definition is the unit's own object, as the cluster has it.
	Definition *resource.Resource
	// Parent is the unit that renders Definition. It is nil for a unit of an entry.
	Parent *Unit
	*Rendering

	controller Controller
	// definer is the unit whose objects hold Definition. For a unit of an entry that may be any, itself too.
	definer *Unit
	// above is the Report of the Rendering that made Definition, whose Secrets may be in it.
	above *diag.Reporter
	// isProvisional means that a unit which is not rendered would put another definition in its place.
	isProvisional bool
	// rival is another definition, meant for another cluster.
	rival *resource.Resource
}

// Rendering is what came of rendering a unit once. It is never changed, so several Results may share it.
type Rendering struct {
	// Output and Documents, which holds each object as it is printed, are empty if Err is set.
	Output
	Documents emit.Stream
	Err       error
	Report    *diag.Reporter
	// Builds holds, under Trace, the builds of its folders that have succeeded.
	Builds []build.Result
	// Charts holds, for a review, the releases that the engine has rendered for it, even if it then failed.
	Charts []*helm.Rendering
	// Loaded holds the charts of those, and of the releases that have failed.
	Loaded []*helm.Chart

	// Reads says what was read of the working tree, even past a failure.
	Reads *reads.Log
	// Pins holds the revisions of local repositories that were read in place of their working trees.
	Pins []Pin
	// MayRead holds folders of the working tree in which the controller reads what kply cannot tell.
	MayRead []string
	// IsLeaf tells that, even if it failed, it has asked for all of its remotes and can make no units.
	IsLeaf bool

	// Absent holds the objects that it requires, and was rendered without since nothing provides them.
	Absent []Requirement

	// definition is the one that was rendered. It is nil until one is.
	definition *resource.Resource
	lookups    []lookup
	// resources lists the Objects.
	resources []*resource.Resource
	// advice holds the warnings that only check gives.
	advice *diag.Reporter
	// scopesAsked holds the kinds of which it has asked whether they are cluster-scoped.
	scopesAsked []groupKind
	// apisAsked holds what its charts have asked of the cluster's APIs.
	apisAsked []helm.Asked
	// definedAPIs returns those that its CRDs make the cluster serve, without the fallbackAPIs of its charts.
	definedAPIs  func() []string
	fallbackAPIs []string
	// isOrdinary means that it belongs in Result.Unseen.
	isOrdinary bool
	// missesData means that it looked in vain for a ConfigMap or a Secret.
	missesData bool
	// secretSources holds the places of the values that went into its Secrets.
	secretSources []source.Pos
	// secretPatches holds those of the patches and templates in its definition that write a Secret.
	secretPatches secretPlaces
	// secretTexts holds the texts of those that its charts have written there, which may have been transformed on the way.
	secretTexts []string
	// cost is what the rendering and its builds have spent.
	cost int64
}

// Requirement is an object of the core group without which a controller fails a unit.
type Requirement struct {
	Id
	At source.Pos
}

// Shown is String for reports and messages, without the parts that were made from a Secret's value.
func (u *Unit) Shown() string {
	ref := secret.ShownRef(objectid.Ref{Kind: u.Kind, Namespace: u.Namespace, Name: u.Name}, u.Definition.Node())
	return Id{ref.Kind, ref.Namespace, ref.Name}.String()
}

// At returns where the unit is defined.
func (u *Unit) At() source.Pos { return PlaceOf(u.Definition) }

// PlaceOf returns where an object was written. It goes by the kind, since a prefix moves the place of the name to the kustomization.
func PlaceOf(object *resource.Resource) source.Pos {
	return source.Of(node.Get(object.Outline(), "kind")).Or(source.Of(object.Outline()))
}

// Resources returns the objects, if there are any. The slice must not be written.
func (r *Rendering) Resources() []*resource.Resource { return r.resources }

func (r *Rendering) setObjects(objects *resmap.ResMap) {
	r.Objects = objects
	r.resources = slices.Clip(objects.Resources())
}

// Consulted returns the objects of the cluster that were looked up and found.
func (r *Rendering) Consulted() []*resource.Resource {
	var all []*resource.Resource
	for _, l := range r.lookups {
		all = append(all, l.answer...)
	}
	return all
}

// IsUnseen reports whether it is that of a release among Result.Unseen.
func (r *Rendering) IsUnseen() bool { return r.isOrdinary }

// MissesData reports whether a ConfigMap or a Secret was looked for in vain.
func (r *Rendering) MissesData() bool { return r.missesData }

// AsksAbout reports whether the Rendering depends on an object: a CRD that gave the scope of a kind or an API
// that a chart asked for, or an object that uses such an API.
func (r *Rendering) AsksAbout(object *resource.Resource) bool {
	if !crd.Is(object.Id().Ref()) {
		return slices.ContainsFunc(r.apisAsked, func(asked helm.Asked) bool {
			return slices.ContainsFunc(apisUsedBy([]*resource.Resource{object}), asked.Includes)
		})
	}
	definition := crd.Definition{Node: object.Outline()}
	// The change may have taken a version away.
	isOfGroup := func(api string) bool { return strings.HasPrefix(api, definition.Group()+"/") }
	return slices.Contains(r.scopesAsked, groupKind{definition.Group(), definition.Kind()}) ||
		slices.ContainsFunc(r.apisAsked, func(asked helm.Asked) bool { return asked.All || slices.ContainsFunc(asked.APIs, isOfGroup) })
}

// AsksAboutCRDs reports whether it may depend on any CRD.
func (r *Rendering) AsksAboutCRDs() bool { return r.scopesAsked != nil || r.apisAsked != nil }

// amend gives u a copy of its Rendering, which may then be changed.
func (u *Unit) amend() {
	amended := *u.Rendering
	u.Rendering = &amended
}

// fail takes the objects from u. What it has read still counts.
func (u *Unit) fail(err error) {
	u.amend()
	u.Output = Output{}
	u.resources = nil
	u.Documents = nil
	u.Builds = nil
	u.Err = err
}

func (u *Unit) isStale(c *cluster) bool {
	if u.definition == nil || !sameSpec(u.definition, u.Definition) {
		return true
	}
	return slices.ContainsFunc(u.lookups, func(l lookup) bool { return l.differsIn(c, equal) })
}

// lack is the cause of an error that more input would mend.
type lack string

func (l lack) Error() string { return string(l) }

// Lackf returns an error that is no fault of the unit: kply only lacks something
// to render it. Give it a Hint that says what to supply.
func Lackf(at source.Pos, format string, args ...any) *diag.Problem {
	return diag.Errorf(at, "%w", lack(fmt.Sprintf(format, args...)))
}

// OnlyLacks reports whether there is an error, and only for want of input.
func OnlyLacks(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return !slices.ContainsFunc(joined.Unwrap(), func(each error) bool { return !OnlyLacks(each) })
	}
	_, lacks := errors.AsType[lack](err)
	return lacks || errors.Is(err, remote.ErrNotVendored)
}
