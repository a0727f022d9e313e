package build

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/resource"
)

// Survey reads all that a build of a folder would, but renders no chart, runs
// no plugin and transforms nothing. So it needs none of their keys or programs.
// Only the folders that hold the configurations of plugins are really built.
//
// Whatever job.run reads, survey must read too, or it will not be vendored.
func (b *Builder) Survey(ctx context.Context, path string) (*reads.Log, error) {
	dir, err := b.loader.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	return dir.Log(), (&surveyor{b, map[string]bool{}}).survey(ctx, dir)
}

type surveyor struct {
	*Builder
	visited map[string]bool
}

func (s *surveyor) survey(ctx context.Context, dir *loader.Dir) (err error) {
	if s.visited[dir.Path()] {
		return nil
	}
	s.visited[dir.Path()] = true
	j := &job{Builder: s.Builder, layer: s.newLayer(inherited{}), dir: dir}
	if j.k, j.fileName, err = dir.Kustomization(ctx, j.report); err != nil {
		return err
	}
	errs := []error{j.chooseSchema(ctx), j.addConfigurations(ctx), surveyGenerators(ctx, j)}
	for _, written := range j.k.Resources {
		entries, err := dir.Glob(written, j.report)
		errs = append(errs, err)
		for _, entry := range entries {
			if dir.IsFolder(ctx, entry) {
				err = s.surveyBase(ctx, j, entry)
			} else {
				_, err = dir.Resources(ctx, entry, j.report)
			}
			errs = append(errs, err)
		}
	}
	for _, entry := range j.k.Components {
		errs = append(errs, s.surveyBase(ctx, j, entry))
	}
	_, err = j.builtinTransformers(ctx)
	errs = append(errs, err)
	for _, entries := range [][]settings.Text{j.k.Transformers, j.k.Validators} {
		_, err = configure(ctx, j, entries, func(ctx context.Context, config *resource.Resource) (transformer, error) {
			if !isBuiltin(config) {
				return transformer{}, surveyProgram(ctx, j, config)
			}
			return j.pluginTransformer(ctx, config)
		})
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (s *surveyor) surveyBase(ctx context.Context, j *job, entry settings.Text) error {
	dir, _, err := j.enter(ctx, entry, j.report)
	if dir != nil {
		j.dir.Log().Include(dir.Log())
	}
	if err != nil {
		return err
	}
	return diag.Via(entry.At, s.survey(ctx, dir))
}

func surveyGenerators(ctx context.Context, j *job) error {
	var errs []error
	data := slices.Clone(j.k.ConfigMapGenerator)
	for _, g := range j.k.SecretGenerator {
		data = append(data, g.Generator)
	}
	for _, g := range data {
		// A local file that is missing may be a secret that only the deployer has.
		if _, err := j.dir.Pairs(ctx, g, j.report); err != nil && (j.dir.Repository() != "" || namesURL(g)) {
			errs = append(errs, err)
		}
	}
	prepare := func(chart helm.Chart) error {
		_, err := j.prepareChart(ctx, chart)
		return err
	}
	for _, chart := range j.helmCharts() {
		errs = append(errs, prepare(chart))
	}
	_, err := configure(ctx, j, j.k.Generators, func(ctx context.Context, config *resource.Resource) (g generator, err error) {
		switch {
		case !isBuiltin(config):
			return g, surveyProgram(ctx, j, config)
		case config.Id().Kind == helmKind:
			chart, err := j.pluginChart(config)
			if err != nil {
				return g, err
			}
			return g, prepare(chart)
		}
		if g, err = j.pluginGenerator(ctx, config); err == nil {
			_, err = g.run(ctx)
		}
		return g, err
	})
	return errors.Join(append(errs, err)...)
}

func namesURL(g settings.Generator) bool {
	return slices.ContainsFunc(slices.Concat(g.Files, g.Envs), func(entry settings.Text) bool { return strings.Contains(entry.Value, "://") })
}

func surveyProgram(ctx context.Context, j *job, config *resource.Resource) error {
	if file := node.Get(config.Node(), "argsFromFile"); remoteurl.IsFile(node.Text(file)) {
		if _, err := j.dir.Bytes(ctx, settings.Text{Value: file.Value, At: source.Of(file)}); err != nil {
			return err
		}
	}
	return j.exposeToProgram()
}
