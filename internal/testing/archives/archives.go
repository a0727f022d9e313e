// Package archives runs the test cases that a package keeps as txtar archives.
package archives

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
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

// Compare fails if an archive, with the results of this run in it, differs from the text that it had. With update, it is written instead.
func Compare(t *testing.T, path, want string, archive *txtar.Archive, update bool) {
	t.Helper()
	got := txtar.Format(archive)
	if update {
		if err := os.WriteFile(path, got, 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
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
