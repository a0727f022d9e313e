// Package plan works out what kubectl apply would do, from manifests and a copy
// of the live objects. It plays kubectl's part, and package apiserver the server's.
package plan

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/apiserver"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/kube/lastapplied"
	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Options holds the flags of kubectl apply.
type Options struct {
	// Namespace is the value of -n, or empty.
	Namespace  string
	ServerSide bool
	// Manager is the value of --field-manager, or empty.
	Manager string
	Force   bool
	Now     time.Time
}

// Action is what an apply does to an object.
type Action string

// An object is configured if the server stores anything new, be it only an owner.
const (
	Created    Action = "created"
	Configured Action = "configured"
	Unchanged  Action = "unchanged"
)

// Step is the apply of one object.
type Step struct {
	// Ref names the object, except for a part that came from a Secret.
	Ref    objectid.Ref
	Action Action
	// Result is what the server then stores.
	Result  apiobject.Map
	Changes []fielddiff.Change
	Loss    loss.Loss
	// Request is what kubectl sends, if it sends anything.
	Request *Request
}

// Request is the body of a write.
type Request struct {
	// Type is create, strategic, merge or apply.
	Type string
	Body apiobject.Map
}

// Make plans the apply of manifests over live. It also returns the live objects
// that no manifest holds.
func Make(
	manifests, live []apiobject.Object, catalog *apischema.Catalog, options Options, rep *diag.Reporter,
) ([]Step, []apiobject.Map, error) {
	p := planner{
		Options: options,
		catalog: catalog,
		rep:     rep,
		live:    map[identity]apiobject.Object{},
		planned: map[identity]apiobject.Object{},
	}
	var errs []error
	live = slices.Clone(live)
	for i, object := range live {
		if kind := catalog.KindOf(object.Data); !kind.Guessed { // So that manifests can serve as the live state.
			object.Data = lastapplied.Placed(object.Data, kind.ClusterScoped, options.Namespace)
		}
		live[i] = object
		errs = append(errs, checkIdentity(object), claim(p.live, object))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, nil, err
	}
	p.stored = storedSecrets(live)
	steps := make([]Step, len(manifests))
	for i, manifest := range manifests {
		var err error
		steps[i], err = p.step(manifest)
		steps[i].Ref = secret.ShownRef(apiobject.RefOf(steps[i].Result), manifest.Node)
		errs = append(errs, err)
	}
	var leftOver []apiobject.Map
	for _, object := range live {
		if _, ok := p.planned[identityOf(object.Data)]; !ok {
			leftOver = append(leftOver, object.Data)
		}
	}
	return steps, leftOver, errors.Join(errs...)
}

type planner struct {
	Options
	catalog       *apischema.Catalog
	rep           *diag.Reporter
	live, planned map[identity]apiobject.Object
	// stored holds the values of the live Secrets.
	stored fielddiff.Stored
}

// identity is an object's name in a cluster, where versions are only views.
type identity struct{ group, kind, namespace, name string }

func identityOf(data apiobject.Map) identity {
	ref := apiobject.RefOf(data)
	return identity{ref.Group(), ref.Kind, ref.Namespace, ref.Name}
}

func claim(index map[identity]apiobject.Object, object apiobject.Object) error {
	id := identityOf(object.Data)
	if first, ok := index[id]; ok {
		return diag.Errorf(object.At(nil), "%s appears twice", apiobject.Describe(object.Data)).Also(first.At(nil), "the first time")
	}
	index[id] = object
	return nil
}

func checkIdentity(object apiobject.Object) error {
	switch ref := apiobject.RefOf(object.Data); {
	case ref.APIVersion == "":
		return diag.Errorf(object.At(nil), "%s has no apiVersion", apiobject.Describe(object.Data))
	case ref.Name != "":
		return nil
	case apiobject.Text(object.Data, "metadata", "generateName") != "":
		return diag.Errorf(object.At(yamlpath.Of("metadata", "generateName")), "%s: cannot use generate name with apply", ref.Kind)
	default:
		return diag.Errorf(object.At(yamlpath.Of("metadata")), "%s has no metadata.name", ref.Kind)
	}
}

