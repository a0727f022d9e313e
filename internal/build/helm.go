package build

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

const (
	helmKind = "HelmChartInflationGenerator"
	// helmMark keeps the namespace transformer away from an object.
	helmMark = "internal.config.kubernetes.io/helm-generated"
)

// helmGenerators configures the entries of helmCharts.
func (j *job) helmGenerators() []generator {
	charts := j.helmCharts()
	var generators []generator
	for i, run := range j.renderers(charts) {
		generators = append(generators, generator{resource.Step{Action: "helmCharts", At: charts[i].At}, j.builtinOrigin(helmKind), run})
	}
	return generators
}

func (j *job) helmCharts() []helm.Chart {
	var charts []helm.Chart
	for _, entry := range j.k.HelmCharts {
		chart := helm.Chart{HelmChart: entry}
		if j.k.HelmGlobals != nil {
			chart.HelmGlobals = *j.k.HelmGlobals
		}
		chart.Namespace.Value = cmp.Or(entry.Namespace.Value, j.k.Namespace.Value, j.inherited.helmNamespace)
		charts = append(charts, chart)
	}
	return charts
}

// helmPlugin configures a HelmChartInflationGenerator.
func (j *job) helmPlugin(config *resource.Resource) (generator, error) {
	chart, err := j.pluginChart(config)
	return generator{run: j.renderers([]helm.Chart{chart})[0]}, err
}

func (j *job) pluginChart(config *resource.Resource) (helm.Chart, error) {
	var c struct {
		header
		settings.HelmGlobals
		settings.HelmChart
	}
	err := decode(j, config, &c)
	return helm.Chart{HelmGlobals: c.HelmGlobals, HelmChart: c.HelmChart, FromPlugin: true}, err
}

// renderers returns the run function of each chart. The first to be called
// renders them all, in parallel.
func (j *job) renderers(charts []helm.Chart) []func(context.Context) ([]*resource.Resource, error) {
	outputs, errs := make([][]byte, len(charts)), make([]error, len(charts))
	var once sync.Once
	renderAll := func(ctx context.Context) {
		releases := make([]*helm.Release, len(charts))
		for i, chart := range charts {
			releases[i], errs[i] = j.prepareChart(ctx, chart)
		}
		if errors.Join(errs...) == nil {
			j.warnSharedAPIVersions(charts)
			parallel.Each(len(charts), func(i int) { outputs[i], errs[i] = releases[i].Render(ctx) })
		}
	}
	var runs []func(context.Context) ([]*resource.Resource, error)
	for i, chart := range charts {
		runs = append(runs, func(ctx context.Context) ([]*resource.Resource, error) {
			if once.Do(func() { renderAll(ctx) }); errs[i] != nil {
				return nil, errs[i]
			}
			objects, err := j.readOutput("helm template", outputs[i], chart.At)
			for n, r := range objects {
				objects[n] = r.WithAnnotation(chart.At, helmMark, "true")
			}
			return objects, err
		})
	}
	return runs
}

// prepareChart finds a chart and reads its values.
func (j *job) prepareChart(ctx context.Context, chart helm.Chart) (*helm.Release, error) {
	if !j.options.External.allowsHelm() {
		return nil, diag.Errorf(chart.At, "this chart needs helm, which is off").Hint("build with --enable-helm")
	}
	if j.options.External.IgnoreConfigHome {
		chart.ConfigHome = settings.Text{}
	}
	chart.Root, chart.Expose, chart.Remotes = j.dir.Path(), j.dir.Expose, j.dir.Remotes()
	chart.Files, chart.Report = j.Files(), j.report
	chart.ReadFile = func(path settings.Text) ([]byte, string, error) {
		data, err := j.dir.Bytes(ctx, path)
		if remoteurl.IsFile(path.Value) {
			return data, redact.URL(path.Value), err
		}
		return data, j.Name(chart.Absolute(path.Value)), err
	}
	release, err := j.options.External.Helm.Prepare(ctx, chart)
	if err == nil && release.Pulled() {
		j.dir.Log().Consulted(release.Dir)
		if lock := chart.Remotes.Lock(); lock != "" {
			j.dir.Log().Read(lock)
		}
	}
	return release, err
}

// warnSharedAPIVersions points out where kustomize would mix up the lists of
// several charts, which share the memory of the flag's list there.
func (j *job) warnSharedAPIVersions(charts []helm.Chart) {
	if len(charts) < 2 || len(j.options.External.Helm.APIVersions) == 0 {
		return
	}
	var first source.Pos
	for _, chart := range charts {
		if len(chart.APIVersions) > 0 {
			first = first.Or(chart.APIVersions[0].At)
		}
	}
	if first.Known() {
		j.report.Warn(diag.NotPortable, first, "under --helm-api-versions, it lets these apiVersions overwrite those of other charts")
	}
}
