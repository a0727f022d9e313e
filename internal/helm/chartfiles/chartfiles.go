// Package chartfiles reads the files of a chart into memory, from a folder or from an archive, as Helm chooses them.
package chartfiles

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The files to which Helm gives a meaning.
const (
	Metadata = "Chart.yaml"
	Values   = "values.yaml"
	Schema   = "values.schema.json"
)

// Files is the files of a chart and of its subcharts, by their paths in it. The bytes are shared, and never written.
type Files map[string][]byte

// Names returns the paths in the order of a walk through the folders, which is the order of a chart's CRDs.
func (f Files) Names() []string {
	return slices.SortedFunc(maps.Keys(f), func(a, b string) int {
		for {
			firstOfA, restOfA, aGoesOn := strings.Cut(a, "/")
			firstOfB, restOfB, bGoesOn := strings.Cut(b, "/")
			if firstOfA != firstOfB {
				return strings.Compare(firstOfA, firstOfB)
			}
			if !aGoesOn || !bGoesOn {
				return len(a) - len(b)
			}
			a, b = restOfA, restOfB
		}
	})
}

// Size returns how many bytes the files have together.
func (f Files) Size() (size int64) {
	for _, data := range f {
		size += int64(len(data))
	}
	return size
}

const (
	// maxSize and maxFileSize are Helm's own limits.
	maxSize     = 100 << 20
	maxFileSize = 5 << 20
	// maxEntries ends links and dependencies that lead in a circle, or fan out.
	maxEntries = 50_000
)

// ErrTooLarge is in the error for a chart that passes a limit.
var ErrTooLarge = errors.New("the chart is too large")

// A Reader reads one chart with all of its subcharts, which share its limits. The zero Reader is ready for use.
type Reader struct {
	size    int64
	entries int
}

// Exhausted reports whether the limits on the whole have been passed, so that every further read fails.
func (r *Reader) Exhausted() bool { return r.size > maxSize || r.entries > maxEntries }

// count is called for every file and folder, before it is read.
func (r *Reader) count(name string, size int64) error {
	if size > maxFileSize {
		return fmt.Errorf("%w: %s has more than the %d MiB that Helm allows one file", ErrTooLarge, name, maxFileSize>>20)
	}
	r.entries++
	r.size += size
	if r.Exhausted() {
		return fmt.Errorf("%w: it has more than %d files, or %d MiB", ErrTooLarge, maxEntries, maxSize>>20)
	}
	return nil
}
