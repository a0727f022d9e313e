package helm

import (
	"bytes"
	"slices"

	"github.com/kply/kply/internal/build/function"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resource"
)

// Objects reads what helm template has printed, and places it at the entry that names the chart.
func Objects(output []byte, files *source.Set, at source.Pos, rep *diag.Reporter) ([]*resource.Resource, error) {
	return function.Output{Label: "helm template", Text: output, Source: templates(output)}.Objects(files, at, rep)
}

// templates returns a function that names the template from which a line of a
// chart's output came. helm says so in a comment above each object.
func templates(output []byte) func(line int) string {
	var starts []int
	var names []string
	number := 0
	for line := range bytes.Lines(output) {
		number++
		if name, ok := bytes.CutPrefix(line, []byte("# Source: ")); ok {
			starts, names = append(starts, number), append(names, string(bytes.TrimSpace(name)))
		}
	}
	return func(line int) string {
		if above, _ := slices.BinarySearch(starts, line+1); above > 0 {
			return names[above-1]
		}
		return ""
	}
}
