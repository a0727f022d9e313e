package workspace

import (
	"sync"

	"github.com/kply/kply/internal/input/snapshot"

	"errors"
	"slices"

	"github.com/kply/kply/internal/helm"

	"context"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// A chart whose templates define units, and that no unit installs, is where a cluster starts:
// someone installs it by hand, or from another repository.

// unitChart is a chart whose templates define units.
type unitChart struct {
	// dir is absolute, and template is the first that has one.
	dir, template string
}

// unitCharts returns those of the repository, without subcharts.
func (e *Evaluation) unitCharts(ctx context.Context) (charts []unitChart) {
	found, _ := e.search(ctx, e.searchTop()) // The search for kustomizations names what cannot be read.
	seen := map[string]bool{}
	for _, path := range found.Manifests {
		dir, _, isTemplate := strings.Cut(strings.TrimPrefix(path, e.searchTop()), filepath.FromSlash("/templates/"))
		chart := unitChart{dir: e.searchTop() + dir, template: path}
		if !isTemplate || seen[dir] || !e.Files.Exists(chart.dir, chartfiles.Metadata) || e.Scope.Excludes(path) {
			continue
		}
		if file := e.unitFileAt(path); file != nil && file.hasStartingKind && !e.isForeign(chart.metadata()) {
			seen[dir] = true
			charts = append(charts, chart)
		}
	}
	return charts
}

func (c unitChart) metadata() string { return filepath.Join(c.dir, chartfiles.Metadata) }

// tryCharts takes each chart that none of the clusters so far installs, if it needs nothing but its defaults.
func (f *finder) tryCharts(ctx context.Context) {
	for _, chart := range f.unitCharts(ctx) {
		f.renderTaken(ctx)
		if f.IsReadByCluster(chart.metadata()) || f.isDormant(chart.metadata()) || f.otherValuesIn(chart.dir) != "" {
			continue
		}
		c := &candidate{dir: chart.dir, entries: []string{chart.dir}, files: []*unitFile{{path: chart.metadata()}}}
		f.taken = append(f.taken, c)
		rendered := f.render(ctx, c)
		// One unit is the chart itself.
		definesUnits := len(rendered.Units)+len(rendered.Unseen) > 1
		if !definesUnits && !slices.ContainsFunc(rendered.Units, isFaultyChart) {
			f.dropLast(rendered)
		}
	}
}

// isFaultyChart tells a chart that has a fault of its own from one that only asks for values.
func isFaultyChart(unit *Target) bool {
	_, hasStopped := errors.AsType[helm.ExecutionError](unit.err)
	return unit.State == StateFailed && !hasStopped
}

// otherValuesIn returns a file of values that a chart has beside its defaults, or "". It is then most likely installed with one.
func (e *Evaluation) otherValuesIn(dir string) string {
	children, _ := e.Files.ReadDir(e.Files.Resolve(dir)) // Its templates were found.
	for _, child := range children {
		if name := child.Name(); name != chartfiles.Values && strings.Contains(name, "values") && discover.IsYAML(name) {
			return e.Files.Name(filepath.Join(dir, name))
		}
	}
	return ""
}

// noteStrayCharts returns a note on each chart that defines units, and is no part of a cluster.
func (e *Evaluation) noteStrayCharts(ctx context.Context) (notes []diag.Diagnostic) {
	for _, chart := range e.unitCharts(ctx) {
		if e.IsReadByCluster(chart.metadata()) || !e.Scope.IsWhole || e.Scope.Roots != nil && !e.Scope.Searches(chart.template) {
			continue
		}
		at := source.Location{File: e.Files.Name(chart.template)}
		note := diag.Coded(diag.NoCluster, at, "the chart %s defines units, and nothing installs it", e.Files.Name(chart.dir))
		note.Hint = "if a cluster starts there, " + e.howToGive(chart.dir)
		notes = append(notes, note)
	}
	return notes
}

// howToGive says how to make a chart an entry.
func (e *Evaluation) howToGive(dir string) string {
	flags := "--entry " + e.Files.Name(dir)
	if file := e.otherValuesIn(dir); file != "" {
		flags += " --values " + file
	}
	return "give it with " + flags + ", or list it in kply.yaml"
}

// chartAround returns the folder of the outermost chart that holds a path, or "".
func (e *Evaluation) chartAround(path string) (chart string) {
	top := e.searchTop()
	for dir := path; dir != top && snapshot.Holds(top, dir); {
		dir = filepath.Dir(dir)
		if e.Files.Exists(dir, chartfiles.Metadata) {
			chart = dir
		}
	}
	return chart
}

// strayCharts returns the changed charts that no cluster installs, if they define units, or if charts are all that there is to compare.
func (c *Change) strayCharts(ctx context.Context, changed []string) (strays []Stray) {
	e := c.After
	withUnits := sync.OnceValue(func() []unitChart { return e.unitCharts(ctx) })
	hasOnlyCharts := sync.OnceValue(func() bool {
		found, _ := e.Search(ctx) // The comparison names what cannot be read.
		return len(c.Clusters)+len(found.Dirs) == 0
	})
	seen := map[string]bool{}
	for _, path := range changed {
		dir := e.chartAround(path)
		metadata := filepath.Join(dir, chartfiles.Metadata)
		if dir == "" || seen[dir] || e.Scope.Excludes(path) || c.isReadByCluster(metadata) {
			continue
		}
		seen[dir] = true
		if hasOnlyCharts() || slices.ContainsFunc(withUnits(), func(chart unitChart) bool { return chart.dir == dir }) {
			at := source.Location{File: e.Files.Name(dir)}
			strays = append(strays, Stray{Path: metadata, At: at, IsDormant: e.isDormant(metadata), ChartHint: e.howToGive(dir)})
		}
	}
	return strays
}

// FirstChart returns the name of one under the roots, or "". It is what to suggest where kply finds nothing else.
func (e *Evaluation) FirstChart(ctx context.Context) string {
	found, _ := e.search(ctx, e.searchTop()) // It is only for a hint.
	for _, path := range found.Manifests {
		if filepath.Base(path) == chartfiles.Metadata && (e.Scope.Roots == nil || e.Scope.Searches(path)) {
			return e.Files.Name(e.chartAround(path))
		}
	}
	return ""
}

// IsChart reports whether a folder holds a chart, and no kustomization.
func (e *Evaluation) IsChart(dir string) bool {
	dir = e.Files.Abs(dir)
	return e.Files.Exists(dir, chartfiles.Metadata) && !discover.HasKustomization(e.Files, dir)
}
