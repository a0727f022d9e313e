package kply

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/outtree"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/resource"
)

// RenderOptions configures Render. What it leaves open is taken from kply.yaml.
type RenderOptions struct {
	GitOps
	// Unit, if set, picks one unit: by KIND/NAMESPACE/NAME, or an end of that.
	Unit string
	// AllowPartial makes a warning of each unit in the state UnitLacking.
	AllowPartial bool
	// Strict fails the units that have warnings.
	Strict bool
	// IgnoreWarnings lists the codes to drop.
	IgnoreWarnings []Code
	// Ignore drops them by their place, as the comment kply:ignore CODE does.
	Ignore []IgnoreRule
	// External allows Helm, functions and fetching.
	External External
}

// Rendering is what a cluster gets.
type Rendering struct {
	// Units holds each unit after its parent.
	Units []*Unit `json:"units"`
	// Unseen holds the HelmReleases whose charts are not at hand. They count as ordinary objects, unless External.Helm makes them Units.
	Unseen []*Unit `json:"unseen,omitempty"`
	// Complete means that every unit was rendered.
	Complete bool         `json:"complete"`
	Warnings []Diagnostic `json:"-"`

	// Found names the cluster, if it was neither named nor listed in kply.yaml.
	Found []string `json:"-"`

	// inputs are the files and folders that were read.
	inputs []string
	// source tells an output tree whose files these are.
	source func(context.Context) outtree.Source
	files  *snapshot.Snapshot
	// kinds are those of all units.
	kinds []string
}

// Unit is a Kustomization, a HelmRelease, an Application or an ApplicationSet, with what it renders.
type Unit struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Parent is the String of the unit that renders this one. It is empty for a unit of an entry.
	Parent string `json:"parent,omitempty"`
	// WaitsFor holds the Strings of the units that must be ready first, by dependsOn or by sync waves.
	WaitsFor []string `json:"waitsFor,omitempty"`
	// Location is where it is defined.
	Location
	State UnitState `json:"state"`
	// Objects counts what it renders.
	Objects int `json:"objects"`
	// Errors says why it was not rendered.
	Errors []Diagnostic `json:"errors,omitempty"`

	resources []*resource.Resource
	documents emit.Stream
}

// UnitState says whether a unit was rendered.
type UnitState = workspace.State

// A unit has failed if its controller would fail too. It is lacking if only
// kply lacks something to render it, such as another repository.
const (
	UnitRendered = workspace.StateRendered
	UnitFailed   = workspace.StateFailed
	UnitLacking  = workspace.StateLacking
)

// String returns KIND/NAMESPACE/NAME.
func (u *Unit) String() string {
	return gitops.Id{Kind: u.Kind, Namespace: u.Namespace, Name: u.Name}.String()
}

// YAML returns the objects of the unit as a stream.
func (u *Unit) YAML() []byte { return u.documents.Bytes() }

// Resources returns the objects of the unit, in the order of the stream.
func (u *Unit) Resources() []*resource.Resource { return slices.Clone(u.resources) }

// WriteTo writes the objects of all units as one stream.
func (r *Rendering) WriteTo(w io.Writer) (written int64, err error) {
	var all emit.Stream
	for _, u := range r.Units {
		all = append(all, u.documents...)
	}
	return all.WriteTo(w)
}

// Inputs returns the absolute paths of the files that were read, and of the folders that were read whole.
func (r *Rendering) Inputs() []string { return slices.Clone(r.inputs) }

// Render renders the units in the entries, which are files or folders of one
// cluster, and then the units among their objects, until nothing changes.
// An entry may also be a name in kply.yaml. With none, it renders the only
// cluster that kply.yaml lists, or that it finds.
//
// If a unit is not rendered the others go on, and Render returns both the
// Rendering and an error that names that unit and holds the warnings. The
// Rendering is nil only if nothing could be rendered.
func Render(ctx context.Context, entries []string, options RenderOptions) (*Rendering, error) {
	o := Options{Strict: options.Strict, IgnoreWarnings: options.IgnoreWarnings, External: options.External}
	request := Cluster{Entries: entries, GitOps: options.GitOps}.addTo(o.request())
	request.Waivers = options.Ignore
	config := o.plainConfig()
	return inWorkspace(o, config, func(w *workspace.Workspace, files *snapshot.Snapshot) (*Rendering, error) {
		e, cluster, err := renderOnlyCluster(ctx, w, files, request)
		if err != nil {
			return nil, err
		}
		if whole := cluster.Whole(); whole.State != workspace.StateRendered {
			return nil, diag.Failure(whole.Diagnostics(), cmp.Or(ctx.Err(), whole.Err()))
		}
		return options.conclude(e, cluster)
	})
}

func (o RenderOptions) conclude(e *workspace.Evaluation, cluster *workspace.Rendered) (*Rendering, error) {
	targets, err := cluster.PickOne(o.Unit)
	if err != nil {
		return nil, err
	}
	policy := e.Policy()
	rendering := &Rendering{
		Complete: true, Found: foundIn(e.Scope), inputs: cluster.Inputs.Touched(),
		source: cluster.OutputSource(), kinds: workspace.UnitKinds(), files: e.Files,
	}
	var warnings, failures []Diagnostic
	if o.Unit == "" {
		warnings = policy.Apply(cluster.Whole().Diagnostics())
		for _, target := range cluster.Unseen {
			rendering.Unseen = append(rendering.Unseen, newUnit(target, diag.Errors(target.Diagnostics()), e.Texts()))
		}
	} else {
		// The units that were not picked still exist, so their files must not count as stale.
		rendering.kinds = nil
	}

	waits := cluster.Waits()
	for _, target := range targets {
		said := policy.Apply(target.Diagnostics())
		unit := newUnit(target, diag.Errors(said), e.Texts())
		unit.WaitsFor = waits[target]
		rendering.Units = append(rendering.Units, unit)
		rendering.Complete = rendering.Complete && unit.State == UnitRendered
		rendering.inputs = append(rendering.inputs, target.Inputs.Touched()...)
		warnings = append(warnings, diag.Warnings(said)...)
		for _, d := range target.Blame(unit.Errors) {
			if o.AllowPartial && unit.State == UnitLacking {
				d.Severity = SeverityWarning
			}
			failures = append(failures, d)
		}
	}
	said := slices.Concat(diag.Distinct(warnings), failures)
	rendering.Warnings = diag.Warnings(said)
	return rendering, diag.Failure(said, nil)
}

// newUnit takes the errors of a Target, among which are its warnings under Strict.
func newUnit(target *workspace.Target, errs []Diagnostic, texts *source.Set) *Unit {
	id := target.Unit.Id
	unit := &Unit{Kind: id.Kind, Namespace: id.Namespace, Name: id.Name, Location: texts.Locate(target.At), State: target.State}
	if parent := target.Unit.Parent; parent != nil {
		unit.Parent = parent.String()
	}
	if len(errs) == 0 {
		unit.resources = target.Resources()
		unit.documents = target.Documents
		unit.Objects = len(target.Documents)
		return unit
	}
	unit.Errors = errs
	if slices.ContainsFunc(errs, func(d Diagnostic) bool { return d.Code != "" }) {
		unit.State = UnitFailed
	}
	return unit
}
