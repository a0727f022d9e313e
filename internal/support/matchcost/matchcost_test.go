package matchcost

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/gobwas/glob"
	"pgregory.net/rapid"

	"github.com/kply/kply/internal/testing/yamltest"
)

func TestCheckGlob(t *testing.T) {
	for pattern, isRefused := range map[string]bool{
		"clusters/{a,b,c}/{x,y}/**/*.{yaml,yml}": false,
		"a,b,c," + strings.Repeat("*a", 100):     false,
		strings.Repeat("{a,a}", 40):              true,
		strings.Repeat("{,}", 10):                true,
		strings.Repeat("{[}],a}", 40):            true,
		strings.Repeat("{{a},{a}}", 40):          true,
		strings.Repeat("{", 100_000):             true,
	} {
		if err := CheckGlob(pattern); errors.Is(err, ErrTooCostly) != isRefused {
			t.Errorf("%.40s: got %v", pattern, err)
		}
	}
}

func TestGobwasIsStopped(t *testing.T) {
	for _, pattern := range []string{"*b" + strings.Repeat("*aa", 15) + "*", strings.Repeat("a?*", 1000)} {
		g, err := CompileGobwas(pattern, &Meter{spent: 0.9 * Limit})
		if err == nil {
			_, err = g.Match(strings.Repeat("a", 200))
		}
		if !errors.Is(err, ErrTooCostly) {
			t.Errorf("%.40s: got %v", pattern, err)
		}
	}
}

func TestGobwasAgreesWithTheLibrary(t *testing.T) {
	plain := func(pattern, text string) (matches bool, err error) {
		defer recovered(&err)
		compiled, err := glob.Compile(pattern)
		return err == nil && compiled.Match(text), err
	}
	yamltest.Check(t, 3000, func(t *rapid.T) {
		terms := rapid.SampledFrom([]string{"a", "b", "/", "*", "**", "?", "[ab]", "[!a]", "{a,b*}", "{", "}", ",", `\`, "["})
		pattern := strings.Join(rapid.SliceOfN(terms, 0, 8).Draw(t, "pattern"), "")
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab/é")), 0, 6, -1).Draw(t, "text")
		want, wantErr := plain(pattern, text)
		got := false
		g, err := CompileGobwas(pattern, new(Meter))
		if err == nil {
			got, err = g.Match(text)
		}
		if got != want || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Fatalf("got %t, %v, want %t, %v", got, err, want, wantErr)
		}
	})
}

func starGlob(fsys fs.FS, pattern string) ([]string, error) { return doublestar.Glob(fsys, pattern) }

func TestASearchIsStopped(t *testing.T) {
	deep := fstest.MapFS{strings.Repeat("a/", 40) + "file": {}}
	if found, err := Glob(deep, "**/file", starGlob); len(found) != 1 || err != nil {
		t.Errorf("got %v, %v", found, err)
	}
	if _, err := Glob(deep, strings.Repeat("**/a/", 15)+"b", starGlob); !errors.Is(err, ErrTooCostly) {
		t.Errorf("got %v for many **", err)
	}

	dir := t.TempDir()
	for _, name := range []string{"a", "b", "c"} {
		if err := os.Symlink(".", filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
	}
	if _, err := Glob(os.DirFS(dir), strings.Repeat("*/", 30)+"x", fs.Glob); !errors.Is(err, ErrTooCostly) {
		t.Errorf("got %v for links that lead back", err)
	}
}

func TestFindingAllCountsEveryMatch(t *testing.T) {
	yamltest.Check(t, 300, func(t *rapid.T) {
		terms := rapid.SampledFrom([]string{"a", "b*", "é", ".", `\b`, `\B`, "^", "$", "(?m:^)", "|", " +", "(a|ab)", "a*?"})
		expression := strings.Join(rapid.SliceOfN(terms, 0, 4).Draw(t, "expression"), "")
		text := strings.Repeat(rapid.StringOfN(rapid.RuneFrom([]rune("abé \n")), 4, 8, -1).Draw(t, "text"), 120)
		r, err := Compile(expression)
		if err != nil {
			t.Fatal(err)
		}
		want := len(regexp.MustCompile(expression).FindAllString(text, -1))
		if cost, got := r.FindingAll(text, Limit); got < want || cost > Limit {
			t.Fatalf("got %d matches at a cost of %g, want at least %d", got, cost, want)
		}
	})
}

func TestFindingAllTellsHowFarSearchesRead(t *testing.T) {
	text := strings.Repeat("a", 50_000)
	for expression, isRefused := range map[string]bool{"a": false, "a+": false, "a*b|a": true, `^a*c|\Ba*b|a`: true, `^a+c|a`: false} {
		r, err := Compile(expression)
		if err != nil {
			t.Fatal(err)
		}
		if cost, _ := r.FindingAll(text, Limit/5); cost > Limit/5 != isRefused {
			t.Errorf("%s costs %g", expression, cost)
		}
	}
}

func TestCompileRefusesWhatIsCostly(t *testing.T) {
	for _, expression := range []string{
		strings.Repeat("a{1000}", 200), strings.Repeat(`\pL`, 10_000), strings.Repeat("(a)", 10_000), "(?i)" + strings.Repeat(`[B-\x{1E900}]`, 1000),
	} {
		if _, err := Compile(expression); !errors.Is(err, ErrTooCostly) {
			t.Errorf("%.40s: got %v", expression, err)
		}
	}
}
