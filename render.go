package kply

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/argocd"
	"github.com/kply/kply/internal/gitops/flux"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/resource"
)

// GitOps supplies what Flux or Argo CD has and the repository does not.
type GitOps struct {
	// Sources maps the URLs of repositories to folders.
	Sources map[string]string
	// Given holds what is in the cluster but not in git: ConfigMaps, Secrets, sources and CRDs.
	// Of two objects with one name, the first counts.
	Given []InputFile
	// Vars are variables for every Flux Kustomization that has postBuild. They win over its own.
	Vars map[string]string
	// FluxVersion is 2.8 or 2.9. Empty means 2.9.
	FluxVersion string
}

// RenderOptions configures Render.
type RenderOptions struct {
	GitOps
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
	// Complete tells that every unit was rendered.
	Complete bool         `json:"complete"`
	Warnings []Diagnostic `json:"-"`

	// inputs are the files and folders that were read.
	inputs []string
}

// Unit is a Kustomization, a HelmRelease, an Application or an ApplicationSet, with what it renders.
type Unit struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Parent is the String of the unit that renders this one. It is empty for a unit of an entry.
	Parent string `json:"parent,omitempty"`
	// Location is where it is defined.
	Location
	State UnitState `json:"state"`
	// Objects counts what it renders.
	Objects int `json:"objects"`
	// Errors says why it was not rendered.
	Errors []Diagnostic `json:"errors,omitempty"`

	// shown is its name in messages.
	shown     string
	resources []*resource.Resource
	documents emit.Stream
}

// UnitState tells whether a unit was rendered.
type UnitState string

// A unit has failed if its controller would fail too. It is lacking if only
// kply lacks something to render it, such as another repository.
const (
	UnitRendered UnitState = "rendered"
	UnitFailed   UnitState = "failed"
	UnitLacking  UnitState = "lacking"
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
//
// If a unit is not rendered the others go on, and Render returns both the
// Rendering and an error that names that unit and holds the warnings. The
// Rendering is nil only if nothing could be rendered.
func Render(ctx context.Context, entries []string, options RenderOptions) (*Rendering, error) {
	policy := newPolicy(ctx, options.Strict, options.IgnoreWarnings, options.Ignore)
	cluster, err := newRenderer(options.External, false).render(ctx, entries, options.GitOps, gitops.Options{})
	if err != nil {
		return nil, err
	}
	rendering := &Rendering{Units: make([]*Unit, len(cluster.Units)), Complete: true, inputs: cluster.Reads.Touched()}
	warnings := make([][]Diagnostic, len(cluster.Units))
	parallel.Each(len(cluster.Units), func(i int) {
		rendering.Units[i], warnings[i] = concludeUnit(ctx, cluster.Units[i], cluster.Files, policy)
	})
	if err := ctx.Err(); err != nil {
		return nil, asError(err)
	}
	said, failure := cluster.Report.Conclude(cluster.Files, policy, nil)
	said = diag.Distinct(slices.Concat(said, diag.Of(failure), slices.Concat(warnings...)))
	for i, u := range rendering.Units {
		rendering.Complete = rendering.Complete && u.State == UnitRendered
		rendering.inputs = append(rendering.inputs, cluster.Units[i].Reads.Touched()...)
		said = append(said, u.whyNotRendered(options.AllowPartial)...)
	}
	rendering.Warnings = slices.DeleteFunc(slices.Clone(said), isError)
	if slices.ContainsFunc(said, isError) {
		return rendering, &Error{Diagnostics: said}
	}
	return rendering, nil
}

// renderer holds what several renderings share.
type renderer struct {
	external build.External
	// review is for renderings that are compared or explained, and not applied.
	fetch, review bool
}

func newRenderer(external External, review bool) *renderer {
	return &renderer{external: Options{External: external}.forBuild().External, fetch: external.Fetch, review: review}
}

// render completes the options of a rendering, and runs it.
func (r *renderer) render(ctx context.Context, entries []string, g GitOps, options gitops.Options) (cluster gitops.Result, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = asError(fmt.Errorf("kply has a bug, met while rendering: %w", parallel.Caught(value)))
		}
	}()
	fluxController, err := flux.New(flux.Options{Version: g.FluxVersion, Vars: g.Vars, Review: r.review, Helm: r.external.Helm != nil})
	if err != nil {
		return cluster, asError(err)
	}
	options.Controllers = []gitops.Controller{fluxController, new(argocd.Controller)}
	options.Sources, options.Fetch, options.External = g.Sources, r.fetch, r.external
	for _, file := range g.Given {
		options.Given = append(options.Given, gitops.File(file))
	}
	if cluster, err = gitops.Render(ctx, entries, options); err != nil {
		_, err = cluster.Report.Conclude(cluster.Files, diag.Policy{}, err)
	}
	return cluster, err
}

// concludeUnit prints the objects of a unit, and resolves what was said of it.
func concludeUnit(ctx context.Context, rendered *gitops.Unit, files *source.Set, policy diag.Policy) (*Unit, []Diagnostic) {
	u := &Unit{Kind: rendered.Kind, Namespace: rendered.Id.Namespace, Name: rendered.Name, Location: files.Locate(rendered.At())}
	if u.shown = rendered.Shown(); rendered.Parent != nil {
		u.Parent = rendered.Parent.String()
	}
	documents, warnings, failure := rendered.Print(ctx, files, policy)
	if failure == nil {
		u.State, u.resources, u.documents, u.Objects = UnitRendered, rendered.Resources(), documents, len(documents)
		return u, warnings
	}
	all := diag.Of(failure)
	u.State, u.Errors = UnitFailed, slices.DeleteFunc(slices.Clone(all), func(d Diagnostic) bool { return !isError(d) })
	// An error with a code is a warning under Strict.
	if rendered.OnlyLacks() && !slices.ContainsFunc(u.Errors, func(d Diagnostic) bool { return d.Code != "" }) {
		u.State = UnitLacking
	}
	return u, slices.DeleteFunc(all, isError)
}

// whyNotRendered returns the errors of u, each with its name and line.
func (u *Unit) whyNotRendered(allowPartial bool) []Diagnostic {
	said := slices.Clone(u.Errors)
	for i := range said {
		d := &said[i]
		if d.Message = u.shown + " is not rendered: " + d.Message; allowPartial && u.State == UnitLacking {
			d.Severity = SeverityWarning
		}
		if d.Location != u.Location && i == 0 {
			d.Related = append(slices.Clip(d.Related), Related{Location: u.Location, Message: "the unit is defined here"})
		}
	}
	return said
}

func isError(d Diagnostic) bool { return d.Severity == SeverityError }
