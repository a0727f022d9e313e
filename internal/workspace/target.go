package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/emit"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Kind is what a Target is.
type Kind int

// A Target is a folder with a kustomization, a unit of Flux or Argo CD, or the objects of a cluster's entries that no unit renders.
const (
	Folder Kind = iota
	Unit
	Entry
)

// State says whether a Target has its objects.
type State string

// A Target has failed if kustomize or its controller would fail too. It is lacking if only kply lacks something to render it.
const (
	StateRendered State = "rendered"
	StateFailed   State = "failed"
	StateLacking  State = "lacking"
)

// Target is something that gives a cluster objects, and what came of it. It is never changed.
type Target struct {
	Kind Kind
	// Name is what reports call it.
	Name  string
	State State
	// At is where it is defined.
	At source.Pos

	// Objects, and Documents, which holds each as it is printed, are set if it is rendered.
	Objects   *resmap.ResMap
	Documents emit.Stream
	// Builds holds, under Trace, the builds of kustomizations that it is made from.
	Builds []build.Result
	// Charts holds, for a review, the releases that the engine has rendered for it.
	Charts []*helm.Rendering
	// Loaded holds the charts of those, and of the releases that have failed.
	Loaded []*helm.Chart
	// Inputs says what was read, even past a failure. It is nil if a folder is not there.
	Inputs *reads.Log
	// Unit is set for the Kind of that name.
	Unit *gitops.Unit

	report *diag.Reporter
	err    error
	texts  *source.Set
	// allCharts holds those of its whole cluster, which may have printed what it is made from.
	allCharts []*helm.Rendering
}

// Resources returns the objects, if there are any. The slice must not be written.
func (t *Target) Resources() []*resource.Resource {
	switch {
	case t.Objects == nil:
		return nil
	case t.Unit != nil:
		return t.Unit.Resources()
	}
	return t.Objects.Resources()
}

// Diagnostics returns the warnings, and then the errors that kept it from being rendered.
func (t *Target) Diagnostics() []diag.Diagnostic { return t.Resolve(t.report, t.err) }

// Conclude returns the warnings that a Policy leaves, or an error that holds those too.
func (t *Target) Conclude(policy diag.Policy) ([]diag.Diagnostic, error) {
	said := policy.Apply(t.Diagnostics())
	if err := diag.Failure(said, t.err); err != nil {
		return nil, err
	}
	return said, nil
}

// Err returns why it is not rendered, without the warnings, or nil.
func (t *Target) Err() error {
	if t.err == nil {
		return nil
	}
	return diag.Failure(diag.Errors(t.Diagnostics()), t.err)
}

// OnlyLacks reports whether t is not rendered only because kply lacks an input. A folder has then failed, as kply build would.
func (t *Target) OnlyLacks() bool { return stateOf(t.err) == StateLacking }

// NewReport returns a Reporter for further work on t, which keeps the same secrets out of its messages.
func (t *Target) NewReport() *diag.Reporter { return t.report.Aside() }

// Resolve returns what some work on t has found, keyed so that it can be compared with that of another time.
func (t *Target) Resolve(report *diag.Reporter, err error) []diag.Diagnostic {
	if resolved, is := errors.AsType[*diag.Error](err); is {
		return append(report.Diagnostics(t.texts, nil), resolved.Diagnostics...)
	}
	return t.keyed(t.tracing(report).Diagnostics(t.texts, diag.At(t.At, err)))
}

// resolveVerdicts is Resolve for the joined errors of its objects. It keeps them
// all, however many, so that those which are waived or old cannot push out a new one.
func (t *Target) resolveVerdicts(report *diag.Reporter, refusals error) []diag.Diagnostic {
	joined, ok := refusals.(interface{ Unwrap() []error })
	if !ok {
		return t.Resolve(report, refusals)
	}
	var placed []error
	for _, each := range joined.Unwrap() {
		placed = append(placed, diag.At(t.At, each))
	}
	return t.keyed(t.tracing(report).Diagnostics(t.texts, errors.Join(placed...)))
}

