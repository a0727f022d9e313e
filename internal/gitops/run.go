package gitops

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remote"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/worklog"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Run is one rendering of one unit. A controller reads the cluster and the
// sources only through it, so that all which the unit depends on is known. It is
// not safe for concurrent use.
type Run struct {
	Id         Id
	Definition *resource.Resource
	// Report takes the warnings, and Advice those that only check gives.
	Report, Advice *diag.Reporter

	made     *Rendering
	renderer *renderer
	cluster  *cluster
	folders  []*Folder
	// served holds the other repositories and the artifacts that the unit has asked for.
	served []servedSource
	// unreadable tells of a file or a folder that the controller has, and kply cannot see into.
	unreadable error
	// needsSubmodules means that the controller checks out those of one of its sources.
	needsSubmodules bool
}

// render renders a unit against a cluster. It changes neither.
func (r *renderer) render(ctx context.Context, u *Unit, cluster *cluster) *Rendering {
	ctx, end := worklog.Begin(ctx, "rendering this unit", r.Cache.Files.Locate(u.At()))
	defer end()
	own := budget.From(ctx)
	ctx = budget.NewContext(ctx, own)
	report := (&diag.Reporter{Kustomize: r.Kustomize}).Spending(own)
	made := &Rendering{definition: u.Definition, Report: report, Reads: new(reads.Log), secretPatches: secretPlaces{}}
	made.secretPatches.addPatchesOfSecrets(u.Definition.Node())
	if u.above != nil {
		made.Report.WithholdLike(u.above)
	}

	made.advice = made.Report.Fork()

	run := &Run{Id: u.Id, Definition: u.Definition, Report: made.Report, Advice: made.advice, made: made, renderer: r, cluster: cluster}
	made.Err = diag.At(u.At(), parallel.Guard("rendering "+u.Shown(), func() error { return run.render(ctx, u.controller) }))
	run.recordIndirectReads()
	made.cost += own.Spent()
	made.definedAPIs = sync.OnceValue(func() []string {
		return slices.DeleteFunc(apisOf(made.Resources()), func(api string) bool { return slices.Contains(made.fallbackAPIs, api) })
	})
	return made
}

func (r *Run) render(ctx context.Context, controller Controller) error {
	id := r.Id
	if strings.ContainsAny(id.Namespace+id.Name, `/\%`) || strings.HasPrefix(id.Name, ".") || strings.HasPrefix(id.Namespace, ".") {
		return errors.New("the API server refuses this name or namespace")
	}
	output, err := controller.Render(ctx, r)
	// Argo CD takes such a namespace off, and under Flux the API server does.
	r.Report.Retract(diag.ClusterScoped)
	if err := cmp.Or(r.checkVendored(), err, r.unreadable); err != nil {
		return err
	}
	// Some faults show only when an object is printed.
	documents, err := output.Objects.Print(ctx)
	if err := cmp.Or(err, r.Report.Overspent()); err != nil {
		return err
	}
	r.made.Output = output
	r.made.setObjects(output.Objects)
	r.made.Documents = documents
	return nil
}

// Files returns the files that all positions point into.
func (r *Run) Files() *source.Set { return &r.renderer.Cache.Files }

// Remotes serves what is vendored or may be fetched. The unit then depends on the lock.
func (r *Run) Remotes() *remote.Resolver {
	r.renderer.Remotes.Record(r.made.Reads)
	return r.renderer.Remotes
}

// NewObjects returns an empty ResMap for the unit's Output.
func (r *Run) NewObjects() *resmap.ResMap {
	return resmap.New(resmap.Context{Report: r.Report, Trace: r.renderer.Trace})
}

// Get looks up an object of the cluster, and returns nil if there is none.
func (r *Run) Get(group, kind, namespace, name string) *resource.Resource {
	found := r.ask(func(c *cluster) []*resource.Resource {
		return c.get(groupKind{group, kind}, objectName{namespace, name})
	})
	if found == nil {
		r.made.missesData = r.made.missesData || group == ""
		return nil
	}
	return found[0]
}

// DoesWithout records that the unit is rendered without an object that it requires.
func (r *Run) DoesWithout(required Requirement) { r.made.Absent = append(r.made.Absent, required) }

// List looks up the objects of a kind that keep accepts, by namespace and name.
// keep is called again later, and must go by the object alone.
func (r *Run) List(group, kind string, keep func(*resource.Resource) bool) []*resource.Resource {
	return r.ask(func(c *cluster) []*resource.Resource { return c.list(groupKind{group, kind}, keep) })
}

// Named looks up the objects of one name, by namespace. It is for settings that
// most clusters lack, so to find none is not to miss data.
func (r *Run) Named(group, kind, name string) []*resource.Resource {
	return r.ask(func(c *cluster) []*resource.Resource { return c.named(groupKind{group, kind}, name) })
}

func (r *Run) ask(question func(*cluster) []*resource.Resource) []*resource.Resource {
	answer := question(r.cluster)
	r.made.lookups = append(r.made.lookups, lookup{answer, func(c *cluster, same equality) bool {
		return !slices.EqualFunc(answer, question(c), same)
	}})
	return answer
}

// DeclaredClusterScoped reports whether a CRD that is rendered or given declares a kind cluster-scoped.
func (r *Run) DeclaredClusterScoped(apiVersion, kind string) bool {
	question := func(c *cluster) bool {
		definition, _ := c.crds().Find(objectid.Ref{APIVersion: apiVersion, Kind: kind})
		return definition.ClusterScoped()
	}
	answer := question(r.cluster)
	r.made.scopesAsked = append(r.made.scopesAsked, groupKind{objectid.Group(apiVersion), kind})
	r.made.lookups = append(r.made.lookups, lookup{differsIn: func(c *cluster, _ equality) bool { return question(c) != answer }})
	return answer
}

// Spec decodes the spec of an object into a struct of package settings' types.
// Keys that the struct lacks are passed over.
func Spec[T any](object *resource.Resource, rep *diag.Reporter) (T, error) {
	return Decode[T](node.Get(object.Node(), "spec"), rep)
}

// Decode is Spec for any part of an object.
func Decode[T any](part *yaml.Node, rep *diag.Reporter) (value T, err error) {
	err = settings.Into(&value, part, settings.AsObject, rep)
	return value, err
}
