package helm

import (
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/memo"
)

// tracing is what the questions about one Rendering share.
type tracing struct {
	once   sync.Once
	leaves []*leaf
	// parents holds the map or list that each value was written in.
	parents map[*values.Value]*values.Value

	// isIndependent tells of an output whether its template prints the same when no other has run.
	isIndependent memo.Results[*output, bool]
	copies        memo.Results[copiesKey, *copies]
	// changes is by the release that this one is compared with.
	changes     memo.Map[*Rendering, *valueChanges]
	experiments memo.Results[experiment, experimentResult]
}

// A leaf is a scalar that the merges have left in force.
type leaf struct {
	*values.Value
	// path is where the top chart sees it.
	path       []string
	isSupplied bool
}

// inForce returns the leaves of the release, and then those of its charts' defaults. It sends each through the merges in place of its data.
func (r *Rendering) inForce() []*leaf {
	r.once.Do(func() {
		r.parents = map[*values.Value]*values.Value{}
		selves := map[*values.Value]any{}
		r.register(&values.Value{Data: r.release.Values}, selves)
		isSupplied := maps.Clone(selves)
		r.chart.each(func(c *Chart) { r.register(&values.Value{Data: c.defaults}, selves) })

		merged := r.release.Values.Plain(selves)
		_, _ = r.chart.assemble(merged, selves) // It has succeeded on values of this shape.
		found := map[*values.Value]*leaf{}
		var supplied, defaults []*leaf
		eachScalar(merged, nil, func(path []string, v *values.Value) {
			if known := found[v]; known != nil { // A global is in every subchart too.
				if len(path) < len(known.path) {
					known.path = slices.Clone(path)
				}
				return
			}
			found[v] = &leaf{v, slices.Clone(path), isSupplied[v] != nil}
			if found[v].isSupplied {
				supplied = append(supplied, found[v])
			} else {
				defaults = append(defaults, found[v])
			}
		})
		r.leaves = slices.Concat(supplied, defaults)
	})
	return r.leaves
}

func (c *Chart) each(visit func(*Chart)) {
	visit(c)
	for _, subchart := range c.subcharts {
		subchart.each(visit)
	}
}

func (t *tracing) register(v *values.Value, selves map[*values.Value]any) {
	var children []*values.Value
	switch data := v.Data.(type) {
	case nil:
	case values.Map:
		children = slices.Collect(maps.Values(data))
	case values.List:
		children = data
	default:
		selves[v] = v
	}
	for _, child := range children {
		t.parents[child] = v
		t.register(child, selves)
	}
}

func eachScalar(data any, path []string, visit func(path []string, v *values.Value)) {
	switch data := data.(type) {
	case *values.Value:
		visit(path, data)
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			eachScalar(data[key], append(path, key), visit)
		}
	case []any:
		for i, item := range data {
			eachScalar(item, append(path, strconv.Itoa(i)), visit)
		}
	}
}