func (p *planner) step(manifest apiobject.Object) (Step, error) {
	if err := cmp.Or(checkIdentity(manifest), validate.Kind(manifest, p.catalog)); err != nil {
		return Step{}, err
	}
	kind := p.catalog.KindOf(manifest.Data)
	config, err := p.place(manifest, kind)
	if err != nil {
		return Step{}, err
	}
	live, err := p.liveObject(config, kind)
	if err := errors.Join(err, claim(p.planned, config), check(config, kind, validate.Fields)); err != nil {
		return Step{}, err
	}
	apply := p.applyClientSide
	if p.ServerSide {
		apply = p.applyServerSide
	}
	step, err := apply(kind, config, live)
	if err != nil {
		return Step{}, err
	}
	lastapplied.CheckSize(step.Result, config.At(nil), p.rep)
	if live.Data == nil {
		step.Action = Created
		return step, nil
	}
	before := apiserver.Decode(kind, live.Data)
	if reflect.DeepEqual(before, step.Result) {
		step.Action = Unchanged
		step.Result = live.Data
		return step, nil
	}
	if onlyGainsStandInOwner(before, step.Result) {
		step.Action = Unchanged
		return step, nil
	}
	step.Action = Configured
	step.Changes = changes(kind, fielddiff.LiveMask(config.Node, p.stored), before, step.Result)
	step.Loss = loss.OfChanging(kind, before, step.Result)
	for _, field := range step.Loss.ImmutableFields {
		warning := p.rep.Warn(diag.ImmutableField, config.At(yamlpath.Of(strings.Split(field, ".")...)),
			"%s of %s", field, apiobject.Describe(before))
		if step.Loss.DataAtStake != "" {
			warning.Hint("to delete the object and create it again puts data at stake: " + step.Loss.DataAtStake)
		}
	}
	return step, nil
}

// onlyGainsStandInOwner is true of the second server-side apply of a manifest that
// sets no field, such as a bare Namespace: the server gives its own defaults an owner.
func onlyGainsStandInOwner(before, after apiobject.Map) bool {
	entries := apiobject.MapsAt(after, "metadata", "managedFields")
	if len(entries) != 1 || entries[0]["manager"] != "before-first-apply" {
		return false
	}
	after = apiobject.Clone(after)
	delete(apiobject.MapAt(after, "metadata"), "managedFields")
	return reflect.DeepEqual(before, after)
}

func check(object apiobject.Object, kind *apischema.Kind, level validate.Level) error {
	if err := apiserver.CheckManagedFields(object); err != nil {
		return err
	}
	return validate.Object(object, kind, level)
}

// place puts a manifest in its namespace. If the scope of its kind is unknown,
// a live object of its name with no namespace tells that it has none.
func (p *planner) place(manifest apiobject.Object, kind *apischema.Kind) (apiobject.Object, error) {
	id := identityOf(manifest.Data)
	_, liveHasNone := p.live[identity{id.group, id.kind, "", id.name}]
	clusterScoped := kind.ClusterScoped || kind.Guessed && liveHasNone
	if !clusterScoped && id.namespace != "" && p.Namespace != "" && id.namespace != p.Namespace {
		return manifest, diag.Errorf(manifest.At(yamlpath.Of("metadata", "namespace")),
			"%s: the namespace from the provided object %q does not match the namespace %q",
			apiobject.Describe(manifest.Data), id.namespace, p.Namespace).
			Hint("leave out -n")
	}
	manifest.Data = lastapplied.Placed(manifest.Data, clusterScoped, p.Namespace)
	return manifest, nil
}

// liveObject returns the live counterpart of config, with no Data if there is none.
func (p *planner) liveObject(config apiobject.Object, kind *apischema.Kind) (apiobject.Object, error) {
	live, ok := p.live[identityOf(config.Data)]
	if !ok {
		return live, nil
	}
	if version := apiobject.RefOf(live.Data).APIVersion; version != kind.APIVersion {
		return live, diag.Errorf(live.At(yamlpath.Of("apiVersion")),
			"%s is live as %s, and only a server can convert it to %s", apiobject.Describe(live.Data), version, kind.APIVersion).
			Also(config.At(yamlpath.Of("apiVersion")), "the manifest").
			Hint("kubectl get -f fetches objects in the versions of their manifests")
	}
	_, err := lastapplied.Get(live)
	return live, errors.Join(err, check(live, kind, validate.Types))
}