// NewTracer returns one that leads from a field that a chart has printed to the value behind it. A nil Target has none.
func (t *Target) NewTracer() *helm.Tracer {
	if t == nil || len(t.Charts)+len(t.allCharts) == 0 {
		return nil
	}
	return &helm.Tracer{Renderings: slices.Concat(t.Charts, t.allCharts)}
}

// tracing puts a finding about a chart's field at the value behind it.
func (t *Target) tracing(report *diag.Reporter) *diag.Reporter {
	tracer := sync.OnceValue(t.NewTracer)
	return report.Tracing(func(at source.Pos) source.Pos {
		if !at.IsPrinted() {
			return at
		}
		// The Tracer's own bound ends this work.
		return tracer().Origin(context.Background(), at)
	})
}

func (t *Target) keyed(found []diag.Diagnostic) []diag.Diagnostic {
	if len(found) == 0 {
		return nil
	}
	originals := map[diag.Subject]diag.Subject{}
	for _, object := range t.Resources() {
		original, _ := object.OriginalId()
		originals[diag.SubjectOf(object.Id())] = writtenAs(diag.SubjectOf(original))
	}
	return diag.WithOriginalSubjects(found, func(final diag.Subject) diag.Subject {
		if original, known := originals[final]; known {
			return original
		}
		return writtenAs(final)
	})
}

// writtenAs drops the namespace that kustomize fills in when it remembers an id.
func writtenAs(subject diag.Subject) diag.Subject {
	if subject.Namespace == "default" || subject.Namespace == resmap.NoNamespace {
		subject.Namespace = ""
	}
	return subject
}

// Subjects returns the ids that its objects were written with.
func (t *Target) Subjects() map[diag.Subject]bool {
	subjects := map[diag.Subject]bool{}
	for _, object := range t.Resources() {
		original, _ := object.OriginalId()
		subjects[writtenAs(diag.SubjectOf(original))] = true
	}
	return subjects
}

// SameAs reports whether two Targets, of which one may have been taken over from the other's Evaluation, are one result.
func (t *Target) SameAs(other *Target) bool {
	if t == nil || other == nil {
		return false
	}
	return t == other || t.Unit != nil && other.Unit != nil && t.Unit.Rendering == other.Unit.Rendering
}

// WhyNotRendered returns the errors of a unit, each with its name, and the first with its place.
func (t *Target) WhyNotRendered() []diag.Diagnostic { return t.Blame(diag.Errors(t.Diagnostics())) }

// Blame is WhyNotRendered for some errors.
func (t *Target) Blame(errs []diag.Diagnostic) []diag.Diagnostic {
	said := slices.Clone(errs)
	defined := t.texts.Locate(t.At)
	for i := range said {
		d := &said[i]
		d.Message = t.Name + " is not rendered: " + d.Message
		if i == 0 && d.Location != defined {
			d.Related = append(slices.Clip(d.Related), diag.Related{Location: defined, Message: "the unit is defined here"})
		}
	}
	return said
}

// PlainName is Name with nothing hidden, for a program that needs to find the unit.
func (t *Target) PlainName() string {
	if t.Unit == nil {
		return t.Name
	}
	return strings.TrimSuffix(t.Name, t.Unit.Shown()) + t.Unit.String()
}

// Empty returns a Target that is rendered, and has no objects.
func (w *Workspace) Empty(kind Kind, name string) *Target { return w.Failed(kind, name, nil) }

// Failed returns a Target that stands for one which could not even be tried.
func (w *Workspace) Failed(kind Kind, name string, err error) *Target {
	return &Target{Kind: kind, Name: name, State: stateOf(err), report: new(diag.Reporter), err: err, texts: w.Texts()}
}

func stateOf(err error) State {
	switch {
	case err == nil:
		return StateRendered
	case gitops.OnlyLacks(err):
		return StateLacking
	}
	return StateFailed
}
