package helm

import (
	"bytes"
	"slices"
)

// Templates returns a function that names the template from which a line of a
// chart's output came. helm says so in a comment above each object.
func Templates(output []byte) func(line int) string {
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
