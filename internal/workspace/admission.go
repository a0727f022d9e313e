package workspace

import (
	"context"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kube/admission"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/resource"
)

// Admit says which objects of a rendered Target its cluster would not let in, or could not run. cluster is nil for
// a folder, which is a cluster of its own. It fails only if it runs out of memory.
func (t *Target) Admit(ctx context.Context, cluster *Rendered, validator *validate.Validator) ([]diag.Diagnostic, error) {
	_, end := t.Begin(ctx, "admitting")
	defer end()
	objects := t.admitted()
	var gate *admission.Cluster
	if cluster == nil {
		gate = admission.NewCluster(objects, validator)
	} else {
		gate = cluster.admissionTo(t.destination(), validator)
	}
	report := t.NewReport()
	refusals := gate.Examine(objects, report)
	if err := report.Overspent(); err != nil {
		return nil, diag.Resolve(t.texts, err)
	}
	return t.resolveVerdicts(report, refusals), nil
}

func (t *Target) destination() string {
	if t.Unit == nil {
		return ""
	}
	return t.Unit.Destination
}

func (t *Target) admitted() []admission.Object {
	objects := make([]admission.Object, len(t.Resources()))
	for i, object := range t.Resources() {
		objects[i] = admission.Object{Root: object.Node(), Ref: object.Id().Ref()}
		if t.Unit != nil {
			objects[i].DefaultNamespace = t.Unit.DefaultNamespace
		}
	}
	return objects
}

// admissionKey names one of the clusters that the units send objects to.
type admissionKey struct {
	destination string
	validator   *validate.Validator
}

func (r *Rendered) admissionTo(destination string, validator *validate.Validator) *admission.Cluster {
	return r.admissions.Get(admissionKey{destination, validator}, func() (*admission.Cluster, bool) {
		var objects []admission.Object
		for _, unit := range r.unitsByDestination()[destination] {
			objects = append(objects, unit.admitted()...)
			if managed := admission.ManagedNamespace(unit.Unit.Definition.Node()); managed != nil {
				objects = append(objects, admission.Object{Root: managed, Ref: objectid.Of(managed)})
			}
		}
		if destination == "" {
			for _, object := range r.unrendered() {
				objects = append(objects, admission.Object{Root: object.Node(), Ref: object.Id().Ref()})
			}
		}
		return admission.NewCluster(objects, validator), true
	})
}

// groupByDestination leaves out the units that are not rendered, whose destinations are not known.
func groupByDestination(units []*Target) map[string][]*Target {
	groups := map[string][]*Target{}
	for _, unit := range units {
		if unit.State == StateRendered {
			groups[unit.destination()] = append(groups[unit.destination()], unit)
		}
	}
	return groups
}

// unrendered returns what is given, and the objects of the entries, unless a unit renders an object of that name.
func (r *Rendered) unrendered() []*resource.Resource {
	nameOf := func(object *resource.Resource) gitops.Id {
		id := object.Id()
		return gitops.Id{Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
	}
	initial := r.result.Initial()
	isUnrendered := make(map[gitops.Id]bool, len(initial))
	for _, object := range initial {
		isUnrendered[nameOf(object)] = true
	}
	for _, unit := range r.Units {
		for _, object := range unit.Resources() {
			delete(isUnrendered, nameOf(object))
		}
	}
	return slices.DeleteFunc(initial, func(object *resource.Resource) bool { return !isUnrendered[nameOf(object)] })
}
