package build

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

// configure loads the plugin configurations that entries hold or name, which are
// built like resources, and makes a plugin of each. Inline ones come first.
func configure[T any](ctx context.Context, j *job, entries []settings.Text,
	plugin func(context.Context, *resource.Resource) (T, error),
) ([]T, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	from := j.inherited
	from.schema = j.schema
	configs := *j
	configs.layer = j.newLayer(from)
	var paths []settings.Text
	var errs []error
	for _, entry := range entries {
		objects, ok, err := j.dir.Inline(entry, j.report)
		if !ok {
			paths = append(paths, entry)
		}
		objects = j.readFrom(settings.Text{Value: j.fileName, At: entry.At}, objects)
		errs = append(errs, err, configs.objects.Append(resource.Step{At: entry.At}, objects...))
	}
	errs = append(errs, configs.addResources(ctx, paths))
	j.report.Join(configs.report)
	j.depth = max(j.depth, configs.depth)

	var plugins []T
	for _, config := range configs.objects.All() {
		p, err := plugin(ctx, config)
		if errs = append(errs, diag.At(source.Of(config.Node()), err)); err == nil {
			plugins = append(plugins, p)
		}
	}
	return plugins, errors.Join(errs...)
}

// header is what the configurations of all builtin plugins have.
type header struct {
	APIVersion settings.Text `key:"apiVersion"`
	Kind       settings.Text
	Metadata   settings.Metadata
}

func decode[T any](j *job, config *resource.Resource, into *T) error {
	return settings.Into(into, config.Node(), settings.AsPlugin, j.report)
}

func isBuiltin(config *resource.Resource) bool {
	return config.Id().Group() == "" && config.Id().Version() == "builtin"
}

// BuiltinKinds returns, sorted, the kinds of plugin that apiVersion: builtin can have.
func BuiltinKinds() []string {
	return slices.Sorted(slices.Values(append(generatorKinds(), transformerKinds()...)))
}

func generatorKinds() []string {
	return []string{"ConfigMapGenerator", "SecretGenerator", "HelmChartInflationGenerator", "IAMPolicyGenerator"}
}

func transformerKinds() []string {
	kinds := strings.Fields("Annotations Hash ImageTag Label Namespace Patch PatchJson6902 PatchStrategicMerge " +
		"Prefix Suffix PrefixSuffix Replacement ReplicaCount ValueAdd")
	for i := range kinds {
		kinds[i] += "Transformer"
	}
	return kinds
}

func unknownBuiltin(config *resource.Resource, role string, kinds []string) error {
	kind := node.Get(config.Node(), "kind")
	return diag.Errorf(source.Of(kind), "%s is not a builtin %s", kind.Value, role).
		Hint(cmp.Or(diag.DidYouMean(kind.Value, kinds), "expected one of "+strings.Join(kinds, ", ")))
}

func (j *job) pluginGenerator(ctx context.Context, config *resource.Resource) (g generator, err error) {
	// A generator's name and namespace default to those of its configuration.
	named := func(g settings.Generator, h header) settings.Generator {
		g.Name, g.Namespace = cmp.Or(g.Name, h.Metadata.Name), cmp.Or(g.Namespace, h.Metadata.Namespace)
		if g.Env.Value != "" {
			j.report.Warn(diag.IgnoredSetting, g.Env.At, "%s does not read env", h.Kind.Value).Hint("list the file under envs")
		}
		return g
	}
	switch kind := config.Id().Kind; {
	case !isBuiltin(config):
		g, err = j.externalGenerator(ctx, config)
	case kind == "ConfigMapGenerator":
		var c struct {
			header
			settings.Generator
		}
		err = decode(j, config, &c)
		g = j.configMapGenerator(named(c.Generator, c.header))
	case kind == "SecretGenerator":
		var c struct {
			header
			settings.SecretGenerator
		}
		err = decode(j, config, &c)
		c.Generator = named(c.Generator, c.header)
		g = j.secretGenerator(c.SecretGenerator)
	case kind == "IAMPolicyGenerator":
		var c struct {
			header
			settings.IAMPolicy
		}
		err = decode(j, config, &c)
		g.run = func(context.Context) ([]*resource.Resource, error) {
			r, err := transformers.IAMPolicy(c.IAMPolicy)
			return []*resource.Resource{r}, err
		}
	case kind == "HelmChartInflationGenerator":
		g, err = j.helmPlugin(config)
	default:
		err = unknownBuiltin(config, "generator", generatorKinds())
	}
	g.step, g.origin = resource.Step{Action: config.Id().Kind, At: source.Of(config.Node())}, pluginOrigin(config)
	return g, err
}

func (j *job) pluginTransformer(ctx context.Context, config *resource.Resource) (transformer, error) {
	configureKind := j.builtinTransformer
	if !isBuiltin(config) {
		configureKind = j.externalTransformer
	}
	run, err := configureKind(ctx, config)
	return transformer{run, pluginOrigin(config)}, err
}
