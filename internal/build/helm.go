package build

import (
	"cmp"
	"context"
	"errors"

	"github.com/kply/kply/internal/build/helm"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/kustomize/stringmap"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/redact"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resource"
)

const (
	helmKind = "HelmChartInflationGenerator"
	// helmMark keeps the namespace transformer away from an object.
	helmMark = "internal.config.kubernetes.io/helm-generated"
	// helmNamespaceMark tells a corrected namespace transformer where the rest of the release is.
	helmNamespaceMark = "internal.config.kubernetes.io/helm-namespace"
)

// ErrHelmOff is the cause of the error for a chart, unless Options allows helm.
var ErrHelmOff = errors.New("this chart needs helm, which is off")

func (l *loading) helmCharts() []helm.Chart {
	var charts []helm.Chart
	for _, entry := range l.k.HelmCharts {
		chart := helm.Chart{HelmChart: entry, OwnNamespace: entry.Namespace.Value != ""}
		if l.k.HelmGlobals != nil {
			chart.HelmGlobals = *l.k.HelmGlobals
		}
		chart.Namespace.Value = cmp.Or(entry.Namespace.Value, l.k.Namespace.Value, l.inherited.helmNamespace)
		nearest := chart.Namespace.Value
		top := l.inherited.topNamespace
		const moved = "it is rendered for %s, and an overlay moves the other objects to %s"
		isLeftBehind := !chart.OwnNamespace && top != "" && top != nearest
		if isLeftBehind && !l.report.Keep(diag.ChartNamespace, entry.At, moved, nearest, top) {
			chart.Namespace.Value = top
		}
		charts = append(charts, chart)
	}
	return charts
}

// helmPlugin configures a HelmChartInflationGenerator.
func (l *loading) helmPlugin(ctx context.Context, config *resource.Resource) (generator, error) {
	var c struct {
		header
		settings.HelmGlobals
		settings.HelmChart
	}
	if err := decode(l, config, &c); err != nil {
		return generator{}, err
	}
	return l.helmGenerator(ctx, helm.Chart{
		HelmGlobals:  c.HelmGlobals,
		HelmChart:    c.HelmChart,
		FromPlugin:   true,
		OwnNamespace: c.Namespace.Value != "",
	})
}

func (l *loading) helmGenerator(ctx context.Context, chart helm.Chart) (generator, error) {
	chart.Root = l.dir.Path()
	l.runsPrograms = true
	prepared, err := l.prepareChart(ctx, chart)
	if err != nil {
		l.consultChart(chart)
	}
	render := func(ctx context.Context, rep *diag.Reporter) ([]*resource.Resource, helm.Outcome, error) {
		objects, outcome, err := prepared.Render(ctx, rep)
		for i, r := range objects {
			// Unlike WithAnnotation, this leaves the other annotations their styles.
			objects[i] = r.WithNode(node.WithPath(r.Node(), stringmap.String(chart.At, "true"), "metadata", "annotations", helmMark))
			if rep.Corrected && chart.OwnNamespace {
				objects[i] = objects[i].WithAnnotation(chart.At, helmNamespaceMark, chart.Namespace.Value)
			}
		}
		return objects, outcome, err
	}
	return generator{step: resource.Step{Action: "helmCharts", At: chart.At}, origin: l.builtinOrigin(helmKind), renderChart: render}, err
}

// consultChart records what a chart that could not be prepared would have read.
func (l *loading) consultChart(chart helm.Chart) {
	for _, path := range chart.LocalPaths() {
		_, _ = l.dir.Expose(path) // The chart has failed already.
	}
	if chart.Repo.Value != "" || remoteurl.IsFile(chart.ValuesFile.Value) {
		l.dir.Remotes().Record(l.dir.Log())
	}
}

// placeChart tells a chart of the kustomization that names it.
func (l *loading) placeChart(chart helm.Chart) helm.Chart {
	if l.options.External.IgnoreConfigHome {
		chart.ConfigHome = settings.Text{}
	}
	chart.Root = l.dir.Path()
	chart.Cluster = l.options.External.Cluster
	chart.Snapshot = l.dir.Snapshot()
	chart.Expose = l.dir.Expose
	chart.Remotes = l.dir.Remotes()
	chart.Files = l.Files()
	chart.Report = l.report
	chart.Reads = l.dir.Log()
	return chart
}

// prepareChart finds a chart and reads its values.
func (l *loading) prepareChart(ctx context.Context, chart helm.Chart) (*helm.Prepared, error) {
	if !l.options.External.allowsHelm() {
		return nil, diag.Errorf(chart.At, "%w", ErrHelmOff).Hint("build with --enable-helm")
	}
	chart = l.placeChart(chart)
	chart.ReadFile = func(path settings.Text) ([]byte, string, error) {
		data, err := l.dir.Bytes(ctx, path)
		if remoteurl.IsFile(path.Value) {
			return data, redact.URL(path.Value), err
		}
		return data, l.Name(chart.Absolute(path.Value)), err
	}
	release, err := l.options.External.Helm.Prepare(ctx, chart)
	if err == nil && release.Pulled() {
		l.dir.Log().Consulted(release.Dir)
		l.dir.Remotes().Record(l.dir.Log())
	}
	return release, err
}

// warnSharedAPIVersions points out where kustomize would mix up the lists of
// several charts, which share the memory of the flag's list there.
func (l *loading) warnSharedAPIVersions(charts []helm.Chart) {
	if len(charts) < 2 || !l.options.External.allowsHelm() || len(l.options.External.Cluster.APIVersions) == 0 {
		return
	}
	var first source.Pos
	for _, chart := range charts {
		if len(chart.APIVersions) > 0 {
			first = first.Or(chart.APIVersions[0].At)
		}
	}
	if first.Known() {
		l.report.Warn(diag.NotPortable, first, "under --helm-api-versions, it lets these apiVersions overwrite those of other charts")
	}
}
