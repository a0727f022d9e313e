// Package archives runs the test cases that a package keeps as txtar archives.
package archives

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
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

// Expected returns "FILE:LINE CODE", sorted, for each comment "# want CODE" on a line, or "# next CODE" on the line before.
func Expected(archive *txtar.Archive) (want []string) {
	mark := regexp.MustCompile(`# (want|next) (\S+)$`)
	for _, f := range archive.Files {
		for i, line := range strings.Split(string(f.Data), "\n") {
			if m := mark.FindStringSubmatch(line); m != nil {
				want = append(want, fmt.Sprintf("%s:%d %s", f.Name, i+map[string]int{"want": 1, "next": 2}[m[1]], m[2]))
			}
		}
	}
	slices.Sort(want)
	return want
}
