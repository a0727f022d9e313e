package reads_test

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/kply/kply/internal/input/reads"
)

// The units of a cluster are compared at once, against one set of changes.
func TestChangesAnswerManyAtOnce(t *testing.T) {
	top := t.TempDir()
	path := func(i int) string { return filepath.Join(top, fmt.Sprint(i)) }
	changes := reads.NewChanges([]string{path(7)})
	var asking sync.WaitGroup
	for range 4 {
		asking.Go(func() {
			for i := range 5000 {
				if got := changes.Reach(&reads.Log{Dir: top, Files: []string{path(i)}}); got != (i == 7) {
					t.Errorf("file %d: got %v", i, got)
				}
			}
		})
	}
	asking.Wait()
}
