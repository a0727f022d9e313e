package advice_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/testing/archives"
)

// TestCases checks each archive of testdata as a repository. Every warning must be
// expected by a comment "# want CODE" on its line, or "# next CODE" on the line
// before, and none may show the word hunter2. In the archive's own comment, a line
// "roots: DIR..." narrows the check, and "fails" says that a build does.
// The objects are cut short, so what validation says of them is passed over.
func TestCases(t *testing.T) {
	archives.Run(t, func(t *testing.T, _ string, archive *txtar.Archive) {
		var got []string
		result := checked(t, archive)
		if fails := slices.Contains(strings.Split(string(archive.Comment), "\n"), "fails"); fails != (len(result.NotChecked) > 0) {
			t.Errorf("not built: %v", result.NotChecked)
		}
		for _, d := range result.Findings {
			if text := fmt.Sprintf("%#v", d); strings.Contains(text, "hunter2") || strings.Contains(text, "aHVudGVyMg") {
				t.Errorf("a secret is shown: %s", text)
			}
			switch {
			case diag.RuleOf(d.Code).Advice && d.Hint == "":
				t.Errorf("no fix for %s", d)
			case !diag.RuleOf(d.Code).Error && !diag.RuleOf(d.Code).Note:
				got = append(got, fmt.Sprintf("%s:%d %s", d.File, d.Line, d.Code))
				t.Log(d)
			}
		}
		slices.Sort(got)
		if got, want := slices.Compact(got), archives.Expected(archive); !slices.Equal(got, want) {
			t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	})
}

func checked(t *testing.T, archive *txtar.Archive) *kply.CheckResult {
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	_, roots, _ := strings.Cut(string(archive.Comment), "roots:")
	result, err := kply.Check(t.Context(), kply.CheckOptions{Roots: strings.Fields(cmp.Or(roots, "."))})
	if err != nil {
		t.Fatal(err)
	}
	return result
}
