package settings

import (
	"slices"
	"strings"
)

// Paths returns the entries that may name a file or a folder. Some may be patterns, URLs or inline YAML.
func (k *Kustomization) Paths() []Text {
	paths := slices.Concat(k.Resources, k.Components, k.CRDs, k.Configurations, k.Generators, k.Transformers, k.Validators,
		k.PatchesStrategicMerge)
	for _, patch := range slices.Concat(k.Patches, k.PatchesJSON6902) {
		paths = append(paths, patch.Path)
	}
	for _, replacement := range k.Replacements {
		paths = append(paths, replacement.Path)
	}
	for _, g := range k.ConfigMapGenerator {
		paths = append(paths, g.paths()...)
	}
	for _, g := range k.SecretGenerator {
		paths = append(paths, g.paths()...)
	}
	for _, chart := range k.HelmCharts {
		paths = append(paths, chart.ValuesFile)
		paths = append(paths, chart.AdditionalValuesFiles...)
	}
	schema, _ := k.OpenAPI.Get("path")
	return slices.DeleteFunc(append(paths, schema), func(path Text) bool { return path.Value == "" })
}

func (g Generator) paths() []Text {
	paths := slices.Clone(g.Envs)
	for _, file := range g.Files {
		// It may be written as KEY=PATH.
		file.Value = file.Value[strings.IndexByte(file.Value, '=')+1:]
		paths = append(paths, file)
	}
	return paths
}
