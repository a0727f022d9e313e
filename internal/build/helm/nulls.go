package helm

import (
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// keepNulls looks for the nulls of written that the merge has taken out. To helm
// a null removes a default, so without it the default comes back. Under
// --corrected they are put back.
func (r *Prepared) keepNulls(merged, written *yaml.Node) *yaml.Node {
	defaults := sync.OnceValue(r.readDefaults)
	var visit func(merged, written *yaml.Node, path []string) *yaml.Node
	visit = func(merged, written *yaml.Node, path []string) *yaml.Node {
		if !node.IsMap(merged) {
			return merged
		}
		for key, value := range node.Entries(written) {
			path := append(slices.Clip(path), key.Value)
			switch kept := node.Get(merged, key.Value); {
			case node.IsMap(value) && kept != nil:
				if restored := visit(kept, value, path); restored != kept {
					merged = node.With(merged, key.Value, restored)
				}
			case kept == nil && node.IsNull(value) && defaults().mayHave(path) &&
				!r.chart.Report.Keep(diag.DroppedNull, source.Of(value), "%s", strings.Join(path, ".")):
				merged = node.With(merged, key.Value, value)
			}
		}
		return merged
	}
	return visit(merged, written, nil)
}

// defaults are the values that a chart brings.
type defaults struct {
	values map[string]any
	// subcharts holds the keys under which other charts, often packed, add their own.
	subcharts []string
}

// readDefaults passes over what it cannot read, since helm will report that.
func (r *Prepared) readDefaults() (d defaults) {
	rep := r.chart.Report
	var chart struct {
		Dependencies []struct{ Name, Alias string }
	}
	for name, into := range map[string]any{"values.yaml": &d.values, "Chart.yaml": &chart} {
		data := r.source.Files[name]
		if rep.Spend(r.chart.At, yamlread.LibraryCost(string(data))) == nil {
			_ = sigsyaml.Unmarshal(data, into)
		}
	}
	for _, dependency := range chart.Dependencies {
		d.subcharts = append(d.subcharts, dependency.Name, dependency.Alias)
	}
	for name := range r.source.Files {
		if below, ok := strings.CutPrefix(name, "charts/"); ok {
			entry, _, _ := strings.Cut(below, "/")
			d.subcharts = append(d.subcharts, entry)
		}
	}
	return d
}

func (d defaults) mayHave(path []string) bool {
	var value any = d.values
	for _, key := range path {
		values, _ := value.(map[string]any)
		value = values[key]
	}
	return value != nil || len(path) > 1 && slices.Contains(d.subcharts, path[0])
}
