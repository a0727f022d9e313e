package build

import (
	"context"
	"errors"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

// generator makes objects.
type generator struct {
	step   resource.Step
	origin *origin
	run    func(context.Context) ([]*resource.Resource, error)
}

// generate runs the generators of the kustomization. If the job has already
// failed, it only adds the faults that do not depend on the objects so far.
func (j *job) generate(ctx context.Context, failure error) error {
	var generators []generator
	for _, g := range j.k.ConfigMapGenerator {
		g.Options = g.Options.Over(j.k.GeneratorOptions)
		generators = append(generators, j.configMapGenerator(g))
	}
	for _, g := range j.k.SecretGenerator {
		g.Options = g.Options.Over(j.k.GeneratorOptions)
		generators = append(generators, j.secretGenerator(g))
	}
	errs := []error{failure}
	// Other programs are not started for a build that cannot succeed.
	if failure == nil {
		generators = append(generators, j.helmGenerators()...)
		plugins, err := configure(ctx, j, j.k.Generators, j.pluginGenerator)
		generators, errs = append(generators, plugins...), append(errs, err)
	}
	for _, g := range generators {
		objects, err := g.run(ctx)
		for i := 0; i < len(objects) && err == nil && failure == nil; i++ {
			err = j.objects.Absorb(g.step, madeBy(objects[i], g.origin, g.step.At))
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (j *job) configMapGenerator(g settings.Generator) generator {
	return j.dataGenerator("configMapGenerator", "ConfigMapGenerator", g, func(pairs []settings.Pair) (*resource.Resource, error) {
		return transformers.ConfigMap(g, pairs, j.report)
	})
}

func (j *job) secretGenerator(g settings.SecretGenerator) generator {
	return j.dataGenerator("secretGenerator", "SecretGenerator", g.Generator, func(pairs []settings.Pair) (*resource.Resource, error) {
		return transformers.Secret(g, pairs, j.report)
	})
}

func (j *job) dataGenerator(action, kind string, g settings.Generator, generate func([]settings.Pair) (*resource.Resource, error)) generator {
	return generator{resource.Step{Action: action, At: g.At}, j.builtinOrigin(kind), func(ctx context.Context) ([]*resource.Resource, error) {
		pairs, err := j.dir.Pairs(ctx, g, j.report)
		if err != nil {
			return nil, err
		}
		r, err := generate(pairs)
		return []*resource.Resource{r}, err
	}}
}
