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

// plugins are the generators, transformers or validators that one field lists.
type plugins[T any] struct {
	configured []T
	// used is how far gathering their configurations got with the built-in schema.
	used builtinUse
	// reconfigure is set if folders had to be built to get the configurations.
	reconfigure func(context.Context, *layer) ([]T, error)
	// fromPrograms means that those folders ran a program, whose output no two layers may share.
	fromPrograms bool
}

// under returns the plugins for a layer. They were loaded under the built-in
// schema, and with another the patches in their folders may merge differently.
func (p plugins[T]) under(ctx context.Context, l *layer) ([]T, error) {
	l.used = max(l.used, p.used)
	if p.reconfigure == nil || l.schemas == (schemas{}) && !p.fromPrograms {
		return p.configured, nil
	}
	return p.reconfigure(ctx, l)
}

// loadPlugins makes a plugin of each configuration that the entries hold or name.
func loadPlugins[T any](ctx context.Context, l *loading, entries []settings.Text,
	plugin func(*loading, context.Context, *resource.Resource) (T, error),
) (p plugins[T], err error) {
	if len(entries) == 0 {
		return p, nil
	}
	configs, folders, err := l.pluginConfigs(ctx, entries)
	errs := []error{err}
	p.used = configs.used
	for _, config := range configs.objects.Resources() {
		configured, err := plugin(l, ctx, config)
		p.configured = append(p.configured, configured)
		errs = append(errs, diag.At(source.Of(config.Node()), err))
	}
	if len(folders) > 0 {
		p.fromPrograms = slices.ContainsFunc(folders, func(e entry) bool { return e.folder.runsPrograms })
		p.reconfigure = func(ctx context.Context, on *layer) ([]T, error) {
			// Other builds may be reading the log of the first visit.
			dir, err := l.dir.Enter(ctx, settings.Text{Value: "."})
			if err != nil {
				return nil, err
			}
			again := l.newLoading(ctx, dir, l.inherited, l.vertex)
			again.k = l.k
			again.fileName = l.fileName
			again.schemas = on.schemas
			again.report = on.report
			p, err := loadPlugins(ctx, again, entries, plugin)
			return p.configured, err
		}
	}
	return p, errors.Join(errs...)
}

// pluginConfigs gathers configurations as if they were resources, the inline
// ones first. It also returns the folders that it built for them.
func (l *loading) pluginConfigs(ctx context.Context, entries []settings.Text) (configs *layer, folders []entry, err error) {
	gather := job{l.Builder, l.newLayer(ctx, l.schemas), l.loaded}
	var paths []settings.Text
	var errs []error
	for _, entry := range entries {
		objects, ok, err := l.dir.Inline(entry, l.report)
		if !ok {
			paths = append(paths, entry)
		}
		objects = l.readFrom(settings.Text{Value: l.fileName, At: entry.At}, objects)
		errs = append(errs, err, gather.objects.Append(resource.Step{At: entry.At}, objects...))
	}
	resources, err := l.loadResources(ctx, paths)
	err = errors.Join(append(errs, err, gather.addResources(ctx, resources))...)
	if err != nil {
		// A configuration that is missing could name any file of the folder.
		l.dir.Log().Consulted(l.dir.Path())
	}
	l.report.Join(gather.report)
	gather.noteKinds(gather.objects.Resources())
	return gather.layer, slices.DeleteFunc(resources, func(e entry) bool { return e.folder == nil }), err
}

// header is what the configurations of all builtin plugins have.
type header struct {
	APIVersion settings.Text `key:"apiVersion"`
	Kind       settings.Text
	Metadata   settings.Metadata
}

func decode[T any](l *loading, config *resource.Resource, into *T) error {
	return settings.Into(into, config.Node(), settings.AsPlugin, l.report)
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

func (l *loading) pluginGenerator(ctx context.Context, config *resource.Resource) (g generator, err error) {
	// A generator's name and namespace default to those of its configuration.
	named := func(g settings.Generator, h header) settings.Generator {
		g.Name = cmp.Or(g.Name, h.Metadata.Name)
		g.Namespace = cmp.Or(g.Namespace, h.Metadata.Namespace)
		if g.Env.Value != "" {
			l.report.Warn(diag.IgnoredSetting, g.Env.At, "%s does not read env", h.Kind.Value).Hint("list the file under envs")
		}
		return g
	}
	switch kind := config.Id().Kind; {
	case !isBuiltin(config):
		g, err = l.externalGenerator(ctx, config)
	case kind == "ConfigMapGenerator":
		var c struct {
			header
			settings.Generator
		}
		err = decode(l, config, &c)
		if err == nil {
			g, err = l.configMapGenerator(ctx, named(c.Generator, c.header))
		}
	case kind == "SecretGenerator":
		var c struct {
			header
			settings.SecretGenerator
		}
		err = decode(l, config, &c)
		if err == nil {
			c.Generator = named(c.Generator, c.header)
			g, err = l.secretGenerator(ctx, c.SecretGenerator)
		}
	case kind == "IAMPolicyGenerator":
		var c struct {
			header
			settings.IAMPolicy
		}
		err = decode(l, config, &c)
		g.run = func(context.Context, *diag.Reporter) ([]*resource.Resource, error) {
			r, err := transformers.IAMPolicy(c.IAMPolicy)
			return []*resource.Resource{r}, err
		}
	case kind == helmKind:
		g, err = l.helmPlugin(ctx, config)
	default:
		err = unknownBuiltin(config, "generator", generatorKinds())
	}
	g.step = resource.Step{Action: config.Id().Kind, At: source.Of(config.Node())}
	g.origin = pluginOrigin(config)
	return g, err
}

func (l *loading) pluginTransformer(ctx context.Context, config *resource.Resource) (transformer, error) {
	if isBuiltin(config) {
		run, err := l.builtinTransformer(ctx, config)
		return builtin(run, pluginOrigin(config)), err
	}
	e, err := l.newExchange(ctx, config)
	return transformer{e.run, pluginOrigin(config)}, err
}
