package build

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/kply/kply/internal/build/helm"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

// generator makes objects.
type generator struct {
	step   resource.Step
	origin *origin
	run    func(context.Context, *diag.Reporter) ([]*resource.Resource, error)
	// renderChart is set in place of run for a chart, which is slow, and cannot tell when it is rendered.
	renderChart func(context.Context, *diag.Reporter) ([]*resource.Resource, helm.Outcome, error)
}

// generate runs the generators of the kustomization.
func (j *job) generate(ctx context.Context) error {
	plugins, err := j.loaded.generatorPlugins.under(ctx, j.layer)
	if err != nil {
		return err
	}
	type output struct {
		objects []*resource.Resource
		chart   helm.Outcome
		report  *diag.Reporter
		err     error
	}
	generators := slices.Concat(j.loaded.generators, plugins)
	outputs := make([]output, len(generators))
	var charts []int
	for i, g := range generators {
		if g.renderChart != nil {
			charts = append(charts, i)
		}
	}
	budget.Each(ctx, len(charts), func(ctx context.Context, n int) {
		out := &outputs[charts[n]]
		out.report = j.newReport(ctx)
		out.objects, out.chart, out.err = generators[charts[n]].renderChart(ctx, out.report)
	})
	var errs []error
	for i, g := range generators {
		out := outputs[i]
		if g.renderChart != nil {
			j.charts = append(j.charts, out.chart)
		} else {
			out.report = j.newReport(ctx)
			out.objects, out.err = g.run(ctx, out.report)
		}
		j.report.Join(out.report)
		for n := 0; n < len(out.objects) && out.err == nil; n++ {
			out.err = j.objects.Absorb(g.step, madeBy(out.objects[n], g.origin, g.step.At))
		}
		errs = append(errs, out.err)
	}
	return errors.Join(errs...)
}

// loadGenerators loads those that the fields of a kustomization stand for.
func (l *loading) loadGenerators(ctx context.Context) error {
	var errs []error
	add := func(g generator, err error) {
		l.generators = append(l.generators, g)
		errs = append(errs, err)
	}
	for _, g := range l.k.ConfigMapGenerator {
		g.Options = g.Options.Over(l.k.GeneratorOptions)
		add(l.configMapGenerator(ctx, g))
	}
	for _, g := range l.k.SecretGenerator {
		g.Options = g.Options.Over(l.k.GeneratorOptions)
		add(l.secretGenerator(ctx, g))
	}
	charts := l.helmCharts()
	l.prefetchCharts(ctx, charts)
	for _, chart := range charts {
		add(l.helmGenerator(ctx, chart))
	}
	l.warnSharedAPIVersions(charts)
	return errors.Join(errs...)
}

func (l *loading) configMapGenerator(ctx context.Context, g settings.Generator) (generator, error) {
	return l.dataGenerator(ctx, "configMapGenerator", "ConfigMapGenerator", g, func(pairs []settings.Pair) (*resource.Resource, error) {
		return transformers.ConfigMap(g, pairs, l.report)
	})
}

func (l *loading) secretGenerator(ctx context.Context, g settings.SecretGenerator) (generator, error) {
	return l.dataGenerator(ctx, "secretGenerator", "SecretGenerator", g.Generator, func(pairs []settings.Pair) (*resource.Resource, error) {
		return transformers.Secret(g, pairs, l.report)
	})
}

// dataGenerator makes its object at once, since that depends on nothing but what it reads.
func (l *loading) dataGenerator(ctx context.Context, action, kind string, g settings.Generator,
	generate func([]settings.Pair) (*resource.Resource, error),
) (generator, error) {
	var object *resource.Resource
	pairs, err := l.dir.Pairs(ctx, g, l.report)
	if err == nil {
		object, err = generate(pairs)
		l.written.addEnvs(g, pairs, kind == "SecretGenerator")
	} else if kind == "SecretGenerator" {
		err = diag.Withheld(err, writtenPaths(g)...)
	}
	if err == nil {
		err = growth.Pay(object.Node(), 1, g.At, l.report)
	}
	made := generator{step: resource.Step{Action: action, At: g.At}, origin: l.builtinOrigin(kind)}
	made.run = func(context.Context, *diag.Reporter) ([]*resource.Resource, error) {
		return []*resource.Resource{object}, err
	}
	if l.dir.IsRemote() || namesURL(g) {
		return made, err
	}
	return made, l.unlessElsewhere(err)
}

// writtenPaths returns the ways in which a message may quote the files of a
// generator. What cannot be read may be a value, listed there by mistake.
func writtenPaths(g settings.Generator) []string {
	var paths []string
	for _, entry := range slices.Concat(g.Files, g.Envs) {
		if !strings.Contains(entry.Value, "://") { // URLs have their own redaction.
			name := entry.Value[strings.IndexByte(entry.Value, '=')+1:]
			paths = append(paths, entry.Value, name, path.Base(name))
		}
	}
	return paths
}

func namesURL(g settings.Generator) bool {
	return slices.ContainsFunc(slices.Concat(g.Files, g.Envs), func(name settings.Text) bool { return strings.Contains(name.Value, "://") })
}
