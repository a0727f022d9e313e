package workspace

import (
	"errors"
	"slices"

	"github.com/kply/kply/internal/helm"

	"cmp"
	"context"
	"fmt"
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
		name := e.Files.Name(chart.dir)
		note := diag.Coded(diag.NoCluster, source.Location{File: e.Files.Name(chart.template)}, "the chart %s defines units, and nothing installs it", name)
		note.Hint = fmt.Sprintf("if a cluster starts there, give it with --entry %s --values %s, or list it in kply.yaml",
			name, cmp.Or(e.otherValuesIn(chart.dir), "FILE"))
		notes = append(notes, note)
	}
	return notes
}
