package build

import (
	"context"
	"errors"

	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/transformers"
)

const (
	// MaxDepth is how long a chain of bases and components may be.
	MaxDepth = 100
	// MaxComponents is how often components may be applied to one kustomization.
	MaxComponents = 2000
	// MaxInclusions is how many bases one kustomization may come to, counting each
	// once for every way to it. Diamonds double that, and the objects, at every level.
	MaxInclusions = 20_000
)

// job applies one kustomization to a layer: a new one, or for a component its parent's.
type job struct {
	*Builder
	*layer
	inherited inherited
	dir       *loader.Dir

	k *settings.Kustomization
	// fileName is the name of k's file in dir.
	fileName string
}

// run does all that one kustomization asks for, in kustomize's order.
func (j *job) run(ctx context.Context) (err error) {
	if j.k, j.fileName, err = j.dir.Kustomization(ctx, j.report); err != nil {
		return err
	}
	if j.k.IsComponent() {
		// A component is made to fit many parents, so parts of it may match nothing.
		defer func(muted []diag.Code) { j.report.Muted = muted }(j.report.Muted)
		j.report.Muted = []diag.Code{diag.UnmatchedPatch, diag.UnmatchedImage, diag.UnmatchedReplacement}
	}
	if err := j.chooseSchema(ctx); err != nil {
		return err
	}
	above := j.depth
	j.depth = 0
	err = errors.Join(j.addResources(ctx, j.k.Resources), j.addConfigurations(ctx))
	if err = j.generate(ctx, err); err == nil {
		err = j.applyComponents(ctx)
	}
	if err = j.transform(ctx, err); err != nil {
		return err
	}
	if err := j.validate(ctx); err != nil {
		return err
	}
	if j.depth = max(above, j.depth+1); j.depth > MaxDepth {
		return diag.Errorf(j.k.At, "bases and components are nested more than %d deep", MaxDepth)
	}
	return errors.Join(j.checkNotBelowBase(), transformers.BindVars(j.k.Vars)(j.objects), j.addVars(j.k.Vars))
}

func (j *job) addConfigurations(ctx context.Context) error {
	var custom, defined *settings.FieldSpecs
	var errs []error
	add := func(into **settings.FieldSpecs, specs *settings.FieldSpecs, err error) {
		if err == nil {
			*into, err = fieldspec.Merge(*into, specs)
		}
		errs = append(errs, err)
	}
	for _, entry := range j.k.Configurations {
		specs, err := decodeFile[settings.FieldSpecs](ctx, j, entry, settings.AsFieldSpecs)
		add(&custom, fieldspec.Sorted(specs), err)
	}
	for _, entry := range j.k.CRDs {
		definitions, err := j.dir.Tree(ctx, entry, j.report)
		specs, specsErr := fieldspec.FromDefinitions(definitions)
		add(&defined, specs, errors.Join(err, specsErr))
	}
	all := fieldspec.Defaults()
	add(&all, custom, nil)
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return errors.Join(j.addSpecs(all), j.addSpecs(defined))
}

func decodeFile[T any](ctx context.Context, j *job, entry settings.Text, dialect settings.Dialect) (T, error) {
	var value T
	root, err := j.dir.Tree(ctx, entry, j.report)
	if err == nil {
		err = settings.Into(&value, root, dialect, j.report)
	}
	return value, err
}

func (j *job) applyComponents(ctx context.Context) error {
	for _, entry := range j.k.Components {
		dir, k, err := j.enter(ctx, entry, j.report)
		if dir != nil {
			j.dir.Log().Include(dir.Log())
		}
		switch j.components++; {
		case err != nil:
			return err
		case !k.IsComponent():
			return diag.Errorf(entry.At, "%s is a Kustomization, not a Component", entry.Value).
				Hint("list it under resources, or give it kind: Component and apiVersion: " + settings.VersionComponent)
		case j.components > MaxComponents:
			return diag.Errorf(entry.At, "components are applied more than %d times", MaxComponents)
		}
		err = (&job{Builder: j.Builder, layer: j.layer, inherited: j.handDown(entry), dir: dir}).run(ctx)
		if err != nil {
			return diag.Via(entry.At, err)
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

// enter opens the folder of a base or component, and reads its kustomization.
func (j *job) enter(ctx context.Context, entry settings.Text, rep *diag.Reporter) (*loader.Dir, *settings.Kustomization, error) {
	dir, err := j.dir.Enter(ctx, entry)
	if err != nil {
		return nil, nil, err
	}
	k, _, err := dir.Kustomization(ctx, rep)
	if err != nil {
		return dir, nil, diag.Via(entry.At, err)
	}
	if _, byURL := remoteurl.ParseRepo(entry.Value); !j.graph.connect(j.dir.Path(), dir.Path(), entry.At, byURL) {
		return dir, nil, diag.Errorf(entry.At, "the kustomizations form a cycle: %s leads back to this one", entry.Value)
	}
	return dir, k, nil
}

// handDown returns what the base or component that an entry names inherits.
func (j *job) handDown(entry settings.Text) inherited {
	from := j.inherited
	if j.schema.chosen {
		from.schema = j.schema
	}
	if from.metadata.on {
		from.origin = from.origin.joined(entry.Value)
	}
	if j.k.Namespace.Value != "" && j.options.External.allowsHelm() {
		from.helmNamespace = j.k.Namespace.Value
	}
	return from
}
