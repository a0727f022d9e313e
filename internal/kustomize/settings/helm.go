package settings

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/source"
)

// HelmGlobals holds for all charts of a kustomization.
type HelmGlobals struct{ ChartHome, ConfigHome Text }

// HelmChart is an entry of helmCharts.
type HelmChart struct {
	At                     source.Pos `key:"-"`
	Name, Version, Repo    Text
	ReleaseName, Namespace Text
	NameTemplate           Text
	ValuesFile             Text
	AdditionalValuesFiles  []Text
	// ValuesInline is a map, as it was written, or nil.
	ValuesInline         *yaml.Node
	ValuesMerge          Text
	APIVersions          []Text `key:"apiVersions"`
	KubeVersion          Text
	IncludeCRDs          bool
	SkipHooks, SkipTests bool
	Debug, Devel         bool
}

// OldHelmChart is an entry of helmChartInflationGenerator. kustomize accepts
// all of these keys, and uses those that modernizeHelm does.
type OldHelmChart struct {
	At                            source.Pos `key:"-"`
	ChartName, ChartVersion       Text
	ChartRepoURL                  Text `key:"chartRepoUrl"`
	ChartHome, ChartRepoName      Text
	HelmBin, HelmHome             Text
	Values                        Text
	ValuesLocal                   *yaml.Node
	ValuesMerge                   Text
	ReleaseName, ReleaseNamespace Text
	ExtraArgs                     []Text
}

func (k *Kustomization) modernizeHelm() {
	var globals HelmGlobals
	for _, old := range k.HelmChartInflationGenerator {
		globals = HelmGlobals{cmp.Or(old.ChartHome, globals.ChartHome), cmp.Or(old.HelmHome, globals.ConfigHome)}
		k.HelmCharts = append(k.HelmCharts, HelmChart{
			At: old.At, Name: old.ChartName, Version: old.ChartVersion, Repo: old.ChartRepoURL, ReleaseName: old.ReleaseName,
			ValuesFile: old.Values, ValuesInline: old.ValuesLocal, ValuesMerge: old.ValuesMerge,
		})
	}
	k.HelmChartInflationGenerator = nil
	if k.HelmGlobals == nil && globals != (HelmGlobals{}) {
		k.HelmGlobals = &globals
	}
}
