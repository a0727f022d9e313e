// Package archives runs the test cases that a package keeps as txtar archives.
package archives

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Run makes a subtest of each testdata/*.txtar, and fails if there is none.
func Run(t *testing.T, test func(t *testing.T, path string, archive *txtar.Archive)) {
	RunMatching(t, "testdata/*.txtar", test)
}

// RunMatching is Run for another pattern. A subtest is named by its path from the first star on.
func RunMatching(t *testing.T, pattern string, test func(t *testing.T, path string, archive *txtar.Archive)) {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.ToSlash(path[strings.Index(pattern, "*"):]), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, path, archive)
		})
	}
}
