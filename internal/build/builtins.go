package build

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
	"github.com/kply/kply/transformers"
)

// configured decodes a configuration of type C, and makes a transformer of it.
func configured[C any](
	l *loading, config *resource.Resource, build func(C) (transformers.Transformer, error),
) (transformers.Transformer, error) {
	var c C
	if err := decode(l, config, &c); err != nil {
		return nil, err
	}
	return build(c)
}

// withSpecs is the header of a plugin that is told where to work. Unlike the
// fields of a kustomization, it gets no specs by default.
type withSpecs struct {
	header
	FieldSpecs []settings.FieldSpec
}

type (
	labelConfig struct {
		withSpecs
		Labels settings.Pairs
	}
	annotationsConfig struct {
		withSpecs
		Annotations settings.Pairs
	}
	imageConfig struct {
		withSpecs
		ImageTag settings.Image
	}
	replicaConfig struct {
		withSpecs
		Replica settings.Replicas
	}
	namespaceConfig struct {
		withSpecs
		settings.NamespaceOptions
	}
	affixConfig struct {
		withSpecs
		Prefix, Suffix settings.Text
	}
	// Embedded as Patch, the entry would hide its own key of that name.
	patchEntry  = settings.Patch
	patchConfig struct {
		header
		patchEntry
	}
	json6902Config struct {
		header
		At     source.Pos `key:"-"`
		Target *settings.Selector
		Path   settings.Text
		JSONOp settings.Text `key:"jsonOp"`
	}
	strategicMergeConfig struct {
		header
		Paths   []settings.Text
		Patches settings.Text
	}
	replacementConfig struct {
		header
		Replacements []settings.ReplacementEntry
	}
	valueAddConfig struct {
		header
		Value          settings.Text
		Targets        []settings.ValueAddTarget
		TargetFilePath settings.Text
	}
)

func (l *loading) builtinTransformer(ctx context.Context, config *resource.Resource) (transformers.Transformer, error) {
	type result = transformers.Transformer
	l.written.addFieldSpecs(node.Get(config.Node(), "fieldSpecs"))
	switch config.Id().Kind {
	case "HashTransformer":
		return transformers.Hash, nil
	case "LabelTransformer":
		return configured(l, config, func(c labelConfig) (result, error) {
			l.pluginLabels = append(l.pluginLabels, c.Labels...)
			return transformers.Labels(c.Labels, l.neededSpecs(c.withSpecs, "metadata/labels")), nil
		})
	case "AnnotationsTransformer":
		return configured(l, config, func(c annotationsConfig) (result, error) {
			return transformers.Annotations(c.Annotations, l.neededSpecs(c.withSpecs, "metadata/annotations")), nil
		})
	case "ImageTagTransformer":
		return configured(l, config, func(c imageConfig) (result, error) {
			return transformers.Images([]settings.Image{c.ImageTag}, c.FieldSpecs), nil
		})
	case "ReplicaCountTransformer":
		return configured(l, config, func(c replicaConfig) (result, error) {
			c.Replica.At = c.Replica.At.Or(c.Kind.At)
			return transformers.Replicas(c.Replica, c.FieldSpecs), nil
		})
	case "NamespaceTransformer":
		return configured(l, config, func(c namespaceConfig) (result, error) {
			return transformers.Namespace(c.Metadata.Namespace, c.NamespaceOptions, c.FieldSpecs)
		})
	case "PrefixTransformer", "SuffixTransformer", "PrefixSuffixTransformer":
		return configured(l, config, affixes)
	case "PatchTransformer":
		return configured(l, config, func(c patchConfig) (result, error) { return l.patch(ctx, c.patchEntry) })
	case "PatchJson6902Transformer":
		return configured(l, config, func(c json6902Config) (result, error) {
			return l.json6902(ctx, settings.Patch{At: c.At, Target: c.Target, Path: c.Path, Patch: c.JSONOp})
		})
	case "PatchStrategicMergeTransformer":
		return configured(l, config, func(c strategicMergeConfig) (result, error) {
			return l.strategicMerge(ctx, append(c.Paths, c.Patches))
		})
	case "ReplacementTransformer":
		return configured(l, config, func(c replacementConfig) (result, error) { return l.replacements(ctx, c.Replacements) })
	case "ValueAddTransformer":
		return configured(l, config, func(c valueAddConfig) (result, error) { return l.valueAdd(ctx, c) })
	}
	return nil, unknownBuiltin(config, "transformer", transformerKinds())
}

// neededSpecs returns the specs of a plugin that does nothing without any.
func (l *loading) neededSpecs(c withSpecs, usualPath string) []settings.FieldSpec {
	if len(c.FieldSpecs) == 0 {
		l.report.Warn(diag.IgnoredSetting, c.Kind.At, "%s has no fieldSpecs", c.Kind.Value).
			Hint("add fieldSpecs, such as [{path: " + usualPath + ", create: true}]")
	}
	return c.FieldSpecs
}

func affixes(c affixConfig) (transformers.Transformer, error) {
	if c.FieldSpecs == nil {
		return nil, diag.Errorf(c.Kind.At, "%s needs fieldSpecs", c.Kind.Value).Hint("for names, give it the path metadata/name")
	}
	return func(m *resmap.ResMap) error {
		if strings.Contains(c.Kind.Value, "Prefix") {
			if err := transformers.Prefix(c.Prefix, c.FieldSpecs)(m); err != nil {
				return err
			}
		}
		if strings.Contains(c.Kind.Value, "Suffix") {
			return transformers.Suffix(c.Suffix, c.FieldSpecs)(m)
		}
		return nil
	}, nil
}

func (l *loading) valueAdd(ctx context.Context, c valueAddConfig) (transformers.Transformer, error) {
	value := settings.Text{Value: cmp.Or(strings.TrimSpace(c.Value.Value), filepath.Base(l.dir.Path())), At: c.Value.At.Or(c.Kind.At)}
	if c.TargetFilePath.Value != "" {
		var more struct{ Targets []settings.ValueAddTarget }
		if _, err := decodeFile(ctx, l, c.TargetFilePath, settings.AsReplacements, &more); err != nil {
			return nil, err
		}
		c.Targets = append(c.Targets, more.Targets...)
	}
	return transformers.ValueAdd(value, c.Targets)
}
