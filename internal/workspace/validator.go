package workspace

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/kply/kply/internal/gitops/flux"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/manifestfiles"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/support/worklog"
	"github.com/kply/kply/internal/yaml/crd"
	"github.com/kply/kply/resource"
)

// Validator returns the one for the Evaluation's schemas. Its error is resolved.
func (e *Evaluation) Validator() (*validate.Validator, error) { return e.validator() }

// SchemaOptions is what a Validator is made from.
type SchemaOptions struct {
	Schemas                   *manifestfiles.Schemas
	KubeVersion               string
	Gates                     validate.Gates
	RequireSchemas, Corrected bool
}

func (e *Evaluation) newValidator() (*validate.Validator, error) {
	asked := e.request.Validation
	settings := e.Scope.settings
	options := SchemaOptions{
		Schemas:        &manifestfiles.Schemas{Files: slices.Clone(asked.Schemas.Texts)},
		KubeVersion:    cmp.Or(asked.KubeVersion, settings.KubeVersion),
		Gates:          e.gatesOf(Cluster{}),
		RequireSchemas: *cmp.Or(asked.RequireSchemas, &settings.RequireSchemas),
		Corrected:      e.Corrected(),
	}
	if asked.Schemas.isEmpty() {
		asked.Schemas.Paths = settings.Schemas
	}
	for _, path := range asked.Schemas.Paths {
		files, _ := e.resolveSupplied(path)
		if err := options.Schemas.Add(files, path); err != nil {
			return nil, err
		}
	}
	return e.validators.get(options)
}

// gatesOf returns the feature gates of a cluster. Those that are asked for win over its own, and those over the repository's.
func (e *Evaluation) gatesOf(cluster Cluster) validate.Gates {
	gates := validate.Gates{}
	maps.Copy(gates, e.Scope.settings.FeatureGates)
	maps.Copy(gates, cluster.featureGates)
	maps.Copy(gates, e.request.Validation.FeatureGates)
	return gates
}

// ValidatorFrom makes of some Validator one that also knows the CRDs, the feature gates and the Flux of the cluster.
func (r *Rendered) ValidatorFrom(base *validate.Validator) *validate.Validator {
	objects := r.Objects()
	crds := slices.DeleteFunc(slices.Clone(objects), func(object *resource.Resource) bool { return !crd.Is(object.Id().Ref()) })
	return base.For(validate.Cluster{
		CRDs: manifest.Roots(crds), Gates: r.evaluation.gatesOf(r.Cluster),
		FluxRelease: cmp.Or(r.FluxVersion, flux.InstalledVersion(objects)),
	})
}

// validators keeps the last Validator, since the next Evaluation most often has the same schemas.
type validators struct {
	mu      sync.Mutex
	options SchemaOptions
	last    *validate.Validator
}

func (v *validators) get(options SchemaOptions) (*validate.Validator, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.last != nil && v.options.equal(options) {
		return v.last, nil
	}
	validator, err := NewValidator(options)
	if err == nil {
		v.options = options
		v.last = validator
	}
	return validator, err
}

// equal is false with a catalogue, whose files have not been read.
func (o SchemaOptions) equal(other SchemaOptions) bool {
	isSameFile := func(a, b File) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) }
	return !o.Schemas.HasCatalogue() &&
		!other.Schemas.HasCatalogue() &&
		slices.EqualFunc(o.Schemas.Files, other.Schemas.Files, isSameFile) &&
		o.KubeVersion == other.KubeVersion && o.RequireSchemas == other.RequireSchemas && maps.Equal(o.Gates, other.Gates)
}

// NewValidator reads the schema files, once for any number of builds. Its error is resolved.
func NewValidator(options SchemaOptions) (*validate.Validator, error) {
	texts := new(source.Set)
	documents, err := manifestfiles.SchemaDocuments(options.Schemas.Files, texts, new(diag.Reporter))
	if err != nil {
		return nil, diag.Resolve(texts, err)
	}
	settings := validate.Options{
		Schemas: documents, KubeVersion: options.KubeVersion, Gates: options.Gates,
		RequireSchemas: options.RequireSchemas, Corrected: options.Corrected,
	}
	if options.Schemas.HasCatalogue() {
		settings.Catalogue = options.Schemas.Find
	}
	validator, err := validate.New(settings)
	return validator, diag.Resolve(texts, err)
}

// Verdicts is what a Validator has found, and what it could not check.
type Verdicts struct {
	Findings []diag.Diagnostic
	Skipped  validate.Skipped
}

// Validate checks the objects of a Target that is rendered. It fails only if it runs out of memory.
func (t *Target) Validate(ctx context.Context, validator *validate.Validator) (Verdicts, error) {
	_, end := t.Begin(ctx, "validating")
	defer end()
	report := t.NewReport()
	skipped, refusals := validator.Examine(manifest.Roots(t.Resources()), report)
	if err := report.Overspent(); err != nil {
		return Verdicts{}, diag.Resolve(t.texts, err)
	}
	return Verdicts{t.resolveVerdicts(report, refusals), skipped}, nil
}

// Begin tells the command's watchdog of some work on t, such as "checking".
func (t *Target) Begin(ctx context.Context, doing string) (_ context.Context, end func()) {
	nouns := [...]string{Folder: "kustomization", Unit: "unit", Entry: "entry"}
	at := cmp.Or(t.texts.Locate(t.At), source.Location{File: t.Name})
	return worklog.Begin(ctx, doing+" this "+nouns[t.Kind], at)
}
