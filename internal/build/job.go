package build

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

// MaxComponents is how often components may be applied to one kustomization.
const MaxComponents = 2000

// job applies one loaded kustomization to a layer: a new one, or for a
// component its parent's. It reads no file.
type job struct {
	*Builder
	*layer
	loaded *loaded
}

// run does all that the kustomization asks for, in kustomize's order.
func (j *job) run(ctx context.Context) error {
	// A component is made to fit many parents, so parts of it may match nothing.
	if j.loaded.k.IsComponent() || slices.ContainsFunc(j.loaded.resources, entry.awaitsBootstrap) {
		defer func(muted []diag.Code) { j.report.Muted = muted }(j.report.Muted)
		j.report.Muted = []diag.Code{diag.UnmatchedPatch, diag.UnmatchedImage, diag.UnmatchedReplacement}
	}
	if err := j.chooseSchema(); err != nil {
		return err
	}
	if err := errors.Join(j.addResources(ctx, j.loaded.resources), j.addSpecs(j.loaded.specs), j.addSpecs(j.loaded.crdSpecs)); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{j.generate, j.applyComponents, j.transform, j.validate} {
		if err := cmp.Or(step(ctx), j.objects.Err()); err != nil {
			return err
		}
	}
	vars := j.loaded.k.Vars
	return errors.Join(transformers.BindVars(vars)(j.objects), j.addVars(vars))
}

// addResources adds files and bases to the layer.
func (j *job) addResources(ctx context.Context, entries []entry) error {
	// Bases are built in parallel, on the guess that none bears on the schema of a later one.
	guess := j.schemas
	bases := make([]*layer, len(entries))
	budget.Each(ctx, len(entries), func(ctx context.Context, i int) {
		if entries[i].folder != nil {
			bases[i] = j.base(ctx, entries[i].folder, guess)
		}
	})
	var errs []error
	for i, e := range entries {
		step := resource.Step{Action: "resources", At: e.name.At}
		if e.folder == nil {
			j.noteKinds(e.objects)
			errs = append(errs, j.objects.Append(step, e.objects...))
			continue
		}
		base := bases[i]
		actual := j.schemas
		if base.schema.chosen && !actual.schema.chosen {
			actual.schema.builtinUse = j.builtinUse()
		}
		if actual != guess {
			base = j.base(ctx, e.folder, actual)
		}
		errs = append(errs, j.absorb(base, step))
	}
	return errors.Join(errs...)
}

func (j *job) applyComponents(ctx context.Context) error {
	for _, e := range j.loaded.components {
		j.components++
		if j.components > MaxComponents {
			return diag.Errorf(e.name.At, "components are applied more than %d times", MaxComponents)
		}
		if err := (&job{j.Builder, j.layer, e.folder}).run(ctx); err != nil {
			return diag.Via(e.name.At, err)
		}
		// kustomize gathers everything afresh after a component, which can drop a wide spec for a narrow one.
		specs := j.specs
		j.specs = nil
		if err := errors.Join(j.addSpecs(specs), j.objects.CheckUnique()); err != nil {
			return err
		}
	}
	return nil
}
