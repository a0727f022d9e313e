package workspace

import (
	"context"
	"errors"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/gitops"
	engine "github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/kube/admission"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/memo"
	"github.com/kply/kply/resource"
)

// Rendered is a cluster that has settled, or has failed as a whole.
type Rendered struct {
	Cluster
	// Units holds each unit after the one that defines it.
	Units []*Target
	// Unseen holds the releases whose charts are not at hand, and which count as ordinary objects. They are all lacking.
	Unseen []*Target
	// Inputs says what was read for the entries, and for what is given.
	Inputs *reads.Log

	evaluation *Evaluation
	result     *gitops.Result
	err        error
	charts     []*engine.Rendering
	byId       map[gitops.Id]*Target
	validator  func() (*validate.Validator, error)

	unitsByDestination func() map[string][]*Target
	admissions         memo.Map[admissionKey, *admission.Cluster]
}

// IsEmpty reports whether the entries define no unit.
func (r *Rendered) IsEmpty() bool { return errors.Is(r.err, gitops.ErrNoUnits) }

// IsBroken reports whether the entries cannot be read, or a limit for the whole is passed.
func (r *Rendered) IsBroken() bool { return r.err != nil && !r.IsEmpty() }

// Unit returns the unit of an id, which may be among the Unseen, or nil.
func (r *Rendered) Unit(id gitops.Id) *Target { return r.byId[id] }

// Objects returns all that is given, all that the units render, and the objects of the entries.
func (r *Rendered) Objects() []*resource.Resource { return r.result.Objects() }

// Applied says where each object of a unit or of the entry goes, and how it is applied. The slice must not be written.
func (r *Rendered) Applied(t *Target) []gitops.Applied {
	if t.Unit == nil {
		return r.result.Applied(nil, t.Resources())
	}
	return r.result.AppliedBy(t.Unit)
}

// Initial is Applied for what the cluster has before any unit runs: all that is given, and the objects of the entries.
func (r *Rendered) Initial() []gitops.Applied { return r.result.Applied(nil, r.result.Initial()) }

// Auditor returns one for the units. before is the cluster ahead of a change, or nil.
func (r *Rendered) Auditor(before *Rendered, validator *validate.Validator) *gitops.Auditor {
	if before == nil {
		return gitops.NewAuditor(r.result, nil, validator)
	}
	return gitops.NewAuditor(r.result, before.result, validator)
}

// Validator returns one that also knows the CRDs of the cluster.
func (r *Rendered) Validator() (*validate.Validator, error) { return r.validator() }

// Describe says what the definition of a unit says.
func (r *Rendered) Describe(unit *Target) gitops.Description {
	return r.evaluation.describers.Describe(unit.Unit.Definition)
}

// Whole returns the cluster as a Target with no objects. It has the warnings about
// the entries and about the units together, and fails if the cluster is empty or broken.
func (r *Rendered) Whole() *Target {
	var charts []*engine.Rendering
	for _, built := range r.result.Builds {
		charts = append(charts, helm.Traced(built.Charts)...)
	}
	return &Target{
		Kind: Entry, Name: r.Name, State: stateOfCluster(r.err), Builds: r.result.Builds, Inputs: r.Inputs,
		report: r.result.Report, err: r.err, Charts: charts, allCharts: r.charts, texts: r.evaluation.Texts(),
	}
}

func stateOfCluster(err error) State {
	if err != nil {
		return StateFailed
	}
	return StateRendered
}

// Entry is Whole with the objects of the entries that no unit renders, here or at the other
// times. The cluster gets them all the same, from whoever applies the entries.
func (r *Rendered) Entry(ctx context.Context, others ...*Rendered) *Target {
	t := r.Whole()
	if r.IsBroken() {
		return t
	}
	var results []*gitops.Result
	for _, other := range others {
		results = append(results, other.result)
	}
	t.report = r.result.Report.Aside()
	t.report.Join(r.result.Report)
	objects := r.result.Unowned(t.report, results...)
	t.Documents, t.err = objects.Print(ctx)
	t.State = stateOfCluster(t.err)
	if t.err == nil {
		t.Objects = objects
	}
	return t
}
